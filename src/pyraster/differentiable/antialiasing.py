"""Differentiable antialiasing, through which coverage gets a gradient."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from pyraster import _checks
from pyraster.differentiable.crossings import find_crossings
from pyraster.differentiable.edge_blending import blend, edge_gradients
from pyraster.differentiable.operands import (
    Floats,
    Integers,
    checked_positions,
    checked_rast,
    checked_triangles,
    checked_wanted,
    new_array,
    operand,
    unknown_triangle,
)
from pyraster.geometry.neighbours import find_neighbours
from pyraster.rendering.options import checked_threads
from pyraster.rendering.renderer import default_cache

_INPUTS = "color", "pos"
_MOST_CACHED = 1 << 26  # bytes of topologies, unless one alone is larger; some fits make new triangles at each step


class Topology:
    """Which triangles of `tri`, `(T, 3)`, share each edge. Vertices count as one only if their indices are equal."""

    def __init__(self, tri: Integers) -> None:
        self._tri = checked_triangles(tri).copy()
        self._neighbours = find_neighbours(self._tri.reshape(-1))

    def __eq__(self, other: object) -> bool:
        """Also equals the array that it was made from, so that the array finds it in a cache."""
        return np.array_equal(self._tri, other._tri if isinstance(other, Topology) else np.asarray(other))


class Silhouettes:
    """The places where a visible silhouette passes between the centres of two neighbouring pixels.

    A silhouette is an edge where the surface ends, or folds back.

    Args:
        rast: From `rasterize`.
        pos, tri: As they were rasterized.
        topology: Of `tri`. Without it, one is made, or taken from a cache of the last few.
    """

    def __init__(
        self, rast: Floats, pos: Floats, tri: Integers, topology: Topology | None = None, *, threads: int | None = None
    ) -> None:
        rast = checked_rast(rast)
        pos = checked_positions(pos, rast)
        tri = checked_triangles(tri, pos.shape[-2], "pos")
        if topology is None:
            topology = _cached_topology(tri)
        elif _checks.instance("topology", topology, Topology) != tri:
            raise ValueError("the topology was made from other triangles: make it again from this tri")
        crossings = find_crossings(rast, pos, tri, topology._neighbours, checked_threads(threads))
        if crossings is None:
            raise unknown_triangle(rast, tri)
        self._crossings, self._size, self._pos_shape = crossings, rast.shape[:3], pos.shape

    def __len__(self) -> int:
        return len(self._crossings)

    def _checked_image(self, name: str, image: Floats) -> Floats:
        return operand(name, image, (*self._size, "channels"))


def antialias(color: Floats, silhouettes: Silhouettes, *, threads: int | None = None) -> Floats:
    """Returns `color`, `(B, H, W, C)`, with the pixels along the silhouettes blended by how much of them is covered."""
    color = _checks.instance("silhouettes", silhouettes, Silhouettes)._checked_image("color", color)
    out = new_array(color.shape)
    blend(silhouettes._crossings, color, out, False, checked_threads(threads))
    return out


def antialias_backward(
    color: Floats,
    silhouettes: Silhouettes,
    pos: Floats,
    grad_out: Floats,
    *,
    wanted: Collection[str] = _INPUTS,
    threads: int | None = None,
) -> tuple[Floats | None, Floats | None]:
    """The gradients of `color`, and of `pos`, the positions that the silhouettes were found with."""
    color = _checks.instance("silhouettes", silhouettes, Silhouettes)._checked_image("color", color)
    pos, grad_out = operand("pos", pos, silhouettes._pos_shape), operand("grad_out", grad_out, color.shape)
    wanted, threads = checked_wanted(wanted, _INPUTS), checked_threads(threads)
    grad_color = grad_pos = None
    if "color" in wanted:
        grad_color = new_array(color.shape)
        blend(silhouettes._crossings, grad_out, grad_color, True, threads)
    if "pos" in wanted:
        grad_pos = new_array(pos.shape)
        edge_gradients(silhouettes._crossings, color, pos, grad_out, grad_pos, threads)
    return grad_color, grad_pos


def _cached_topology(tri: Integers) -> Topology:
    topology: Topology | None = default_cache.find("topology", tri)
    if topology is None:
        topology = Topology(tri)
        default_cache.keep("topology", topology, topology, 2 * tri.nbytes, max(2 * tri.nbytes, _MOST_CACHED))
    return topology
