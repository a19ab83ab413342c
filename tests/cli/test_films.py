import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import pyraster as pr
from model_files import Gltf, binary_stl
from pyraster.cli import reporting


def masks(path):
    """Where each frame is not the black background."""
    with Image.open(path) as film:
        return np.array([np.asarray(frame.convert("L")) > 40 for frame in ImageSequence.Iterator(film)])


def touches_the_edge(frames):
    return frames[:, [0, -1]].any() or frames[:, :, [0, -1]].any()


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_a_turntable_turns_about_the_centre_and_stays_in_the_frame(command, suffix):
    box = pr.shapes.box((4, 1, 1))
    Path("a.stl").write_bytes(binary_stl(box.positions[box.indices] + 50))
    options = "--frames 8 --size 100x60 --view front --orthographic --background black"
    assert command(f"render a.stl --turntable {options} -o a.{suffix}") == (0, [])
    frames = masks(f"a.{suffix}")
    widths = frames.any(axis=1).sum(axis=1)
    np.testing.assert_allclose(widths / widths[0], np.array([4, 5 / 2**0.5, 1, 5 / 2**0.5] * 2) / 4, atol=0.04)
    assert widths[0] > 75
    assert not touches_the_edge(frames)


def test_a_turntable_keeps_long_corners_in_the_frame(command):
    box = pr.shapes.box((4, 0.1, 4))
    Path("a.stl").write_bytes(binary_stl(box.positions[box.indices]))
    assert command("render a.stl --turntable --frames 7 --size 64 --background black") == (0, [])
    assert not touches_the_edge(masks("a.gif"))


def test_an_animation_is_framed_as_a_whole(command):
    gltf = Gltf()
    gltf.primitive["material"] = gltf.add("materials", extensions={"KHR_materials_unlit": {}})
    gltf.animate(0, "translation", [0, 2], [[0, 0, 0], [5, 0, 0]])
    Path("a.glb").write_bytes(gltf.glb())
    options = "--fps 5 --size 110x30 --view front --orthographic --background black"
    assert command(f"render --animation a.glb {options}") == (0, [])
    # The triangle is 1 wide and its last frame is at 4.5, so a unit is 18 of the 99 pixels that are filled.
    np.testing.assert_allclose(masks("a.gif").any(axis=1).argmax(axis=1), 5.5 + 9 * np.arange(10), atol=1)
    with Image.open("a.gif") as film:
        assert (film.info["duration"], film.info["loop"]) == (200, 0)


def test_mp4_of_an_odd_size(command):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    assert command("render in/text.stl --turntable --frames 5 --fps 10 --size 33x31 -o a.mp4") == (0, [])
    facts, *frames = ffmpeg.read_frames("a.mp4")
    assert (facts["size"], facts["fps"], len(frames)) == ((34, 32), 10, 5)


def test_mp4_names_its_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    status, [line] = command("render in/text.stl --turntable -o a.mp4")
    assert status == 1
    assert line.endswith('pip install "imageio-ffmpeg>=0.5"')


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_an_interrupted_film_leaves_the_old_file(command, monkeypatch, name):
    if name == "a.mp4":
        pytest.importorskip("imageio_ffmpeg")

    def interrupt(items, *_, **__):
        yield from items[:3]
        if len(items) > 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("pyraster.cli.drawing.progress", interrupt)
    Path(name).write_bytes(b"old")
    assert command(f"render in/text.stl --turntable --size 16 -o {name}") == (130, [])
    assert sorted(path.name for path in Path().iterdir()) == [name, "in"]
    assert Path(name).read_bytes() == b"old"


def test_long_work_shows_a_bar_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(reporting, "_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(reporting.progress(range(3), "frame", quiet=True)) == [0, 1, 2]
    assert not capsys.readouterr().err
    assert list(reporting.progress(range(3), "frame", quiet=False)) == [0, 1, 2]
    assert "0/3" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["gif", "webp"])
@pytest.mark.parametrize("fps", [24, 30, 60, 120])
def test_a_turntable_lasts_three_seconds_in_a_browser(command, suffix, fps):
    assert command(f"render in/text.off --turntable --fps {fps} --size 24 -o a.{suffix}") == (0, [])
    with Image.open(f"a.{suffix}") as film:
        durations = [frame.convert("L").info["duration"] for frame in ImageSequence.Iterator(film)]
    assert sum(durations) == 3000
    assert min(durations) > 10  # browsers stretch anything shorter to 100 ms


@pytest.mark.parametrize(("frames", "milliseconds"), [(1, 20), (2, 30), (7, 120)])
def test_a_short_fast_gif_lasts_to_the_nearest_hundredth(command, frames, milliseconds):
    assert command(f"render in/text.off --turntable --fps 60 --frames {frames} --size 24 -o a.gif") == (0, [])
    with Image.open("a.gif") as film:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(film)) == milliseconds


def test_mp4_is_encoded_and_tagged_as_bt709(command):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    assert command("render in/text.stl --turntable --frames 2 --size 160x120 --background #00b140 -o a.mp4") == (0, [])
    line = [ffmpeg.get_ffmpeg_exe(), "-i", "a.mp4", "-frames:v", "1", "-f", "rawvideo", "-"]
    done = subprocess.run(line, capture_output=True, check=True)
    assert b"yuv420p(tv, bt709, progressive)" in done.stderr  # one name: matrix, primaries and transfer agree
    red, green, blue = np.array([0, 177, 64]) / 255
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue  # ITU-R BT.709, items 3.2 to 3.4
    expected = 16 + 219 * luma, 128 + 224 * (blue - luma) / 1.8556, 128 + 224 * (red - luma) / 1.5748
    corner = [done.stdout[start] for start in (0, 160 * 120, 160 * 120 * 5 // 4)]
    np.testing.assert_allclose(corner, expected, atol=1)
