"""A draw's edges, and the frustum's, in each space."""

from __future__ import annotations

import contextlib
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.page.packing import packed
from pyraster.debug.shot import Shot
from pyraster.debug.tracing import SPACES, trace_draw
from pyraster.math.vector3 import Floats

_CUBE = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))  # frame.js joins the corners that differ in one bit
_FINEST_GRID = 64
_EDGES_A_VERTEX = 4


def sketch(shot: Shot, index: int, most_vertices: int) -> dict[str, Any]:
    """Each space has an origin of its own, which keeps the digits of a mesh that is far from the world's."""
    geometry = shot.geometry(index)
    vertices, edges = _simplified(geometry["positions"], geometry["indices"], most_vertices)
    traced = trace_draw(shot, index, vertices)
    frustum = _frustum(shot, index)
    spaces = {}
    for name in SPACES:
        points = getattr(traced, name)
        points = points[:, [0, 1, 3]] * (1, 1, -1) if name == "clip" else points
        finite = points[np.isfinite(points).all(axis=1)]
        origin = finite[0] if len(finite) and name in ("model", "world", "view") else np.zeros(3)
        with np.errstate(over="ignore"):
            both = (np.vstack([frustum[name], points]) - origin).astype(np.float32)
        spaces[name] = {"origin": origin.tolist(), "points": packed(both.T)}
    flags = traced.outside.any(axis=1) | (~(traced.clip[:, 3] > 0)) << 1
    return {
        "spaces": spaces,
        "edges": packed(edges.astype(np.uint32).T),
        "flags": packed(flags.astype(np.uint32)),
        "simplified": len(vertices) < len(geometry["positions"]),
    }


def _simplified(positions: NDArray[Any], indices: NDArray[Any], most: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Some of the vertices, and edges between those. A large mesh keeps one vertex in each cell of a grid."""
    vertices = stand_ins = np.arange(len(positions))
    if len(positions) > most:
        low = positions.min(axis=0)
        places = ((positions - low) / max(float(np.ptp(positions, axis=0).max()), 1e-30) * 0.999).astype(np.float32)
        side = min(math.isqrt(most), _FINEST_GRID)
        while len(vertices) > most:
            cells = (places * side).astype(np.int32) @ np.array([side * side, side, 1], np.int32)
            chosen = np.full(side**3, -1)
            chosen[cells] = np.arange(len(cells))
            vertices, stand_ins = chosen[chosen >= 0], (np.cumsum(chosen >= 0) - 1)[cells]
            side = max(int(side * min(math.sqrt(most / len(vertices)), 0.9)), 1)
    starts = stand_ins[indices]
    ends = np.roll(starts, 1, axis=1)
    keys = np.unique((np.minimum(starts, ends) * len(vertices) + np.maximum(starts, ends))[starts != ends])
    keys = keys[:: len(keys) // (_EDGES_A_VERTEX * most) + 1]
    return vertices, np.column_stack(np.divmod(keys, max(len(vertices), 1)))


def _frustum(shot: Shot, index: int) -> dict[str, Floats]:
    """Its eight corners. A distant far plane is drawn a little way past the mesh instead."""
    optics, ndc = shot.optics, _CUBE.copy()
    matrix = optics.matrix
    with np.errstate(all="ignore"):
        if optics.kind != "general":
            reach = max(abs(float(shot.tallies[end][index, 2])) for end in ("low", "high"))
            depth = min(optics.far, max(1.5 * reach if math.isfinite(reach) else 1, optics.near + abs(optics.near)))
            z, w = matrix[2:, 2:] @ (-depth, 1)
            ndc[1::2, 2] = z / w
        view = np.column_stack([ndc, np.ones(8)]) @ np.linalg.inv(matrix).T
        view /= view[:, 3:]
        world = view[:, :3] @ shot.turn + shot.eye
        model = np.full((8, 3), np.nan)
        placed = shot.states["model"][index]
        with contextlib.suppress(np.linalg.LinAlgError):
            model = np.linalg.solve(placed[:, :3], (world - placed[:, 3]).T).T
        clip = (view @ matrix.T)[:, [0, 1, 3]] * (1, 1, -1)
    screen = (_CUBE + 1) * (shot.width / 2, shot.height / 2, 0.5)
    return dict(zip(SPACES, (model, world, view[:, :3], clip, _CUBE, screen), strict=True))
