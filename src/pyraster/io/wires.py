"""The points and lines of a file. Where it gives them no colour, they are a grey that shows on white and on black."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyraster import shading as sl
from pyraster.geometry.geometry import Geometry
from pyraster.io.array_cleaning import Array, narrowed, usable_normals
from pyraster.materials.base import Material
from pyraster.materials.custom import ShaderMaterial
from pyraster.materials.surfaces import WIRE_GREY, LambertMaterial, UnlitMaterial
from pyraster.scene.drawables import Lines, Points

_LIT_GREY = (0.6, 0.6, 0.6)
_THUMBNAIL_SIDE = 256  # pixels


def point_size(count: int, side: int = _THUMBNAIL_SIDE) -> float:
    """About the gaps in a cloud that is spread over a surface, in a picture whose shorter side is `side` pixels."""
    return max(1, side * min(1.5 / math.sqrt(count or 1), 1 / 64))


def points(
    positions: Array,
    colors: Array | None,
    normals: Array | None = None,
    material: Material | None = None,
    source_vertices: Array | None = None,
) -> Points:
    """Only a cloud without colours is lit by its normals, because a scan's colours already hold its light."""
    normals = usable_normals(normals)
    if material is None and colors is None:
        material = _shaded_by_depth(positions) if normals is None else LambertMaterial(_LIT_GREY)
    geometry = Geometry._adopt(1, narrowed(positions), colors=colors, normals=normals, source_vertices=source_vertices)
    return Points(geometry, material=material, size=round(point_size(len(positions))))


def _shaded_by_depth(positions: Array) -> Material:
    """Bare points cannot be lit, and would be one flat patch. So the near ones are drawn brighter."""
    sample = np.sort(positions[:: max(1, len(positions) // 4096)].astype(np.float64), axis=0)
    strays = len(sample) // 50
    low, high = (sample[strays], sample[-1 - strays]) if len(sample) else np.zeros((2, 3))
    size = float((high - low).max())
    if not size > 1e-15 or np.abs([low, high]).max() > 1e15:  # their squares must fit float32
        return UnlitMaterial(WIRE_GREY)
    return ShaderMaterial(_vertex, _fragment, {"middle": (low + high) / 2, "reach": (high - low) / 2 + size / 100})


def is_shaded_by_depth(material: Material) -> bool:
    """Whether it is the material that a reader gives to bare points."""
    return isinstance(material, ShaderMaterial) and material._stages == (_vertex, _fragment)


def _vertex(v: Any, u: Any) -> Any:
    toward = u.model_view[2].xyz
    nearness = sl.dot(toward, v.position - u.middle) / sl.max(sl.length(toward * u.reach), 1e-30)
    share = sl.clamp(0.5 + 0.5 * nearness, 0, 1)
    return u.mvp @ sl.vec4(v.position, 1), {"color": v.color.rgb * (0.04 + 0.6 * share * share)}


def _fragment(f: Any, u: Any) -> Any:
    return f.color


def lines(
    positions: Array,
    indices: Array | None,
    colors: Array | None,
    material: Material | None = None,
    source_vertices: Array | None = None,
) -> Lines:
    geometry = Geometry._adopt(2, positions, indices, colors=colors, source_vertices=source_vertices)
    return Lines(geometry, material=material)
