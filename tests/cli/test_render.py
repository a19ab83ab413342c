import os
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import OFF, SQUARE, TRIANGLE, Gltf, binary_stl, blank_png, ply, png, samples
from pixel_views import to_linear
from pyraster import demo

XYZ = ["float x", "float y", "float z"]


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def extent(path):
    """The width and height of what is drawn."""
    rows, columns = np.nonzero(pixels(path)[..., 3])
    return np.array([np.ptp(columns) + 1, np.ptp(rows) + 1])


def written(folder="."):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if path.parts[0] != "in")


def write_shape(name, geometry):
    Path(name).write_bytes(binary_stl(geometry.positions[geometry.indices]))


def test_the_default_is_the_picture_that_the_library_draws(command):
    assert command("render in/concave.obj") == (0, [])
    assert written() == ["concave.png"]
    assert np.array_equal(pixels("concave.png"), pr.render(pr.load("in/concave.obj"), samples=4).color)


def test_as_a_module_in_a_process_of_its_own(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(Path(pr.__file__).parents[1])}
    line = [sys.executable, "-m", "pyraster", "render", "absent.obj"]
    result = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "pyraster: error: absent.obj: No such file or directory\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["tiny", "cloud", "face colours", "reversed"])
def test_a_thumbnail_is_visible_and_fills_the_frame(command, kind):
    ball = pr.shapes.sphere()
    corners = ball.positions[ball.indices]
    name, data = {
        "tiny": ("a.stl", binary_stl(corners * 0.001)),
        "cloud": ("a.ply", ply("ascii", {"vertex": (XYZ, ball.positions.tolist())})),
        "face colours": ("a.off", OFF),
        "reversed": ("a.stl", binary_stl(corners[:, ::-1])),
    }[kind]
    Path(name).write_bytes(data)
    assert command(f"render {name} --size 128") == (0, [])
    drawn = pixels("a.png")[pixels("a.png")[..., 3] > 127, :3]
    assert extent("a.png").max() > 0.8 * 128
    assert len(drawn) > 0.1 * 128**2
    assert 100 < np.median(drawn.max(axis=1)) < 250
    assert np.ptp(drawn, axis=0).max() > 50


@pytest.mark.parametrize(
    ("options", "sides"),
    [
        ("--view front", (1, 2)),
        ("--view right", (4, 2)),
        ("--view=-90,0", (4, 2)),
        ("--view top", (1, 4)),
        ("--view front --up z", (1, 4)),
        ("--view front --up=-x", (2, 1)),
    ],
)
def test_views_and_up_axes(command, options, sides):
    write_shape("a.stl", pr.shapes.box((1, 2, 4)))
    assert command(f"render a.stl --size 200 --orthographic {options}") == (0, [])
    np.testing.assert_allclose(extent("a.png"), np.multiply(sides, 180 / max(sides)), atol=2)


@pytest.mark.parametrize(("up", "axis"), [(sign + name, i) for sign in ("", "-") for i, name in enumerate("xyz")])
def test_the_up_axis_points_up(command, up, axis):
    tip, base = np.eye(3)[axis] * (-1 if "-" in up else 1), np.ones(3) - np.eye(3)[axis]
    Path("a.stl").write_bytes(binary_stl([[-base, base, tip]]))
    command(f"render a.stl --size 64 --view front --orthographic --up={up}")
    widths = (pixels("a.png")[..., 3] > 0).sum(axis=1)
    assert widths[widths > 0][0] < 8 < widths[widths > 0][-1]


@pytest.mark.parametrize(("options", "sides"), [("", (1, 4)), ("--up y", (1, 2))])
def test_a_model_stands_by_its_own_up_axis_unless_one_is_given(command, monkeypatch, options, sides):
    monkeypatch.setattr(pr.Model, "up_axis", "z")
    write_shape("a.stl", pr.shapes.box((1, 2, 4)))
    assert command(f"render a.stl --size 200 --orthographic --view front {options}") == (0, [])
    np.testing.assert_allclose(extent("a.png"), np.multiply(sides, 180 / max(sides)), atol=2)


@pytest.mark.parametrize(
    ("options", "name", "corner"),
    [
        ("", "a.png", (0, 0, 0, 0)),
        ("", "a.bmp", (255, 255, 255, 255)),
        ("--background #3366cc", "a.png", (0x33, 0x66, 0xCC, 255)),
        ("--background back.png", "a.png", (1, 2, 3, 255)),
        ("--background environment --environment back.png", "a.png", (1, 2, 3, 255)),
    ],
)
def test_backgrounds(command, options, name, corner):
    Path("back.png").write_bytes(png(np.full((7, 5, 3), (1, 2, 3))))
    assert command(f"render in/text.stl --size 40x30 -o {name} {options}") == (0, [])
    assert pixels(name).shape == (30, 40, 4)
    assert tuple(pixels(name)[0, 0]) == corner


