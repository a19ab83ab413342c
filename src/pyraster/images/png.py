"""The commonest kinds of PNG, read and written with zlib alone.

This takes about half of Pillow's time, and importing Pillow takes longer than a frame. Every other kind of PNG, and
every damaged one, is left to Pillow.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.images.png_filters import unfilter
from pyraster.images.size_limit import check_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_BYTES = 33  # the signature and the IHDR chunk

_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
_CHANNELS = {color_type: channels for channels, color_type in _COLOR_TYPES.items()}
_FIELDS = struct.Struct(">IIBBBBB")
_UP = 2  # the filter that subtracts the row above
_LEVEL = 2  # level 3 takes half as long again, for a twentieth less
_BAND_BYTES = 1 << 20  # rows are worked on in bands, so that no second copy of a large image is made
_PIECE_BYTES = 1 << 18  # zlib copies the input that it has not used yet, so it is given a little at a time


class Header(NamedTuple):
    width: int
    height: int
    bits: int
    color_type: int
    compression: int = 0
    filtering: int = 0
    interlacing: int = 0


def header_of(data: bytes) -> Header | None:
    """None unless `data` starts as an undamaged PNG does."""
    fields = data[16 : 16 + _FIELDS.size]
    is_png = len(fields) == _FIELDS.size and data.startswith(SIGNATURE + _chunk(b"IHDR", fields))
    return Header(*_FIELDS.unpack(fields)) if is_png else None


def decode(data: bytes) -> NDArray[np.uint8] | None:
    """An (H, W, 1 to 4) array; None unless it is a whole, 8-bit still with no palette, colour key or interlacing."""
    header = header_of(data)
    if header is None or header != Header(header.width, header.height, 8, header.color_type):
        return None
    chunks = list(_chunks(data))
    kinds = {kind for kind, _ in chunks}
    if header.color_type not in _CHANNELS or kinds & {b"tRNS", b"acTL"} or not (header.width and header.height):
        return None
    check_size(header.width, header.height)
    pixels = np.empty((header.height, header.width, _CHANNELS[header.color_type]), np.uint8)
    try:
        _inflate(b"".join(content for kind, content in chunks if kind == b"IDAT"), pixels)
    except (zlib.error, ValueError):
        return None
    return pixels


def without_compressed_notes(data: bytes) -> bytes:
    """Less its colour profile and compressed text, which are not used, and which Pillow refuses past a megabyte."""
    kept, start, view = [], 0, memoryview(data)
    end = HEADER_BYTES
    for kind, content in _chunks(data):
        if kind in (b"iCCP", b"zTXt") or (kind == b"iTXt" and bytes(content[:82]).partition(b"\0")[2][:1] == b"\1"):
            kept.append(view[start:end])
            start = end + 12 + len(content)
        end += 12 + len(content)
    return b"".join([*kept, view[start:]]) if kept else data


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start, view = HEADER_BYTES, memoryview(data)
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind == b"IEND":
            return
        yield kind, view[start + 8 : start + 8 + length]
        start += 12 + length


def _inflate(stream: bytes, pixels: NDArray[np.uint8]) -> None:
    """Fills `pixels`. Raises ValueError unless the stream holds exactly that much, and zlib.error for a wrong sum."""
    inflater, row_bytes = zlib.decompressobj(), 1 + pixels[0].size
    row, rest = 0, b""
    for start in range(0, len(stream), _PIECE_BYTES):
        piece = stream[start : start + _PIECE_BYTES]
        while not inflater.eof and (band := inflater.decompress(piece, _BAND_BYTES)):
            rest, piece = rest + band, inflater.unconsumed_tail
            count = len(rest) // row_bytes
            unfilter(rest, pixels, row, count)
            row, rest = row + count, rest[count * row_bytes :]
    if row < len(pixels) or not inflater.eof:
        raise ValueError("the image's data ends early")


def encode(pixels: NDArray[Any], dpi: float | None = None) -> bytes:
    """The file for a uint8 or uint16 array of shape (H, W) or (H, W, 1 to 4)."""
    height, width = pixels.shape[:2]
    header = Header(width, height, 8 * pixels.itemsize, _COLOR_TYPES[pixels[0, 0].size])
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(height, -1).view(np.uint8)
    deflater, parts = zlib.compressobj(_LEVEL), []
    step = max(_BAND_BYTES // rows.shape[1], 1)
    for top in range(0, height, step):
        band = rows[top : top + step]
        filtered = np.full((len(band), 1 + rows.shape[1]), _UP, np.uint8)
        filtered[0, 1:] = band[0] - rows[top - 1] if top else band[0]
        np.subtract(band[1:], band[:-1], out=filtered[1:, 1:])
        parts.append(deflater.compress(filtered.data))
    data = [_chunk(b"IDAT", part) for part in (*parts, deflater.flush()) if part]
    if dpi is not None:
        data.insert(0, _chunk(b"pHYs", struct.pack(">IIB", *[round(dpi / 0.0254)] * 2, 1)))  # pixels a metre
    return b"".join([SIGNATURE, _chunk(b"IHDR", _FIELDS.pack(*header)), *data, _chunk(b"IEND", b"")])


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(content, zlib.crc32(kind)))
