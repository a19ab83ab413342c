"""Films from frames, read back by Pillow and ffmpeg."""

import gc
import tracemalloc

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import pyraster as pr


def read(path):
    """The frames as RGBA, and the length in seconds."""
    if path.suffix == ".mp4":
        reader = imageio_ffmpeg.read_frames(path, "rgba", bits_per_pixel=32)
        facts = next(reader)
        frames = [np.frombuffer(each, np.uint8).reshape(*facts["size"][::-1], 4) for each in reader]
        return np.array(frames), len(frames) / facts["fps"]
    with Image.open(path) as film:
        pairs = [(np.array(each.convert("RGBA")), each.info["duration"]) for each in ImageSequence.Iterator(film)]
        assert film.info["loop"] == 0 and min(duration for _, duration in pairs) > 10
    return np.array([frame for frame, _ in pairs]), sum(duration for _, duration in pairs) / 1000


def greys(count, side=16):
    """They share one array, as frames that are drawn with `out=` do."""
    picture = np.empty((side, side, 3), np.uint8)
    for number in range(count):
        picture[:] = number * 37 % 256
        yield picture


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
@pytest.mark.parametrize("fps", [12.5, 30, 60, 240])
def test_a_generator_gives_a_film_of_the_right_length(suffix, fps, tmp_path):
    count = int(2 * fps)
    pr.save_film(greys(count), tmp_path / f"a{suffix}", fps=fps)
    frames, seconds = read(tmp_path / f"a{suffix}")
    assert seconds == pytest.approx(2, abs=0.005)
    if fps <= 30:
        np.testing.assert_allclose(frames[:, 8, 8, 1], np.arange(count) * 37 % 256, atol=3)


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
def test_a_batch_with_a_clear_background(suffix, tmp_path):
    mesh = pr.Mesh(pr.shapes.sphere(0.5), pr.UnlitMaterial("#2060c0"))
    places = [[(x, 0, 0)] for x in (-1, 0, 1)]
    batch = pr.render_batch(mesh, pr.OrthographicCamera(2, position=(0, 0, 3)), 96, 64, nodes=[mesh], positions=places)
    pr.save_film(batch, tmp_path / f"a{suffix}")
    found = read(tmp_path / f"a{suffix}")[0][:, 32, [16, 48, 80]].astype(int)
    np.testing.assert_allclose(found[np.eye(3, dtype=bool)], [(0x20, 0x60, 0xC0, 255)] * 3, atol=4)
    behind = found[~np.eye(3, dtype=bool)]
    assert (behind > 250).all() if suffix == ".mp4" else not behind[:, 3].any()


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
def test_frames_are_not_kept(suffix, tmp_path):
    """Pillow's pixels are outside tracemalloc's view, so its images are counted instead."""

    def frames():
        for number, picture in enumerate(greys(60, 256)):
            if number == 59:
                assert sum(issubclass(type(each), Image.Image) for each in gc.get_objects()) < before + 10
            yield picture.copy()

    before = sum(issubclass(type(each), Image.Image) for each in gc.get_objects())
    pr.save_film(greys(2), tmp_path / f"a{suffix}")  # imports what it needs
    tracemalloc.start()
    pr.save_film((each.copy() for each in greys(60, 256)), tmp_path / f"a{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 256 * 256 * 4
    pr.save_film(frames(), tmp_path / f"a{suffix}")


@pytest.mark.parametrize(
    ("frames", "name", "message"),
    [
        ([], "a.gif", "at least one"),
        (list(greys(1)), "a.png", "must end in"),
        (next(greys(1)), "a.gif", "several pictures"),
        ([np.zeros((4, 4, 3))], "a.gif", "uint8"),
        ([*greys(1), *greys(1, 8)], "a.webp", "frame 1 has"),
        (pr.render(pr.Scene(), width=4, height=4), "a.gif", "single frame"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(frames, name, message, tmp_path):
    with pytest.raises((TypeError, ValueError), match=message):
        pr.save_film(frames, tmp_path / name)
    assert not list(tmp_path.iterdir())
