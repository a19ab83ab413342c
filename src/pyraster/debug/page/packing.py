"""Arrays and pictures as text that frame.js can read."""

from __future__ import annotations

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.images.stills import encode

PICTURE_BYTES = 600_000  # past this, a picture is compressed with loss


def packed(values: NDArray[Any]) -> str:
    """32-bit numbers as base64. Their bytes are grouped by significance, delta-coded and deflated."""
    planes = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).reshape(-1, 1).view(np.uint8).T.ravel()
    return base64.b64encode(zlib.compress(np.diff(planes, prepend=np.uint8(0)).tobytes(), 4)).decode()


def picture_url(pixels: NDArray[np.uint8]) -> str:
    for kind, quality in (("png", 0), ("webp", 85), ("webp", 30)):
        data = encode(pixels, kind, quality=quality)
        if len(data) <= PICTURE_BYTES:
            break
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
