import cv2
import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from pyraster.rendering import attachments

OUTPUTS = [name for name in attachments.OUTPUTS if name != "flow"]  # which needs a second moment


def draw(depth=1.234, instance_id=40000):
    card = pr.Mesh(pr.shapes.plane(), pr.UnlitMaterial("#c88040"), position=(0, 0, -depth), instance_id=instance_id)
    return pr.render(card, pr.OrthographicCamera(near=0), 64, 64, outputs=OUTPUTS)


def test_a_png_holds_the_color(tmp_path):
    draw().save(tmp_path / "a.PNG")
    assert np.array_equal(Image.open(tmp_path / "a.PNG"), draw().color)


def test_a_jpeg_is_laid_on_white(tmp_path):
    draw().save(str(tmp_path / "a.jpg"))
    pixels = np.asarray(Image.open(tmp_path / "a.jpg"), int)
    assert np.abs(pixels[[0, 32], [0, 32]] - [[255] * 3, [200, 128, 64]]).max() < 6


@pytest.mark.parametrize(
    ("depth", "output", "scale", "expected"),
    [
        (1.234, "depth", 1000, 1234),
        (1.234, "depth", 5000, 6170),
        (1e-4, "depth", 1000, 1),
        (1, "instance", 1000, 40000),
    ],
)
def test_sixteen_bit_pngs(tmp_path, depth, output, scale, expected):
    draw(depth).save(tmp_path / "a.png", output, depth_scale=scale)
    values = cv2.imread(str(tmp_path / "a.png"), cv2.IMREAD_UNCHANGED)
    assert values.dtype == np.uint16 and np.unique(values).tolist() == [0, expected]


@pytest.mark.parametrize(("output", "message"), [("depth", "lower depth_scale"), ("instance", "save as .npz")])
def test_an_overflow_is_an_error_and_keeps_the_old_file(tmp_path, output, message):
    (tmp_path / "a.png").write_bytes(b"old")
    with pytest.raises(ValueError, match=message):
        draw(65.6, 65536).save(tmp_path / "a.png", output)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_arrays_keep_every_bit(tmp_path):
    batch = pr.render_batch(pr.Mesh(pr.shapes.box()), None, 9, 7, outputs=OUTPUTS)
    for frame in (draw(), batch):
        frame.save(tmp_path / "a.npz")
        frame.save(tmp_path / "a.npy", "normal")
        with np.load(tmp_path / "a.npz") as arrays:
            assert list(arrays) == list(OUTPUTS)
            for name in OUTPUTS:
                np.testing.assert_array_equal(arrays[name], getattr(frame, name), strict=True)
        assert np.array_equal(np.load(tmp_path / "a.npy"), frame.normal)


def test_bad_paths(tmp_path):
    with pytest.raises(ValueError, match="path must end in"):
        draw().save(tmp_path / "a.txt")
    with pytest.raises(FileNotFoundError, match=r"a\.png"):
        draw().save(tmp_path / "absent" / "a.png")
