"""Writes one picture, in any format that Pillow has."""

from __future__ import annotations

import io
import os
from typing import Any

from numpy.typing import NDArray

from pyraster._files import atomic_write
from pyraster.images import png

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


def write_still(path: str | os.PathLike[str], pixels: NDArray[Any], kind: str) -> None:
    data = png.encode(pixels) if kind == "PNG" else encode(pixels, kind, **_SETTINGS.get(kind, {}))
    with atomic_write(path) as file:
        file.write(data)


def encode(pixels: NDArray[Any], kind: str, **settings: Any) -> bytes:
    """The bytes of a file. `kind` and `settings` are Pillow's."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **settings)
    return file.getvalue()
