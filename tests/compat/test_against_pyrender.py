"""The same scripts on pyrender 0.1.45 itself, which runs on EGL in an environment of its own."""

import json
import subprocess

import numpy as np
import pytest

import pyraster.compat.pyrender as pyrender
import pyrender_scripts
from externals import pyrender_python
from pyrender_scripts import MODELS, SCRIPTS

WRONG_DEPTH_IN_PYRENDER = ("orthographic", "camera_subclass")
OPENGL_MODULES = ("font", "platforms", "shader_program")


def recorded(folder, *arguments):
    subprocess.run([pyrender_python(), pyrender_scripts.__file__, folder / "drawn.npz", *arguments], check=True)
    with np.load(folder / "drawn.npz") as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("pyrender"))


@pytest.fixture(scope="module")
def their_models(tmp_path_factory, models):
    return recorded(tmp_path_factory.mktemp("pyrender"), models)


def assert_alike(name, ours, theirs):
    (color, depth), their_color, their_depth = ours, theirs[f"{name}.color"], theirs[f"{name}.depth"]
    assert (color.shape, color.dtype, depth.dtype) == (their_color.shape, their_color.dtype, their_depth.dtype)
    # The two may draw a thin line through neighbouring pixels, so a wireframe is judged over the whole picture.
    judged = (depth > 0) | (their_depth > 0) | (name == "wireframe")
    assert np.abs(color.astype(int) - their_color)[judged].mean() < 6
    assert (depth > 0).sum() == pytest.approx((their_depth > 0).sum(), rel=0.1)
    if name not in WRONG_DEPTH_IN_PYRENDER:
        both = (depth > 0) & (their_depth > 0)
        assert np.median(np.abs(depth[both] / their_depth[both] - 1)) < 0.01


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_draws_the_same(theirs, name):
    assert_alike(name, SCRIPTS[name](pyrender), theirs)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_looks_the_same(their_models, models, name):
    scene = pyrender_scripts.model_scene(pyrender, models / MODELS[name])
    assert_alike(name, pyrender_scripts.shoot(pyrender, scene), their_models)


def test_signatures_defaults_and_constants(theirs):
    ours = pyrender_scripts.interface(pyrender)
    texture = pyrender.Texture(source=np.ones((1, 1)), source_channels="R")
    examples = {"Node": pyrender.Node(), "Texture": texture, "Material": pyrender.MetallicRoughnessMaterial()}
    for name, expected in json.loads(str(theirs["interface"])).items():
        kind, member = name.split(".")
        if expected is not None:
            assert ours[name] == expected, name
        else:
            assert hasattr(examples.get(kind) or getattr(pyrender, kind), member), name


def test_the_submodules_have_the_same_names_and_constants(theirs):
    expected = json.loads(str(theirs["submodules"]))
    expected = {name: value for name, value in expected.items() if not name.startswith(OPENGL_MODULES)}
    assert expected["constants.MAX_N_LIGHTS"] == 4
    assert dict(expected.items() - pyrender_scripts.submodule_names(pyrender).items()) == {}


def test_the_trackball_moves_alike(theirs):
    """pyrender keeps the mouse's position in float32."""
    np.testing.assert_allclose(pyrender_scripts.trackball_poses(pyrender), theirs["trackball"], atol=1e-4)


def test_colours_and_images_are_converted_alike(theirs):
    for name, ours in pyrender_scripts.conversions(pyrender).items():
        np.testing.assert_allclose(np.asarray(ours), theirs[name], rtol=1e-6, err_msg=name, strict=True)
