"""The commands on URDF files."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pyraster.cli import main
from robot_files import ARM, joint, link, mesh, urdf, write_meshes

POLE = urdf(
    '<link name="floor"/>',
    link("pole", '<box size="0.2 0.2 2"/>'),
    joint("tilt", "revolute", "floor", "pole", '<axis xyz="0 1 0"/>'),
)


@pytest.mark.parametrize(("options", "is_tall"), [("", True), ("--joint tilt=-1.57", False), ("--up y", None)])
def test_z_is_up_and_joints_can_be_set(command, options, is_tall):
    Path("pole.urdf").write_text(POLE)
    assert command(f"render pole.urdf --size 64 --view front --orthographic {options}") == (0, [])
    height, width = np.ptp(np.nonzero(np.asarray(Image.open("pole.png"))[..., 3]), axis=1)
    assert height == width if is_tall is None else height > 5 * width if is_tall else width > 5 * height


def test_mistakes_in_the_options(command):
    Path("pole.urdf").write_text(POLE)
    for options, status, words in [
        ("--joint lean=1", 1, "'tilt'"),
        ("--joint 1", 2, "NAME=VALUE"),
        ("--package a=b", 2, "exists"),
    ]:
        result, [line] = command(f"render pole.urdf {options}")
        assert result == status and words in line


def test_inspect_lists_the_joints(command, capsys):
    Path("arm.urdf").write_text(ARM)
    assert main(["inspect", "arm.urdf"]) == 0
    assert "joint      'turn', revolute from -1 to 2\nup         z\n" in capsys.readouterr().out
    assert main(["inspect", "arm.urdf", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["joints"][0]
    assert first == {"name": "slide", "type": "prismatic", "link": "hand", "limits": [0, 0.5]}


def test_a_robot_leaves_its_meshs_picture_the_plain_name(command):
    write_meshes(Path("arm"))
    Path("arm/meshes/plate.urdf").write_text(urdf(link("a", mesh("plate.stl"))))
    assert command("render arm -o out --size 8") == (0, [])
    assert {"plate.png", "plate.urdf.png"} < {path.name for path in Path("out/meshes").iterdir()}


def test_a_texture_of_an_undrawn_mesh_in_a_package_is_never_replaced(command):
    write_meshes(Path("far"))
    Path("far/meshes/a.obj").write_text("mtllib a.mtl\n")
    Path("far/meshes/a.mtl").write_text("newmtl a\nmap_Kd blue.png\n")
    Path("a.urdf").write_text(urdf(link("a"), link("b", mesh("package://arm/meshes/a.obj"), tag="collision")))
    status, [line] = command("render a.urdf --package arm=far -o far/meshes/blue.png")
    assert status == 1 and "is a file that a.urdf names" in line