def test_a_background_image_sets_the_size(command):
    Path("back.png").write_bytes(png(np.zeros((7, 5, 3))))
    assert command("render in/text.stl --background back.png") == (0, [])
    assert pixels("text.png").shape == (7, 5, 4)


def test_samples(command):
    command("render in/text.stl --size 64 --samples 1")
    assert set(pixels("text.png")[..., 3].flat) == {0, 255}
    command("render in/text.stl --size 64")
    assert len(set(pixels("text.png")[..., 3].flat)) == 5


def test_an_environment_lights_the_model(command):
    Path("red.png").write_bytes(png(np.full((4, 8, 3), (255, 0, 0))))
    assert command("render in/text.stl --size 33 --environment red.png") == (0, [])
    red, green, blue, _ = pixels("text.png")[16, 16]
    assert red > 150
    assert green == blue == 0


def test_shadows_darken_the_floor_beside_a_roof(command):
    square = SQUARE[[[0, 1, 2], [0, 2, 3]]] - (0.5, 0.5, 0)
    Path("a.stl").write_bytes(binary_stl([*square * 4, *square + np.array([0, 0, 1])]))
    command("render a.stl --size 100 --view front --orthographic --shadows")
    command("render a.stl --size 100 --view front --orthographic -o plain.png")
    shadowed, plain = (to_linear(pixels(name)[..., 0]) for name in ("a.png", "plain.png"))
    # The key light falls along (0.6, -0.64, -0.48), so the roof's shadow is centred on (1.25, -1.33). The key gives
    # 0.26 * 0.48 of the light on a surface that faces the camera, where all the light is less than 1.
    assert shadowed[80, 78] < plain[80, 78] * (1 - 0.26 * 0.48)
    assert shadowed[12, 12] == pytest.approx(plain[12, 12], rel=0.05)


def test_the_camera_and_time_of_a_file(command):
    model = pr.load("in/everything.glb")
    model.animations[0].apply(0.5)
    assert command("render --camera in/everything.glb --time 0.5 --size 64 -o a.png") == (0, [])
    assert command("render in/everything.glb --camera eye --clip bend --time 0.5 --size 64 -o b.png") == (0, [])
    expected = pr.render(model, model.cameras[0], 64, 64, samples=4).color
    assert np.array_equal(pixels("a.png"), expected)
    assert np.array_equal(pixels("b.png"), expected)


def test_further_outputs(command):
    assert command("render in/text.stl --size 32 --outputs depth,normal") == (0, [])
    assert command("render in/text.stl --size 32 --outputs depth -o all.npz") == (0, [])
    assert written() == ["all.npz", "text.depth.png", "text.normal.png", "text.png"]
    expected = pr.render(pr.load("in/text.stl"), None, 32, 32, outputs=("depth",)).depth
    with np.load("all.npz") as arrays:
        assert np.array_equal(arrays["depth"], expected)


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_depth_is_written_for_a_model_of_any_size(command, scale):
    Path("a.stl").write_bytes(binary_stl([TRIANGLE * scale]))
    assert command("render a.stl --size 32 --outputs depth") == (0, [])
    with Image.open("a.depth.png") as image:
        assert len(np.unique(image)) > 20


def test_a_bad_file_does_not_stop_a_folder(command):
    Path("in/a bad one.ply").write_bytes(samples()["little.ply"][:-3])
    Path("in/deeper").mkdir()
    Path("in/deeper/house.OFF").write_bytes(OFF)
    Path("in/._house.obj").write_bytes(b"\0\5\26\7")
    status, lines = command("render in -o out --size 16")
    assert (status, len(lines)) == (1, 2)
    assert "a bad one.ply" in lines[0]
    assert lines[1].endswith(f"1 of {len(samples()) + 2} models failed")
    assert len(written()) == len(samples()) + 1
    assert {"out/deeper/house.png", "out/house.png", "out/text.stl.png", "out/text.off.png"} <= set(written())


def test_files_of_the_same_name_get_a_picture_each(command):
    for folder in ("in/a", "in/b"):
        Path(folder).mkdir()
        Path(folder, "part.off").write_bytes(OFF)
    assert command("render in/a/part.off in/b/part.off --size 8 --format webp") == (0, [])
    assert written() == ["part.off-2.webp", "part.off.webp"]


@pytest.mark.parametrize(
    "inputs", ["in/house.obj", "in/text.stl --background in/brick.png", "in/text.stl --environment in/brick.png"]
)
def test_an_input_is_never_overwritten(command, inputs):
    before = Path("in/brick.png").read_bytes()
    assert command(f"render {inputs} -o in/brick.png --size 8")[0] == 1
    assert Path("in/brick.png").read_bytes() == before


