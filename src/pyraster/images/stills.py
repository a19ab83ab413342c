"""Writes one picture, in any format that Pillow has."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyraster._files import atomic_write
from pyraster.images import png

if TYPE_CHECKING:
    from PIL.Image import Image

WITHOUT_ALPHA = ("JPEG", "BMP", "PPM", "PDF", "EPS", "PCX", "MPO")
_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 92},
    "WEBP": {"quality": 92},
}


def format_of(suffix: str) -> str | None:
    """Pillow's name for the format with this suffix, if it can be written."""
    if suffix == ".png":  # the look-up below imports every plugin
        return "PNG"
    from PIL import Image

    kind = Image.registered_extensions().get(suffix)
    return kind if kind in Image.SAVE else None


def write_still(path: str | os.PathLike[str], pixels: NDArray[Any], kind: str, dpi: float | None = None) -> None:
    settings = _SETTINGS.get(kind, {}) | ({} if dpi is None else {"dpi": (dpi, dpi)})
    data = png.encode(pixels, dpi) if kind == "PNG" else encode(pixels, kind, **settings)
    with atomic_write(path) as file:
        file.write(data)


def encode(pixels: NDArray[Any], kind: str, **settings: Any) -> bytes:
    """The bytes of a file. `kind` and `settings` are Pillow's."""
    file = io.BytesIO()
    to_pillow(pixels).save(file, kind, **settings)
    return file.getvalue()


def to_pillow(pixels: NDArray[Any]) -> Image:
    from PIL.Image import fromarray

    return fromarray(pixels)


def scaled_to_fill(pixels: NDArray[np.uint8], size: tuple[int, int]) -> Image:
    """Scaled to cover a width and height, and cropped to them about its centre."""
    from PIL import ImageOps

    return ImageOps.fit(to_pillow(pixels), size)
