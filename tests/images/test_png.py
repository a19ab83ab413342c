"""Our PNG code against the specification's filters and against Pillow."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import pyraster as pr
from pyraster.images import material_maps, png
from pyraster.images.png_filters import unfilter
from pyraster.images.reading import from_decoded, from_pillow


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def filtered(pixels, kinds):
    """By section 9 of the specification."""
    padded = np.pad(pixels.astype(int), ((1, 0), (1, 0), (0, 0)))
    near = np.stack([padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]])
    left, above, corner = near
    paeth = np.take_along_axis(near, np.abs(left + above - corner - near).argmin(0)[None], 0)[0]
    predictions = np.stack([0 * left, left, above, (left + above) // 2, paeth])[kinds, np.arange(len(pixels))]
    return np.column_stack([kinds, (pixels - predictions).reshape(len(pixels), -1) % 256]).astype("u1").tobytes()


def file_of(pixels, kinds, chunk_bytes=1 << 13, change=lambda rows: rows):
    height, width, channels = pixels.shape
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, (0, 4, 2, 6)[channels - 1], 0, 0, 0))
    stream = zlib.compress(change(filtered(pixels, kinds)), 1)
    data = [chunk(b"IDAT", stream[i : i + chunk_bytes]) for i in range(0, len(stream), chunk_bytes)]
    return b"".join([b"\x89PNG\r\n\x1a\n", header, chunk(b"tEXt", b"Title\0A"), *data, chunk(b"IEND", b"")])


def saved(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("size", [(1, 1), (40, 1), (1, 40), (61, 37)])
@pytest.mark.parametrize("levels", [4, 256])  # few levels make ties for Paeth's predictor
def test_every_filter_is_undone(channels, size, levels):
    rng = np.random.default_rng(0)
    pixels = rng.integers(levels, size=(*size, channels), dtype="u1")
    for kinds in (*np.tile(np.arange(5)[:, None], size[0]), rng.integers(5, size=size[0])):
        data = file_of(pixels, kinds, chunk_bytes=7)
        assert np.array_equal(png.decode(data), pixels)
        assert np.array_equal(from_pillow(Image.open(io.BytesIO(data))), pixels)


@pytest.mark.parametrize("levels", [1, 256])
def test_rows_that_straddle_bands(levels):
    rng = np.random.default_rng(1)
    pixels = rng.integers(levels, size=(701, 1003, 3), dtype="u1")
    assert np.array_equal(png.decode(file_of(pixels, rng.integers(5, size=701))), pixels)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("P", {}), ("P", {"transparency": 0}), ("1", {}), ("I;16", {}), ("RGB", {"transparency": (9, 9, 9)})],
)
def test_other_kinds_are_left_to_pillow(mode, options):
    data = saved(Image.fromarray(np.uint8([[0, 9], [200, 255]])).convert(mode), **options)
    assert png.decode(data) is None
    assert np.array_equal(from_decoded(material_maps.decode(data)), from_pillow(Image.open(io.BytesIO(data))))


@pytest.mark.parametrize("change", [lambda r: r[:-1], lambda r: r * 500, lambda r: b"\5" + r[1:], lambda r: b""])
def test_rows_that_do_not_match_the_header_are_declined(change):
    assert png.decode(file_of(np.ones((5, 4, 3), "u1"), np.arange(5), change=change)) is None


PIXELS = np.random.default_rng(2).integers(256, size=(5, 4, 3), dtype="u1")
WHOLE = file_of(PIXELS, np.arange(5))


@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 255), st.booleans())
def test_a_damaged_file_gives_the_right_pixels_or_none(place, byte, is_cut):
    pixels = png.decode(WHOLE[:place] + bytes([byte]) + (b"" if is_cut else WHOLE[place + 1 :]))
    assert pixels is None or np.array_equal(pixels, PIXELS)


def test_the_size_is_checked_before_any_memory_is_taken():
    with pytest.raises(pr.LimitError):
        png.decode(WHOLE[:8] + chunk(b"IHDR", struct.pack(">IIBBBBB", 1 << 30, 1 << 30, 8, 2, 0, 0, 0)) + WHOLE[33:])


@pytest.mark.parametrize(("data", "first", "count"), [(bytes(26), 4, 2), (bytes(26), -1, 1), (bytes(25), 0, 2)])
def test_unfiltering_stays_inside_its_arrays(data, first, count):
    with pytest.raises(ValueError, match="row"):
        unfilter(data, np.empty_like(PIXELS), first, count)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((1, 1, 4), "u1"), ((9, 7), "u1"), ((9, 7, 2), "u1"), ((9, 7, 3), "u1"), ((700, 500, 4), "u1"), ((9, 7), "u2")],
)
def test_pillow_reads_what_is_written(shape, dtype):
    pixels = np.random.default_rng(3).integers(np.iinfo(dtype).max + 1, size=shape, dtype=dtype)[::-1]
    data = png.encode(pixels)
    Image.open(io.BytesIO(data)).verify()  # the chunks' sums
    assert np.array_equal(Image.open(io.BytesIO(data)), pixels)


def test_a_model_with_a_png_goes_to_a_png_without_pillow(tmp_path):
    (tmp_path / "map.png").write_bytes(WHOLE)
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd map.png\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    script = "import sys; from pyraster.cli import main; sys.exit(main(['render', 'a.obj']) or 'PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert np.asarray(Image.open(tmp_path / "a.png"))[..., 3].any()
