"""What sketch.js needs to draw meshes and the frustum in each space."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.page.packing import packed
from pyraster.debug.shot import Shot
from pyraster.debug.tracing import SPACES, trace_draw

_CUBE = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))  # spaces.js joins the corners that differ in one bit
_FINEST_GRID = 64
_EDGES_A_VERTEX = 4
_MOST_SHAPES, _ALL_VERTICES, _LARGEST_SHAPE = 4000, 100_000, 2500
_TRACED_VERTICES = 10_000  # of all the draws whose vertices the page cannot work out itself


class Sketches:
    """Of some draws, the most wanted first. Those that have one geometry share a shape: its vertices and edges.

    `shape_of` has a place in `shapes` for each of the draws, which is past the end if there was no room.
    """

    def __init__(self, shot: Shot, draws: NDArray[np.intp]) -> None:
        numbers: dict[Any, int] = {}
        parts = shot.states["part"][draws].tolist()
        self.shape_of = np.array([numbers.setdefault(shot.probe.geometries[part], len(numbers)) for part in parts], int)
        geometries = [arrays.values for arrays in itertools.islice(numbers, _MOST_SHAPES)]
        self.shapes: list[Any] = [None] * len(geometries)
        kept: dict[int, NDArray[Any]] = {}
        room = _ALL_VERTICES
        # Small meshes go first, so that larger ones get what they leave.
        for number in sorted(range(len(geometries)), key=lambda number: len(geometries[number]["positions"])):
            positions, share = (
                geometries[number]["positions"],
                min(room // (len(geometries) - len(kept)), _LARGEST_SHAPE),
            )
            kept[number], edges = _simplified(positions, geometries[number]["indices"], share)
            room -= len(kept[number])
            self.shapes[number] = {
                "positions": packed(positions[kept[number]].astype(np.float64).T),
                "vertices": packed(kept[number].astype(np.uint32)),
                "edges": packed(edges.astype(np.uint32).T),
                "vertexCount": len(positions),
            }

        self.is_traced = shot.states["moves_vertices"][draws] | (shot.optics.lens is not None)
        self.traces: dict[int, Any] = {}
        room = _TRACED_VERTICES
        for draw, number in zip(draws[self.is_traced].tolist(), self.shape_of[self.is_traced].tolist(), strict=True):
            if number in kept and 0 < len(kept[number]) <= room:
                traced, room = trace_draw(shot, draw, kept[number]), room - len(kept[number])
                bits = (traced.outside << np.arange(traced.outside.shape[1])).sum(axis=1).astype(np.uint32)
                self.traces[draw] = {name: packed(getattr(traced, name).T) for name in SPACES[1:]}
                self.traces[draw]["outside"] = packed(bits)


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


def frustum(shot: Shot) -> dict[str, Any]:
    """Its eight corners in view space. Every other one is at `depthOfCorners`, from which the page moves it."""
    optics, ndc, depth = shot.optics, _CUBE.copy(), None
    if optics.kind != "general":
        depth = optics.near + (abs(optics.near) or 1)
        z, w = optics.matrix[2:, 2:] @ (-depth, 1)
        ndc[1::2, 2] = z / w
    with np.errstate(all="ignore"):
        view = np.column_stack([ndc, np.ones(8)]) @ np.linalg.inv(optics.matrix).T
        corners = np.nan_to_num(view[:, :3] / view[:, 3:]).tolist()
    near, far = (float(each) if math.isfinite(each) else None for each in (optics.near, optics.far))
    return {"corners": corners, "near": near, "far": far, "depthOfCorners": depth}
