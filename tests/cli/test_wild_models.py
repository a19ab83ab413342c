"""Empty pictures, strays, a file's own camera, accents, and `pyraster convert`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import Gltf, ply

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def alpha(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))[..., 3]


def with_camera(**node):
    gltf = Gltf()
    lens = {"yfov": 1, "znear": 0.1, "aspectRatio": 16 / 9}
    gltf.add_root(camera=gltf.add("cameras", type="perspective", perspective=lens), **node)
    Path("a.glb").write_bytes(gltf.glb())


@pytest.mark.parametrize("output", ["a.png", "a.jpg"])
def test_an_empty_picture_is_explained(command, output):
    Path("a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{TRIANGLE}")
    Path("a.mtl").write_text("newmtl m\nd 0\n")
    status, [line] = command(f"render a.obj --size 32 -o {output}")
    assert status == 0 and "the picture is empty: every material is fully transparent" in line
    with_camera(translation=[0, 0, -5])
    _, [line] = command(f"render a.glb --camera --size 32 -o {output}")
    assert "the picture is empty" in line and "behind" in line


def test_a_files_camera_has_its_own_shape_unless_a_size_is_given(command):
    with_camera(translation=[0, 0, 5])
    assert command("render a.glb --camera") == command("render a.glb --camera --size 40 -o b.png") == (0, [])
    assert (alpha("a.png").shape, alpha("b.png").shape) == ((450, 800), (40, 40))


@pytest.mark.parametrize("options", ["", "--view top --orthographic"])
def test_the_bulk_of_a_cloud_is_framed(command, options):
    rng = np.random.default_rng(0)
    bulk, strays = rng.random((5000, 3)), rng.normal(size=(20, 3)) * 100
    for name, points in [("a", bulk), ("b", np.vstack([bulk, strays]))]:
        Path(f"{name}.ply").write_bytes(ply("ascii", {"vertex": (["float x", "float y", "float z"], points.tolist())}))
        assert command(f"render {name}.ply --size 64 {options}") == (0, [])
    assert alpha("b.png").mean() == pytest.approx(alpha("a.png").mean(), rel=0.05)


def test_inspect_in_an_ascii_locale(tmp_path):
    (tmp_path / "a.obj").write_text(f"o tête\n{TRIANGLE}", encoding="utf-8")
    line, ascii_only = [sys.executable, "-m", "pyraster", "inspect", tmp_path / "a.obj"], {"PYTHONIOENCODING": "ascii"}
    assert rb"t\xeate" in subprocess.run(line, env=os.environ | ascii_only, capture_output=True, check=True).stdout


def test_convert(command):
    assert command("convert in/concave.obj out/a.glb") == command("convert out/a.glb -o a.stl --up z") == (0, [])
    before, after = pr.load("in/concave.obj").bounds, pr.load("a.stl").bounds
    assert pr.load("out/a.glb").bounds.tolist() == before.tolist()
    assert np.ptp(after, axis=0) == pytest.approx(np.ptp(before, axis=0)[[0, 2, 1]], abs=1e-6)
    assert command("convert a.stl a.fbx")[0] == command("convert a.stl")[0] == 2


def test_convert_replaces_no_input(command):
    Path("a.obj").write_text(f"mtllib b.mtl\nusemtl m\n{TRIANGLE}")
    Path("b.mtl").write_text("newmtl m\n")
    for target in ("a.obj", "b.obj"):
        status, [line] = command(f"convert a.obj {target}")
        assert status == 1 and "is kept" in line
    assert Path("b.mtl").read_text() == "newmtl m\n" and not Path("b.obj").exists()
