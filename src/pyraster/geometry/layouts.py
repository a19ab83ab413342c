"""Decides when a geometry whose vertices have moved is clustered again.

The order of the clusters settles ties in depth, so the choice never depends on what was drawn, or on earlier
updates. Points, lines and small meshes are always clustered by their present positions. For a large mesh that would
take longer than a frame, so it keeps the layout of the positions that came with its indices, wherever that fits.
"""

from __future__ import annotations

import math
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster import _memory
from pyraster.geometry.clusters import Layout
from pyraster.geometry.looseness import sample_looseness
from pyraster.geometry.vertex_normals import index_ranges

SMALL_MESH = 4096  # triangles
_MOST_GROWTH = 4  # of a cluster's area on average, beyond which a new layout saves more than it costs
_GROWTH_CAP = 64  # what one cluster can count for, so that a few torn ones do not decide


class _Rest(NamedTuple):
    layout: Layout
    looseness: list[float]

    def fits(self, positions: NDArray[Any]) -> bool:
        pairs = zip(sample_looseness(self.layout, positions), self.looseness, strict=True)
        growths = [min(now * now / (before * before), _GROWTH_CAP) for now, before in pairs]
        return math.fsum(growths) <= _MOST_GROWTH * len(growths)


class Layouts:
    """The layouts of one array of indices. Threads may share it: each attribute is read and replaced in one step."""

    def __init__(self, positions: NDArray[Any], indices: NDArray[np.uint32]) -> None:
        self._indices = indices
        self.adjacency: object = None  # feature_edges.py keeps it here
        self._ranges: NDArray[np.uint32] | None = None
        self._ordered: Layout | None = None
        self._latest: tuple[weakref.ref[NDArray[Any]], Layout] | None = None
        # A large mesh's first positions, until their layout is needed and takes their place.
        self._rest: _Rest | NDArray[Any] | None = None
        if indices.shape[1] == 3 and len(indices) > SMALL_MESH:
            self._rest = positions

    def index_ranges(self) -> NDArray[np.uint32] | None:
        """For `vertex_normals`. They are worth finding only for a mesh that deforms."""
        if self._ranges is None:
            self._ranges = index_ranges(self._indices)
        return self._ranges

    def layout(self, positions: NDArray[Any], ordered: bool, threads: int) -> Layout:
        if ordered:
            if self._ordered is None:
                self._ordered = self._build(positions, True, threads)
            return self._ordered
        latest = self._latest
        if latest is None or latest[0]() is not positions:
            latest = self._latest = None  # frees the old layout first
            latest = self._latest = weakref.ref(positions), self._choose(positions, threads)
        return latest[1]

    def _choose(self, positions: NDArray[Any], threads: int) -> Layout:
        rest = self._rest
        if isinstance(rest, np.ndarray):
            layout, is_at_rest = self._build(rest, False, threads), rest is positions
            rest = self._rest = _Rest(layout, sample_looseness(layout, rest))
            if is_at_rest:
                return layout
        return rest.layout if rest is not None and rest.fits(positions) else self._build(positions, False, threads)

    def _build(self, positions: NDArray[Any], ordered: bool, threads: int) -> Layout:
        layout = Layout(positions, self._indices, ordered, threads)
        is_kept = ordered or positions is self._rest
        _memory.watch(self if is_kept else positions, layout.nbytes, ("layout", ordered))
        return layout
