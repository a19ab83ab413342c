"""The edges that a drawing shows of a mesh: borders, creases, and contours, where a smooth surface turns away."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster import _memory
from pyraster.errors import LimitError
from pyraster.geometry.edge_tests import EdgeTests
from pyraster.geometry.geometry import Geometry
from pyraster.geometry.neighbours import find_neighbours
from pyraster.geometry.vertex_data import Arrays

_GRID_BITS = 21  # of each axis: vertices in one cell of this grid over the mesh count as one
_MOST_TRIANGLES = 1 << 29  # their edges are counted in int32
_KEPT_ANGLES = 4


class _Adjacency:
    """The triangles in an order that keeps neighbours together, and the triangle across each edge."""

    def __init__(self, positions: NDArray[Any], indices: NDArray[np.uint32]) -> None:
        if len(indices) > _MOST_TRIANGLES:
            raise LimitError(f"Edges takes up to {_MOST_TRIANGLES:,} triangles, got {len(indices):,}: split the mesh")
        low, high = (np.array([bound(axis) for axis in positions.T], np.float64) for bound in (np.min, np.max))
        self.centre: list[float] = ((low + high) / 2).tolist()
        self._cell = max(float((high - low).max()), 1e-300) / ((1 << _GRID_BITS) - 2)
        # The odd offset keeps round coordinates away from the borders of the cells.
        _, firsts, welded = np.unique(_morton_codes((positions - low) / self._cell + 0.381966), True, True)
        order = np.argsort(welded[indices[:, 0]], kind="stable")
        self.triangles = indices[order].view(np.int32)
        self.neighbours = find_neighbours(welded.astype(np.int32)[self.triangles].reshape(-1))
        self._copies = np.flatnonzero(firsts[welded] != np.arange(len(welded)))
        self._originals = firsts[welded[self._copies]]
        _memory.watch_arrays(vars(self))

    def fits(self, positions: NDArray[Any]) -> bool:
        """Whether the vertices that count as one are still together."""
        return bool(np.abs(positions[self._copies] - positions[self._originals]).max(initial=0) <= 4 * self._cell)


def _morton_codes(cells: NDArray[Any]) -> NDArray[np.uint64]:
    bits = cells.astype(np.uint64)
    masks = 0x1F00000000FFFF, 0x1F0000FF0000FF, 0x100F00F00F00F00F, 0x10C30C30C30C30C3, 0x1249249249249249
    for shift, mask in zip((32, 16, 8, 4, 2), masks, strict=True):
        bits = (bits | bits << np.uint64(shift)) & np.uint64(mask)
    codes: NDArray[np.uint64] = bits[:, 0] | bits[:, 1] << np.uint64(1) | bits[:, 2] << np.uint64(2)
    return codes


class FeatureEdges:
    """Of one set of a geometry's arrays. Segments are (N, 2, 3)."""

    def __init__(self, arrays: Arrays, degrees: float, threads: int) -> None:
        self._positions, indices = arrays.values["positions"], arrays.values["indices"]
        adjacency = arrays.layouts.adjacency
        if not (isinstance(adjacency, _Adjacency) and adjacency.fits(self._positions)):
            adjacency = arrays.layouts.adjacency = _Adjacency(self._positions, indices)
        self._triangles = adjacency.triangles
        least_cosine = math.cos(math.radians(degrees)) - 1e-6  # an angle of just so many degrees is smooth
        self._tests = EdgeTests(
            self._positions, adjacency.triangles, adjacency.neighbours, adjacency.centre, least_cosine, threads
        )
        self.creases = self._segments(self._tests.creases)  # and borders
        self.crease_lines = lines_of(self.creases)
        _memory.watch(self, self._tests.nbytes)

    def contours(self, eye: Sequence[float], threads: int) -> NDArray[Any]:
        """`eye` is homogeneous, in the mesh's space: a parallel projection's has a last number of 0."""
        return self._segments(self._tests.contours(eye, threads))

    def _segments(self, bits: NDArray[np.uint8]) -> NDArray[Any]:
        rows = np.flatnonzero(bits != 0)
        place, edge = np.nonzero(bits[rows, None] & np.array([1, 2, 4], np.uint8))
        ends = self._triangles[rows[place, None], (edge[:, None] + (1, 2)) % 3]
        return self._positions.take(ends, axis=0)  # type: ignore[no-any-return]


def feature_edges(arrays: Arrays, degrees: float, threads: int) -> FeatureEdges:
    """Kept with the arrays, which must have a triangle."""
    return arrays.remembered("feature edges", degrees, lambda: FeatureEdges(arrays, degrees, threads), _KEPT_ANGLES)


def lines_of(segments: NDArray[Any]) -> Geometry:
    return Geometry._adopt(2, segments.reshape(-1, 3))
