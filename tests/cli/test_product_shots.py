"""--shadows, --ground, --variant and the exposure."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import SQUARE, Gltf, binary_stl
from pixel_views import to_linear


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA")).astype(int)


@pytest.fixture
def ball(command):
    shape = pr.shapes.sphere(1, 48, 32)
    Path("a.stl").write_bytes(binary_stl(shape.positions[shape.indices]))


def test_shadows_keep_the_look_of_a_thing_that_cannot_shadow_itself(command, ball):
    assert command("render a.stl --size 96 -o plain.png") == command("render a.stl --size 96 --shadows") == (0, [])
    assert np.abs(pixels("a.png") - pixels("plain.png")).mean() < 0.5


@pytest.mark.parametrize("view", ["", "--view 70,50", "--orthographic"])
def test_the_ground_is_a_black_shadow_that_fades_out_inside_the_picture(command, ball, view):
    assert command(f"render a.stl --size 128 --ground --outputs depth {view} -o a.npz") == (0, [])
    with np.load("a.npz") as arrays:
        color, depth = arrays["color"], arrays["depth"]
    shadow = color[(depth == 0) & (color[..., :3].max(-1) == 0), 3]
    assert shadow.max() > 60 and (shadow > 10).sum() > 0.15 * (depth > 0).sum()
    assert max(color[[0, -1], :, 3].max(), color[:, [0, -1], 3].max()) <= 1


def square(*colors):
    gltf = Gltf(SQUARE[[0, 1, 2, 0, 2, 3]])
    for color in colors:
        gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [*color, 1], "metallicFactor": 0})
    gltf.primitive["material"] = 0
    return gltf


def test_a_variant(command):
    gltf = square((1, 0, 0), (0, 0, 1))
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "navy"}]}}
    gltf.primitive["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    Path("a.glb").write_bytes(gltf.glb())
    assert command("render a.glb --size 16 --variant navy") == (0, [])
    assert pixels("a.png")[8, 8, :3].argmax() == 2
    status, [line] = command("render a.glb --variant teal")
    assert status == 1 and "navy" in line


def test_a_files_own_lights_are_exposed_for_unless_an_exposure_is_given(command):
    gltf = square((1, 0.3, 0))
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 683}]}}
    gltf.add_root(extensions={"KHR_lights_punctual": {"light": 0}})
    Path("a.glb").write_bytes(gltf.glb())
    assert command("render a.glb --size 32") == command("render a.glb --size 32 --exposure 1 -o b.png") == (0, [])
    assert to_linear(pixels("a.png")[16, 16, :3]) == pytest.approx((0.7, 0.21, 0), abs=0.02)
    assert pixels("b.png")[16, 16].tolist() == [255] * 4
