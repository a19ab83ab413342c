"""Text and colour bars as pictures, drawn by Pillow, and a way to lay them on a frame."""

from __future__ import annotations

import functools
import math
import os
import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pyraster import _color
from pyraster.errors import LimitError, PyrasterWarning

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

Bytes = tuple[int, ...]  # sRGB and alpha
Picture = NDArray[np.uint8]  # (H, W, 4)

_MOST_PIXELS = 1 << 26
_LINE_SAMPLES = 4  # along each axis


def as_bytes(name: str, color: object) -> Bytes:
    *linear, alpha = _color.rgba(name, color)
    return tuple(round(255 * part) for part in (*_color.linear_to_srgb(np.clip(linear, 0, 1)).tolist(), alpha))


@functools.lru_cache(maxsize=16)
def _font(path: str | None, size: float) -> FreeTypeFont | ImageFont:
    from PIL import ImageFont

    try:
        return ImageFont.load_default(size) if path is None else ImageFont.truetype(path, size)
    except OSError:
        raise ValueError(f"font must be a TrueType or OpenType file, and {str(path)!r} cannot be read as one") from None


def text_picture(
    text: str, size: float, color: Bytes, halo: Bytes | None, font: str | os.PathLike[str] | None
) -> Picture:
    """As high as its lines, whatever their letters, so that texts line up."""
    from PIL import Image, ImageDraw

    face, stroke = _font(None if font is None else os.fspath(font), size), max(round(size / 10), 1) if halo else 0
    missing = bytes(face.getmask("\uffff"))
    if lacking := [letter for letter in dict.fromkeys(text) if letter > "~" and bytes(face.getmask(letter)) == missing]:
        advice = 'pass font= a file that has them, such as "DejaVuSans.ttf"'
        warnings.warn(f"the font lacks {' '.join(lacking)} in {text!r}: {advice}", PyrasterWarning, stacklevel=4)
    measure = ImageDraw.Draw(Image.new("L", (1, 1)))
    left, _, right, _ = measure.textbbox((0, 0), text, face, stroke_width=stroke, align="center")
    _, _, _, bottom = measure.textbbox((0, 0), text + "gj", face, stroke_width=stroke)
    width, height = math.ceil(right - left) + 1, math.ceil(bottom) + stroke + 1
    if width * height > _MOST_PIXELS:
        raise LimitError(f"a text may cover {_MOST_PIXELS:,} pixels, got {width:,} by {height:,}: shorten it")
    image = Image.new("RGBA", (width, height), (*(halo or color)[:3], 0))
    ImageDraw.Draw(image).text(
        (-left, stroke), text, color, face, stroke_width=stroke, stroke_fill=halo, align="center"
    )
    return np.asarray(image)


def line_picture(across: int, down: int, color: Bytes) -> Picture:
    """A line one pixel wide, from one corner's pixel to the opposite one's. It starts at the right if `across` < 0."""
    from PIL import Image, ImageDraw

    size = abs(across) + 1, abs(down) + 1
    mask, middle = Image.new("L", (size[0] * _LINE_SAMPLES, size[1] * _LINE_SAMPLES)), _LINE_SAMPLES // 2
    ImageDraw.Draw(mask).line((middle, middle, mask.width - middle, mask.height - middle), color[3], _LINE_SAMPLES)
    image = Image.new("RGBA", size, color)
    image.putalpha(mask.reduce(_LINE_SAMPLES))
    return np.asarray(image)[:, :: -1 if across * down < 0 else 1]


def lay_on(frame: Picture, picture: Picture, left: int, top: int) -> None:
    """Changes `frame` in place. The picture may reach past it."""
    from PIL import Image

    height, width = picture.shape[:2]
    behind = frame[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if behind.size:
        front = picture[max(-top, 0) :, max(-left, 0) :][: behind.shape[0], : behind.shape[1]]
        behind[:] = np.asarray(Image.alpha_composite(Image.fromarray(behind), Image.fromarray(front)))
