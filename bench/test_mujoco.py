"""Against MuJoCo's own renderer on llvmpipe, both with their default settings.

Run it alone, with MUJOCO_GL=egl: it takes away the OpenGL context of the other benchmarks.
"""

import os
import statistics
import time

import mujoco
import pytest

from mujoco_scenes import SCENES, posed
from pyraster.compat.mujoco import Renderer

pytestmark = pytest.mark.skipif(os.environ.get("MUJOCO_GL") != "egl", reason="set MUJOCO_GL=egl")
FIXED_COST = pytest.mark.xfail(strict=True, reason="each picture has a fixed cost in Python, under the GIL")
MODELS = ["ant_tracked", "half_cheetah_tracked", "hopper_tracked", "humanoid_tracked", "pusher_v5", "mesh_robot"]


def seconds_a_frame(renderer, datas, camera, *, is_batch=False):
    start = time.perf_counter()
    if is_batch:
        renderer.render_batch(datas, camera)
    else:
        for data in datas:
            renderer.update_scene(data, camera)
            renderer.render()
    return (time.perf_counter() - start) / len(datas)


@pytest.mark.parametrize(
    ("side", "is_batch", "goal"), [(84, False, 25), (480, False, 5), pytest.param(84, True, 50, marks=FIXED_COST)]
)
def test_speed(side, is_batch, goal, tmp_path, monkeypatch):
    """Every frame has a new pose, and the two take turns."""
    monkeypatch.chdir(tmp_path)  # MuJoCo logs its warnings there
    ratios = []
    for name in MODELS:
        scene = SCENES[name]()
        model, camera = scene["model"], scene.get("camera", -1)
        datas = [posed(model, seed) for seed in range(64)]
        with mujoco.Renderer(model, side, side) as theirs, Renderer(model, side, side) as ours:
            turns = [
                (seconds_a_frame(theirs, datas[:4], camera), seconds_a_frame(ours, datas, camera, is_batch=is_batch))
                for _ in range(7)
            ]
        slow, fast = map(statistics.median, zip(*turns, strict=True))
        ratios.append(statistics.median(each / own for each, own in turns))
        print(f"{name}: {slow * 1e3:.1f} ms, {fast * 1e3:.2f} ms, {ratios[-1]:.1f}x")
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x")
    assert statistics.geometric_mean(ratios) >= goal
