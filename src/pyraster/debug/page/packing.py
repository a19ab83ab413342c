"""Arrays and pictures as text that common.js can read."""

from __future__ import annotations

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.images.stills import encode


def deflated(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 4)).decode()


def packed(values: NDArray[Any]) -> str:
    """Numbers whose bytes are grouped by significance, and delta-coded."""
    planes = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).reshape(-1, 1).view(np.uint8).T.ravel()
    return deflated(np.diff(planes, prepend=np.uint8(0)).tobytes())


def packed_smooth(values: NDArray[np.float32]) -> str:
    """With every bit, but smaller where they change evenly: as second differences, with the sign in the lowest bit."""
    bends = np.diff(values.view(np.int32).ravel(), 2, prepend=np.zeros(2, np.int32))
    return packed(bends << 1 ^ bends >> 31)


def picture_url(pixels: NDArray[np.uint8]) -> str:
    return f"data:image/png;base64,{base64.b64encode(encode(pixels, 'PNG', compress_level=4)).decode()}"