def test_the_root_confines_references(command):
    gltf = Gltf()
    Path("outside.bin").write_bytes(gltf.data)
    Path("in/a.gltf").write_bytes(gltf.text("../outside.bin"))
    assert command("render in/a.gltf --size 8") == (0, [])
    status, [line] = command("render in/a.gltf --size 8 --root in")
    assert status == 1
    assert "leads outside" in line


def test_a_warning_is_one_line_in_which_a_file_cannot_steer_the_terminal(command):
    gltf = Gltf()
    gltf.json["extensionsUsed"] = ["ACME\x1b[2J\nfur"]
    Path("a.glb").write_bytes(gltf.glb())
    status, [line] = command("render a.glb --size 8")
    assert status == 0
    assert line.startswith("pyraster: warning: a.glb: ")
    assert line.endswith(r"ACME\x1b[2J\nfur")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "name a model"),
        ("in/text.stl --size 0", 2, "800x600"),
        ("in/text.stl --view aside", 2, "30,20"),
        ("in/text.stl --time nan", 2, "finite"),
        ("in/text.stl --outputs heat", 2, "depth"),
        ("in/text.stl -o a.stl", 2, ".png"),
        ("in/text.stl --turntable -o a.png", 2, ".gif"),
        ("in/text.stl --frames 3", 2, "--turntable"),
        ("in/text.stl --root nowhere", 2, "--root"),
        ("in -o a.png", 2, "need a folder"),
        ("in --background blurple", 1, "blurple"),
        ("in --background absent.png", 1, "absent.png"),
        ("in --samples 3", 1, "samples"),
        ("in --size 999999", 1, "999"),
        ("in --environment absent.hdr", 1, "absent.hdr"),
        ("in/text.stl --camera", 1, "has no camera"),
        ("in/everything.glb --animation run", 1, "0 (bend), 1"),
        ("in/text.stl -o in/brick.png/a.png", 1, "brick.png"),
        ("in/house.mtl", 1, "the formats are"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(command, line, status, message):
    result, [said] = command(f"render {line}")
    assert (result, written()) == (status, [])
    assert message in said


def test_a_model_with_nothing_in_it_is_a_failure(command):
    gltf = Gltf()
    del gltf.node["mesh"]
    Path("in/a.glb").write_bytes(gltf.glb())
    assert command("render in/a.glb") == (1, ["pyraster: error: in/a.glb: it holds nothing to draw"])


def test_the_demo(command):
    assert command("demo --size 96x54 -o a.png")[0] == 0
    assert np.array_equal(pixels("a.png"), demo.render(96, 54).color)


@pytest.mark.parametrize("options", ["", "--shadows", "--environment in/brick.png"])
def test_ignoring_the_lights_draws_a_model_as_if_it_had_none(command, options):
    gltf = Gltf()
    Path("unlit.glb").write_bytes(gltf.glb())
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "color": [1, 0, 0]}]}}
    gltf.node["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    gltf.add_root(extensions=gltf.node["extensions"])
    Path("lit.glb").write_bytes(gltf.glb())
    assert command(f"render lit.glb unlit.glb --ignore-lights --size 32 {options}") == (0, [])
    assert pixels("lit.png")[..., :3].max() > 50
    assert np.array_equal(pixels("lit.png"), pixels("unlit.png"))


@pytest.mark.parametrize("name", ["render", "inspect"])
def test_the_budget_for_decoded_data_can_be_set(command, name):
    Path("in/brick.png").write_bytes(png(np.zeros((32, 32))))  # 4 KiB once decoded
    status, [line] = command(f"{name} in/textured.ply --size 8 --max-decoded-bytes 3.5K")
    assert status == 1
    assert "limit of 3,584" in line and "--max-decoded-bytes" in line
    assert command(f"{name} in/textured.ply --size 8 --max-decoded-bytes 4KiB") == (0, [])


def test_a_background_may_be_any_image(command):
    Path("sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 1 +X 1\n" + bytes([128, 64, 0, 129]))  # (1, 0.5, 0)
    assert command("render in/text.stl --size 32 --background sky.hdr") == (0, [])
    assert pixels("text.png")[0, 0].tolist() == [255, 188, 0, 255]


def test_models_that_have_been_drawn_are_freed(command, monkeypatch):
    Path("brick.png").write_bytes(blank_png(2048, 2048))
    names = [f"{number}.ply" for number in range(6)]
    for name in names:
        Path(name).write_bytes(samples()["textured.ply"])
    load, alive, counts = pr.load, weakref.WeakSet(), []

    def counting_load(*arguments, **options):
        counts.append(len(alive))
        alive.add(model := load(*arguments, **options))
        return model

    monkeypatch.setattr(pr, "load", counting_load)
    assert command(f"render {' '.join(names)} --size 8") == (0, [])
    assert len(counts) == 6 and max(counts) <= 2
