"""The operations on NumPy arrays: equal bytes everywhere, and no crash on any values. PyTorch is not needed."""

import subprocess
import sys

import numpy as np
import pytest

import pyraster as pr
from kernel_scenes import fit_step, fit_step_inputs
from pyraster import differentiable
from pyraster._native.runtime import use_isa

WILD = np.float32([np.nan, np.inf, -np.inf, 0, 1e38, -1e38, 1e-42, 1, -1, 1e9])


@pytest.mark.parametrize("images", [1, 3])
@pytest.mark.parametrize("boundary", ["wrap", "zero", "cube"])
def test_the_bytes_are_the_same_on_any_threads_and_instruction_set(images, boundary):
    inputs, info = fit_step_inputs(images, boundary), pr.system_info()
    expected = fit_step(**inputs, threads=1)
    assert all(np.isfinite(array).all() and array.any() for array in expected)
    try:
        for isa, threads in [(info["isa"], 2), (info["isa"], 7), *((isa, 3) for isa in info["available_isas"])]:
            use_isa(isa)
            assert [each.tobytes() for each in fit_step(**inputs, threads=threads)] == [e.tobytes() for e in expected]
    finally:
        use_isa(info["isa"])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("column", range(4))
def test_a_vertex_that_is_not_finite_only_loses_its_triangles(value, column):
    inputs = fit_step_inputs(1, "wrap")
    inputs["pos"][0, ::17, column] = value
    is_kept = (inputs["tri"] % 17 != 0).all(axis=1)
    found, expected = fit_step(**inputs), fit_step(**inputs | {"tri": inputs["tri"][is_kept]})
    assert all(np.isfinite(array).all() for array in found)
    np.testing.assert_array_equal(found[0][..., :3], expected[0][..., :3])
    np.testing.assert_array_equal(found[-1], expected[-1])


@pytest.mark.parametrize("seed", range(12))
def test_wild_values_crash_nothing(seed):
    rng = np.random.default_rng(seed)
    inputs = fit_step_inputs(2, ["wrap", "clamp", "zero", "cube"][seed % 4], size=rng.integers(1, 90, 2))
    for array in inputs["pos"], inputs["attr"], inputs["bias"]:
        is_wild = rng.random(array.shape) < rng.choice([0.01, 0.3])
        array[is_wild] = rng.choice(WILD, is_wild.sum())
    inputs["tri"][::5] = rng.integers(0, 9, inputs["tri"][::5].shape)  # slivers, repeats and crowded edges
    with np.errstate(all="ignore"):
        rast = fit_step(**inputs)[0]
    assert np.isfinite(rast).all() and 0 <= rast[..., :2].min() <= rast[..., :2].sum(-1).max() <= 1


def test_a_rast_that_was_made_up_crashes_nothing():
    inputs, rng = fit_step_inputs(2, "wrap"), np.random.default_rng(0)
    pos, tri = inputs["pos"], inputs["tri"]
    rast = rng.choice(WILD, (2, 33, 47, 4))
    rast[..., 3] = rng.uniform(0, len(tri), rast.shape[:3]) * rng.integers(0, 2, rast.shape[:3])
    silhouettes = differentiable.Silhouettes(rast, pos, tri)
    assert differentiable.antialias_backward(rast, silhouettes, pos, rast)[1].shape == pos.shape
    assert differentiable.rasterize_backward(pos, tri, rast, rast, rast).shape == pos.shape
    rast[1, 32, 46, 3] = len(tri) + 1
    with pytest.raises(ValueError, match=f"rast holds {len(tri) + 1}, which is out of range"):
        differentiable.rasterize_backward(pos, tri, rast, rast)


@pytest.mark.parametrize("missing", ["images", "triangles", "vertices"])
def test_an_empty_batch_or_mesh(missing):
    inputs = fit_step_inputs(0 if missing == "images" else 2, "wrap")
    if missing != "images":
        inputs["tri"] = inputs["tri"][:0]
    if missing == "vertices":
        inputs["pos"], inputs["attr"] = inputs["pos"][:, :0], inputs["attr"][:0]
    rast, *_, grad_pos = fit_step(**inputs)
    assert not rast.any() and not grad_pos.any() and grad_pos.shape == inputs["pos"].shape


def test_only_the_wanted_gradients_are_made():
    inputs = fit_step_inputs(1, "wrap")
    rast, _ = differentiable.rasterize(inputs["pos"], inputs["tri"], (20, 20))
    arguments = inputs["attr"], rast, inputs["tri"]
    grads = differentiable.interpolate_backward(*arguments, grad_out=rast[..., :2], wanted=["rast"])
    assert [each is not None for each in grads] == [False, True, False]
    with pytest.raises(ValueError, match="each name in wanted"):
        differentiable.interpolate_backward(*arguments, grad_out=None, wanted=["pos"])


def test_pytorch_is_not_imported_and_its_absence_is_explained():
    script = "import sys; sys.modules['torch'] = None; import pyraster.differentiable, pyraster.compat.nvdiffrast.torch"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert 'needs the torch extra: pip install "torch>=2"' in error.splitlines()[-1]
