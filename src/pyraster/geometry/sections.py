"""Where a plane cuts a mesh: the outline of the cut, and the triangles that fill it.

A plane is (a, b, c, d), in the mesh's space, and keeps ax + by + cz + d >= 0. Segments are (N, 2, 3).
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import Arrays, unit

Plane: TypeAlias = tuple[float, ...]
Floats: TypeAlias = NDArray[np.float64]

_GRID = 1 << 30  # steps across the cut, to which the corners of its filling are rounded
_KEPT_PLANES = 256


class _Sides(NamedTuple):
    """Pieces of the outline, each of which crosses one slab from its lower level to the next."""

    slab: NDArray[np.intp]
    lower_x: NDArray[np.int64]
    upper_x: NDArray[np.int64]


def heights(points: NDArray[Any], plane: Plane) -> Floats:
    """Spelt out, because BLAS rounds differently from one CPU to the next."""
    x, y, z = (np.multiply(points[..., axis], plane[axis], dtype=np.float64) for axis in range(3))
    return x + y + z + plane[3]  # type: ignore[no-any-return]


def outline(arrays: Arrays, plane: Plane) -> Floats:
    """The segments run the same way round the solid, if the triangles all face out of it."""
    return arrays.remembered("outline", plane, lambda: _outline(arrays, plane), _KEPT_PLANES)


def cap(arrays: Arrays, plane: Plane) -> Geometry:
    """Faces away from what is kept."""
    return arrays.remembered("cap", plane, lambda: _filling(outline(arrays, plane), plane), _KEPT_PLANES)


def clipped(segments: NDArray[Any], planes: list[Plane]) -> NDArray[Any]:
    for plane in planes:
        above = heights(segments, plane)
        is_kept = (above >= 0).any(axis=1)
        segments, above = segments[is_kept].astype(np.float64), above[is_kept]
        rows, ends = np.nonzero(above < 0)
        inside, outside = (rows, 1 - ends), (rows, ends)
        segments[outside] = _crossing(segments[inside], above[inside], segments[outside], above[outside])
    return segments


def _crossing(inside: NDArray[Any], above: Floats, outside: NDArray[Any], below: Floats) -> Floats:
    """Always measured from the inside, so that both triangles at an edge get the same point."""
    start = inside.astype(np.float64)
    return start + (outside - start) * (above / (above - below))[:, None]  # type: ignore[no-any-return]


def _outline(arrays: Arrays, plane: Plane) -> Floats:
    positions, indices = arrays.values["positions"], arrays.values["indices"]
    above = heights(positions, plane)
    kept = (above >= 0)[indices]
    is_cut = (kept[:, 0] != kept[:, 1]) | (kept[:, 0] != kept[:, 2])
    corners, kept = indices[is_cut], kept[is_cut]
    following, keeps_following = np.roll(corners, -1, axis=1), np.roll(kept, -1, axis=1)
    leaves, returns = kept & ~keeps_following, ~kept & keeps_following
    ends = (corners[leaves], following[leaves]), (following[returns], corners[returns])
    return np.stack([_crossing(positions[a], above[a], positions[b], above[b]) for a, b in ends], axis=1)


def _filling(segments: Floats, plane: Plane) -> Geometry:
    """Cuts the outline into slabs at the level of each corner, in which the solid is a row of trapezoids.

    The segments need not be joined into loops, so seams, holes, islands and shells that overlap need no care.
    """
    across = int(np.argmax(np.abs(plane[:3])))
    axes = [(across + 1) % 3, (across + 2) % 3]
    flat = segments[..., axes]
    if not len(flat) or not (size := float(np.ptp(flat, axis=(0, 1)).max())):
        return Geometry(np.empty((0, 3)))
    origin, step = flat.min(axis=(0, 1)), size / _GRID
    grid = np.rint((flat - origin) / step)
    levels = np.unique(grid[..., 1])
    keys, triangles = _triangles(*_trapezoids(grid, levels))

    positions = np.zeros((len(keys), 3))
    positions[:, axes] = np.column_stack([keys % (2 * _GRID), levels[keys // (2 * _GRID)]]) * step + origin
    positions[:, across] = -heights(positions, plane) / plane[across]
    normals = np.tile(-unit(np.array(plane[:3])), (len(keys), 1))
    return Geometry(positions, triangles[:, ::-1] if plane[across] > 0 else triangles, normals=normals)


def _spread(starts: NDArray[np.intp], ends: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each number of each range, with the range's place before it."""
    counts = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(counts) - counts))[owners]


def _trapezoids(grid: Floats, levels: Floats) -> tuple[_Sides, _Sides]:
    """Their left sides and their right ones."""
    ends = np.searchsorted(levels, grid[..., 1])
    segment, slab = _spread(ends.min(axis=1), ends.max(axis=1))
    (x, y), (run, rise) = grid[segment, 0].T, (grid[segment, 1] - grid[segment, 0]).T
    lower_x, upper_x = (np.rint(x + run * ((levels[at] - y) / rise)).astype(np.int64) for at in (slab, slab + 1))
    order = np.lexsort((lower_x + upper_x, slab))
    slab, turns = slab[order], np.sign(rise[order]).astype(np.intp)

    # The solid is where the outline winds round a point. If the triangles face either way, it is wherever the count of
    # crossings is odd. A slab through a gap in an open mesh stays empty.
    counts, totals = np.bincount(slab), np.bincount(slab, turns).astype(np.intp)
    winding = np.cumsum(turns) - (np.cumsum(totals) - totals)[slab]
    is_odd = (np.arange(len(slab)) - (np.cumsum(counts) - counts)[slab]) % 2 == 0
    is_solid = np.where(totals.any(), is_odd & (counts[slab] % 2 == 0), winding != 0)
    left = np.flatnonzero(is_solid)
    first, second = (_Sides(slab[at], lower_x[order[at]], upper_x[order[at]]) for at in (left, left + 1))
    return first, second


def _triangles(left: _Sides, right: _Sides) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The corners, as level * 2 * _GRID + x, and counter-clockwise triangles.

    Each trapezoid also takes the other corners that lie on its base and its top, or cracks would open there.
    """
    level = left.slab.astype(np.int64) * (2 * _GRID)
    corners = [level + left.lower_x, level + right.lower_x]
    corners += [level + 2 * _GRID + left.upper_x, level + 2 * _GRID + right.upper_x]
    keys, places = np.unique(np.concatenate(corners), return_inverse=True)
    lower_left, lower_right, upper_left, upper_right = places.reshape(4, -1)
    owner, base = _spread(lower_left, lower_right)
    on_bases = np.column_stack([base, base + 1, upper_left[owner]])
    owner, top = _spread(upper_left, upper_right)
    return keys, np.concatenate([on_bases, np.column_stack([top + 1, top, lower_right[owner]])])
