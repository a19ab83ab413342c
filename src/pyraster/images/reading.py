"""An image as an array, from a path, a Pillow image or an array."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color
from pyraster.errors import LoadError, PyrasterError
from pyraster.images.size_limit import check_size

if TYPE_CHECKING:
    from PIL.Image import Image

_BAND_PIXELS = 1 << 16


def is_pillow_image(value: object) -> bool:
    """Does not import Pillow: until something has, no value can be one of its images."""
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(value, pillow.Image)


def from_pillow(image: Image) -> NDArray[Any]:
    check_size(*image.size)
    if image.mode.startswith("I"):
        return _from_array(np.asarray(image).clip(0, 65535).astype(np.uint16), copy=False)
    if image.mode not in ("L", "LA", "RGB", "RGBA", "F") or "transparency" in image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    return _from_array(_copied(image), copy=False)


def from_decoded(image: Image | NDArray[Any]) -> NDArray[Any]:
    """For what a decoder gives, which is not copied if it is an array already."""
    return _from_array(image, copy=False) if isinstance(image, np.ndarray) else from_pillow(image)


def _copied(image: Image) -> NDArray[Any]:
    """A band at a time, because Pillow makes two further copies of whatever it hands to NumPy."""
    width, height = image.size
    rows = max(_BAND_PIXELS // max(width, 1), 1)
    if height <= rows or image.mode == "F":
        return np.asarray(image)
    array = np.empty((height, width, len(image.mode)), np.uint8)
    for top in range(0, height, rows):
        band = array[top : top + rows]
        band[:] = np.asarray(image.crop((0, top, width, top + len(band)))).reshape(band.shape)
    return array


def _from_array(image: Any, copy: bool) -> NDArray[Any]:
    given = np.asarray(image)
    if given.dtype.kind not in "fiub":
        raise TypeError(f"image must be an array of numbers, a Pillow image or a path, got {type(image).__name__}")
    if given.ndim not in (2, 3) or not given.size or (given.ndim == 3 and given.shape[2] > 4):
        raise ValueError(f"image must have shape (H, W) or (H, W, 1 to 4) and not be empty, got {given.shape}")
    check_size(given.shape[1], given.shape[0])
    given = given if given.ndim == 3 else given[..., None]
    if given.dtype.kind in "fb":
        return _checks.array("image", given, dtype=np.float32, limit=1e30)
    wide = given.dtype.kind == "u" and given.itemsize == 2
    if not wide and given.dtype != np.uint8 and not 0 <= given.min() <= given.max() <= 255:
        raise ValueError(f"an image of {given.dtype} must be from 0 to 255: use uint16 for 16 bits, or floats")
    return given.astype(np.uint16 if wide else np.uint8, order="C", copy=copy)


def read_image(image: Any, *, copy: bool = True) -> NDArray[Any]:
    """A C-contiguous (H, W, 1 to 4) array of uint8, uint16 or float32. Without `copy`, it may be the caller's own."""
    if isinstance(image, (str, os.PathLike)):
        return _from_file(image)
    return from_pillow(image) if is_pillow_image(image) else _from_array(image, copy)


def _from_file(name: str | os.PathLike[str]) -> NDArray[Any]:
    """A photograph is turned upright by its EXIF tag."""
    from pathlib import Path

    from PIL import ImageOps

    from pyraster.images.decoding import decode_file

    path = Path(name)
    if path.suffix.lower() == ".exr":
        raise LoadError(f"cannot read the image {path}: save OpenEXR as Radiance .hdr, or pass an array of floats")
    try:
        with path.open("rb") as file:
            image = decode_file(file if file.seekable() else io.BytesIO(file.read()))
            if isinstance(image, np.ndarray):
                return _from_array(image, copy=False)
            ImageOps.exif_transpose(image, in_place=True)
            return from_pillow(image)
    except (PyrasterError, MemoryError):
        raise
    except Exception as error:  # a damaged file can make a decoder raise anything
        raise LoadError(f"cannot read the image {path}: {getattr(error, 'strerror', None) or error}") from error


def rgba_image(value: Any) -> NDArray[np.uint8]:
    """As `srgb_image`, but always RGBA, and never the caller's own array."""
    pixels = srgb_image(value)
    if pixels.shape[2] == 4:
        return pixels.copy()
    from pyraster.images.compositing import with_alpha

    return with_alpha(pixels)


def srgb_image(value: Any) -> NDArray[np.uint8]:
    """RGB or RGBA bytes, from whatever `read_image` takes. Integers are sRGB, and floats are linear.

    An array that is in this form already is not copied.
    """
    pixels = read_image(value, copy=False)
    colors = 3 if pixels.shape[2] >= 3 else 1
    if pixels.dtype.kind == "f":
        levels = pixels.clip(0, 1).astype(np.float64)
        levels[..., :colors] = _color.linear_to_srgb(levels[..., :colors])
        pixels = np.rint(levels * 255)
    elif pixels.dtype == np.uint16:
        pixels = np.rint(pixels / 257)
    result = pixels.astype(np.uint8, copy=False)
    return result if colors == 3 else result.take([0, 0, 0, 1][: 2 + result.shape[2]], axis=2)
