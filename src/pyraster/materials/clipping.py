"""A material's clip planes, and what fills the cut."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color
from pyraster.errors import LimitError
from pyraster.shading.shader import MAX_CLIP_PLANES

Planes = tuple[tuple[float, ...], ...]


class Cut(NamedTuple):
    """What a shader carries of them."""

    planes: NDArray[np.float64]  # (N, 4), in the world
    caps: tuple[Any, ...]  # for each plane, the material of its cap, which the other planes clip; or none


def checked_planes(name: str, value: Any) -> Planes:
    if value is None or (isinstance(value, list | tuple) and not value):
        return ()
    planes = _checks.array(name, value, (None, 4), (4,), limit=1e30).reshape(-1, 4)
    if len(planes) > MAX_CLIP_PLANES:
        raise LimitError(f"{name} may have {MAX_CLIP_PLANES} planes, got {len(planes)}")
    if not planes[:, :3].any(axis=1).all():
        raise ValueError(f"each of {name} must be (a, b, c, d) with a normal (a, b, c) that is not zero, got {value!r}")
    return tuple(map(tuple, planes.tolist()))


def optional_color(name: str, value: object) -> tuple[float, ...] | None:
    return None if value is None else _color.rgba(name, value)
