import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from pyraster.compat.mujoco import Renderer

FOLDER = Path(__file__).resolve().parents[2] / "examples/simulators"


def test_each_world_of_the_vector_environment_sees_its_own_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    envs = runpy.run_path(FOLDER / "gymnasium_pixels.py", run_name="__main__")["envs"]
    assert Image.open("hoppers.png").size == (8 * 84, 84)
    pictures, *_ = envs.step(envs.action_space.sample())
    assert pictures in envs.observation_space
    assert (pictures[0] != pictures[5]).any()
    world = envs.unwrapped.envs[5].unwrapped
    renderer = Renderer(world.model, 84, 84)
    renderer.update_scene(world.data, "track")
    np.testing.assert_array_equal(pictures[5], renderer.render())


def test_the_pybullet_camera_sees_what_pybullets_own_does(tmp_path, monkeypatch, request):
    bullet = pytest.importorskip("pybullet")
    monkeypatch.chdir(tmp_path)
    arm = SimpleNamespace(**runpy.run_path(FOLDER / "pybullet_camera.py", run_name="__main__"))
    request.addfinalizer(bullet.disconnect)
    assert np.asarray(Image.open("arm.png").convert("L")).std() > 10

    bullet.resetBasePositionAndOrientation(arm.body, (0.1, 0.1, 0.2), bullet.getQuaternionFromEuler((0.3, 0, 1)))
    arm.follow(arm.robot, arm.body)
    near, far, projection = 0.1, 10, bullet.computeProjectionMatrixFOV(40, 640 / 480, 0.1, 10)
    window = np.reshape(bullet.getCameraImage(640, 480, arm.view, projection)[3], (480, 640))
    theirs, ours = (
        far * near / (far - (far - near) * window),
        pr.render(arm.robot, arm.camera, 640, 480, outputs=["depth"]).depth,
    )
    both, either = (window < 0.9999) & (ours > 0), (window < 0.9999) | (ours > 0)
    # PyBullet samples a pixel's corner. Half a pixel each way is 3% of an arm that is 50 pixels wide.
    assert both.sum() > max(0.95 * either.sum(), 10_000)
    assert np.median(abs(ours - theirs)[both]) < 0.003  # a pixel's width there, in metres
