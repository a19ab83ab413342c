"""Reads Radiance .hdr pictures (Ward, "Real pixels", Graphics Gems II)."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from pyraster.images.run_length import expand_scanlines
from pyraster.images.size_limit import check_size

SIGNATURE = b"#?"
LONGEST_HEADER = 1 << 16  # bytes

_HEADER = re.compile(rb"#\?.*?\r?\n\r?\n *([-+])([XY]) +(\d{1,9}) +([-+])([XY]) +(\d{1,9}) *\r?\n", re.DOTALL)
_MOST_PIXELS_A_BYTE = 128  # past what run-length coding can reach


def hdr_size(data: bytes) -> tuple[int, int]:
    """The length and the number of the scanlines."""
    header = _header(data)
    return int(header[6]), int(header[3])


def _header(data: bytes) -> re.Match[bytes]:
    header = _HEADER.match(data[:LONGEST_HEADER])
    if not header or header[2] == header[5]:
        raise ValueError(
            "it has no Radiance header, which starts with '#?' and ends with a size such as '-Y 512 +X 1024'"
        )
    return header


def decode_hdr(data: bytes) -> NDArray[np.float32]:
    """Linear RGB, top row first."""
    header = _header(data)
    if b"FORMAT=32-bit_rle_xyze" in header[0]:
        raise ValueError("its colours are CIE XYZ: save it as RGB")
    columns, rows = hdr_size(data)
    check_size(columns, rows)
    if not 0 < rows * columns <= _MOST_PIXELS_A_BYTE * len(data):
        raise ValueError(f"{len(data):,} bytes cannot hold {columns}x{rows} pixels")
    rgbe = np.empty((rows, columns, 4), np.uint8)
    expand_scanlines(data[header.end() :], rgbe)
    scales = np.ldexp(1.0, np.minimum(np.arange(256) - 136, 80)).astype(np.float32) * (np.arange(256) > 0)
    image: NDArray[np.float32] = rgbe[..., :3] * scales[rgbe[..., 3:]]
    signs = {header[2]: header[1], header[5]: header[4]}
    image = image if header[2] == b"Y" else image.transpose(1, 0, 2)
    return image[:: 1 if signs[b"Y"] == b"-" else -1, :: 1 if signs[b"X"] == b"+" else -1]
