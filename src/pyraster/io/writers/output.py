"""What the writers share: their result, the list of what they leave out, and their images."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster import _color
from pyraster.images import material_maps, png
from pyraster.materials.texture import Texture

Pieces: TypeAlias = Iterable[bytes | memoryview]
Files: TypeAlias = dict[Path, Pieces]

_MOST_NAMES = 3
_JPEG = b"\xff\xd8\xff"


class Losses:
    """Each kind of thing that was left out, with the names of some that have it."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[str, None]] = {}

    def add(self, kind: str, owner: Any = None) -> None:
        names = self._kinds.setdefault(kind, {})
        if getattr(owner, "name", None) and len(names) < _MOST_NAMES:
            names[repr(owner.name)] = None

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def __str__(self) -> str:
        return "; ".join(f"{kind} ({', '.join(names)})" if names else kind for kind, names in self._kinds.items())


def raw(array: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def srgb(linear: Any) -> NDArray[np.float64]:
    """From 0 to 1, by IEC 61966-2-1."""
    values = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(values <= 0.0031308, 12.92 * values, 1.055 * values ** (1 / 2.4) - 0.055)


def image_file(texture: Texture, as_srgb: bool) -> tuple[bytes, str] | None:
    """The bytes and "png" or "jpeg": those that were loaded, if they serve. None if it cannot be decoded."""
    pixels = texture._pixels
    if getattr(pixels._decode, "func", None) is material_maps.decode and texture._srgb == as_srgb:
        data: bytes = pixels._decode.args[0]  # type: ignore[union-attr]
        if data.startswith((png.SIGNATURE, _JPEG)):
            return data, "jpeg" if data.startswith(_JPEG) else "png"
    if (image := pixels.array()) is None:
        return None
    is_srgb = texture._conversion(as_srgb).srgb
    if image.dtype.kind == "f" or is_srgb != as_srgb:
        values = image.astype(np.float64) / (1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max)
        colors = values[..., : 3 if image.shape[2] > 2 else 1]
        if is_srgb != as_srgb:
            colors[:] = srgb(colors) if as_srgb else _color.srgb_to_linear(colors.clip(0, 1))
        image = np.rint(values.clip(0, 1) * 255).astype(np.uint8)
    return png.encode(image), "png"
