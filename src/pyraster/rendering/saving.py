"""A frame's arrays as files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster._files import atomic_write
from pyraster.images.stills import WITHOUT_ALPHA, format_of, write_still
from pyraster.rendering.attachments import Attachment
from pyraster.rendering.previews import over, preview


def suffix_of(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(f"path must be a path, got {type(path).__name__}: to write to an open file, use to_pil()")
    return Path(path).suffix.lower()


def save_image(
    path: str | os.PathLike[str],
    suffix: str,
    attachment: Attachment,
    values: NDArray[Any],
    depth_scale: float,
    dpi: float | None = None,
) -> None:
    kind = format_of(suffix)
    if kind is None:
        raise ValueError(f"path must end in .npz, .npy or an image's suffix such as .png or .jpg, got {str(path)!r}")
    if kind == "PNG" and attachment.quantity in ("distance", "id") and attachment.background == 0:
        pixels: NDArray[Any] = _sixteen_bits(attachment, values, depth_scale)
    else:
        pixels = values if attachment.quantity == "sRGB" else preview(attachment, values)
        if kind in WITHOUT_ALPHA:
            pixels = over(pixels, np.full((*pixels.shape[:2], 3), 255, np.uint8), 1)
    write_still(path, pixels, kind, dpi)


def save_array(path: str | os.PathLike[str], values: NDArray[Any]) -> None:
    with atomic_write(path) as file:
        np.save(file, values)


def save_arrays(path: str | os.PathLike[str], arrays: dict[str, NDArray[Any]]) -> None:
    """As `numpy.savez_compressed`, which has no way to ask for fast compression."""
    import zipfile

    with atomic_write(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values)


def _sixteen_bits(attachment: Attachment, values: NDArray[Any], depth_scale: float) -> NDArray[np.uint16]:
    name, is_distance = attachment.name, attachment.quantity == "distance"
    scale = depth_scale if is_distance else 1
    scaled = np.rint(values.astype(np.float64) * scale)
    if not 0 <= scaled.min() <= scaled.max() <= 65535:
        worst = values.min() if scaled.min() < 0 else values.max()
        remedy = f"lower depth_scale from {scale:g}, or " if is_distance and worst > 0 else ""
        raise ValueError(f"a 16-bit PNG holds {name} from 0 to {65535 / scale:g}, got {worst:g}: {remedy}save as .npz")
    return np.where(values > 0, np.maximum(scaled, 1), 0).astype(np.uint16)  # 0 means that there is no surface
