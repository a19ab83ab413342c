"""The same scenes on MuJoCo's own renderer, which runs on EGL in a process of its own."""

import ctypes.util
import os
import subprocess
import sys

import mujoco
import numpy as np
import pytest

import mujoco_scenes
from mujoco_scenes import GYMNASIUM, SCENES, SIZES, draw
from pyraster.compat.mujoco import Renderer

pytestmark = pytest.mark.skipif(not ctypes.util.find_library("EGL"), reason="MuJoCo's renderer needs EGL")


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mujoco")
    command = [sys.executable, mujoco_scenes.__file__, "drawn.npz"]
    subprocess.run(command, cwd=folder, env={**os.environ, "MUJOCO_GL": "egl"}, check=True)
    with np.load(folder / "drawn.npz") as arrays:
        return dict(arrays)


@pytest.mark.parametrize("name", SCENES)
def test_colour_depth_and_ids_agree(name, theirs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo logs its warnings there
    for size in SIZES:
        ours = draw(Renderer, size, **SCENES[name]())
        expected = {output: theirs[f"{name} {size} {output}"] for output in ours}
        for output, image in ours.items():
            assert (image.shape, image.dtype) == (expected[output].shape, expected[output].dtype)
        is_same = (ours["segmentation"] == expected["segmentation"]).all(2)
        assert is_same.mean() >= 0.99
        assert np.isclose(ours["depth"], expected["depth"], rtol=2e-3)[is_same].mean() >= 0.99
        assert np.abs(ours["color"].astype(int) - expected["color"]).mean() <= 8


BOLD_CROSS = pytest.mark.xfail(
    strict=True,
    reason="Mesa halves a texture of 127 texels without averaging its middle one, so a thin cross there stays bold",
)


@pytest.mark.parametrize(
    "name",
    [
        *(name for name in SCENES if not name.startswith(tuple(GYMNASIUM))),
        *("ant_tracked", "half_cheetah_tracked", "pusher_v5"),
        pytest.param("humanoid_tracked", marks=BOLD_CROSS),
    ],
)
def test_the_objects_alone_agree_in_colour(name, theirs, tmp_path, monkeypatch):
    """The floor and the sky fill most pictures, and would hide a fault in what stands before them."""
    monkeypatch.chdir(tmp_path)
    ours = draw(Renderer, SIZES[1], **SCENES[name]())
    ids, kinds = np.moveaxis(ours["segmentation"], 2, 0)
    is_object = (ids > 0) | ((kinds >= 0) & (kinds != int(mujoco.mjtObj.mjOBJ_GEOM)))
    assert np.median(np.abs(ours["color"].astype(int) - theirs[f"{name} {SIZES[1]} color"])[is_object]) <= 8
