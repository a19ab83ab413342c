import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyraster as pr

HEADER = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
PIXELS = bytes([128, 64, 32, 129, 128, 0, 0, 130, 0, 128, 0, 128, 9, 9, 9, 0])
COLORS = np.array([[(1, 0.5, 0.25), (2, 0, 0)], [(0, 0.5, 0), (0, 0, 0)]])


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "sky.HDR").write_bytes(data)
        return pr.Environment(tmp_path / "sky.HDR").image

    return read


def by_opencv(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)[..., ::-1]


@pytest.mark.parametrize("width", [5, 300])
def test_files_written_by_opencv_read_as_they_do_there(read, width):
    image = np.exp(np.random.default_rng(0).normal(0, 3, (7, width, 3))).astype(np.float32)
    image[2:4, 1:] = 0.5
    data = cv2.imencode(".hdr", image)[1].tobytes()
    assert_array_equal(read(data), by_opencv(data))


def test_a_real_panorama_reads_as_it_does_in_opencv(models):
    path = models / "env/venice_sunset/venice_sunset_1k.hdr"
    assert_array_equal(pr.Environment(path).image, by_opencv(path.read_bytes()))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (HEADER + b"-Y 2 +X 2\n" + PIXELS, COLORS),
        (HEADER + b"+Y 2 -X 2\n" + PIXELS, COLORS[::-1, ::-1]),
        (HEADER + b"+X 2 -Y 2\n" + PIXELS, COLORS.transpose(1, 0, 2)),
        (b"#?RGBE\r\n# a note\r\nGAMMA=1\r\n\r\n-Y 2 +X 2\r\n" + PIXELS, COLORS),
        (HEADER + b"-Y 1 +X 4\n" + PIXELS[:4] + bytes([1, 1, 1, 3]), [[COLORS[0, 0]] * 4]),
    ],
)
def test_orientations_line_ends_and_old_runs(read, data, expected):
    assert_array_equal(read(data), expected)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no Radiance header"),
        (HEADER + b"-Y 2 +X 2\n" + PIXELS[:10], "scanline 2 of 2"),
        (HEADER + b"-Y 1 +X 8\n" + bytes([2, 2, 0, 8, 255, 1]), "scanline 1 of 1"),
        (HEADER + b"-Y 9000 +X 9000\n" + PIXELS, "cannot hold"),
        (HEADER.replace(b"rgbe", b"xyze") + b"-Y 2 +X 2\n" + PIXELS, "XYZ"),
    ],
)
def test_damaged_files_name_the_cause(read, data, words):
    with pytest.raises(pr.LoadError, match=words):
        read(data)
