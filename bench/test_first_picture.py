"""From the start of a process to PNGs: against pyrender with trimesh on Mesa, for several models, and for a folder."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from externals import public_models, pyrender_python
from first_picture import cost_of, render_cost

PYRENDER = """
import sys, numpy as np, pyrender, trimesh
from PIL import Image
model = trimesh.load(sys.argv[1])
scene = pyrender.Scene.from_trimesh_scene(model, bg_color=(0, 0, 0, 0), ambient_light=(0.2, 0.2, 0.2))
pose = np.eye(4)
pose[:3, 3] = model.centroid + (0, 0, 1.7 * model.scale)
scene.add(pyrender.PerspectiveCamera(np.radians(35), znear=0.01), pose=pose)
scene.add(pyrender.DirectionalLight(intensity=3), pose=pose)
color, _ = pyrender.OffscreenRenderer(800, 600).render(scene, pyrender.RenderFlags.RGBA)
Image.fromarray(color).save(sys.argv[3])
"""


@pytest.mark.parametrize("renderer", ["pyraster", "pyrender"])
def test_first_picture(benchmark, tmp_path, renderer):
    model = public_models() / "gltf/WaterBottle/WaterBottle.gltf"
    if renderer == "pyraster":
        command = [sys.executable, "-m", "pyraster", "render"]
    else:
        command = [pyrender_python(), "-c", PYRENDER]
    environment = os.environ | {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}
    benchmark.group = "process start to PNG"
    line = [*command, model, "-o", tmp_path / "bottle.png"]
    benchmark.pedantic(subprocess.check_call, (line,), {"env": environment}, rounds=7, warmup_rounds=1)
    with Image.open(tmp_path / "bottle.png") as picture:
        assert 0.05 < np.mean(np.asarray(picture)[..., 3] > 0) < 0.5


MODELS = ["gltf/WaterBottle/WaterBottle.gltf", "gltf/FlightHelmet/FlightHelmet.gltf", "obj/bunny/stanford-bunny.obj"]


@pytest.mark.benchmark(group="process start to PNG, by model")
@pytest.mark.parametrize("model", ["Python and NumPy alone", *MODELS])
def test_model(benchmark, tmp_path, model):
    """`first_picture.py` gives the same for several builds in turn."""
    if model in MODELS:
        work = render_cost, (public_models() / model, tmp_path)
    else:
        work = cost_of, (["-c", "import numpy"], tmp_path)
    benchmark.extra_info.update(benchmark.pedantic(*work, rounds=7, warmup_rounds=1)._asdict())


@pytest.mark.benchmark(group="process start to 20 PNGs")
@pytest.mark.parametrize("model", ["gltf/DamagedHelmet/DamagedHelmet.glb", "obj/bunny/stanford-bunny.obj"])
def test_folder(benchmark, tmp_path, model):
    model = public_models() / model
    for count in (2, 20):
        (tmp_path / str(count)).mkdir()
        for number in range(count):
            (tmp_path / f"{count}/{number}{model.suffix}").symlink_to(model)
    two = render_cost(tmp_path / "2", tmp_path)
    twenty = benchmark.pedantic(render_cost, (tmp_path / "20", tmp_path), rounds=2)
    benchmark.extra_info.update(twenty._asdict(), peak_bytes_for_two=two.peak_bytes)
    assert twenty.peak_bytes < 1.25 * two.peak_bytes
