"""The conversions that colours and textures go through, for scripts that call them themselves."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyraster.compat.pyrender._fields import Array, colors, one_color
from pyraster.compat.pyrender.texture import Texture


def format_color_vector(value: ArrayLike, length: int) -> Array:
    """One colour as `length` float32 values. Integers are divided by 255, and missing channels are 1."""
    return one_color("value", value, length)


def format_color_array(value: ArrayLike, shape: tuple[int, int]) -> Array:
    """The same for rows of colours. A flat colour is repeated for each of `shape`'s rows."""
    rows = colors("value", value, shape[1], (None,), (None, None))
    return np.tile(rows, (shape[0], 1)) if rows.ndim == 1 else rows


def format_texture_source(texture: Any, target_channels: str = "RGB") -> Array | None:
    """An array or a Pillow image as bytes, with the channels R, RG, GB, RGB or RGBA."""
    return None if texture is None else Texture(source=texture, source_channels=target_channels).source.copy()
