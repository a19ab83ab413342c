"""Differentiable rasterization: which triangle each pixel sees, and where in it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyraster import _checks
from pyraster.differentiable import triangle_bins, triangle_tiles
from pyraster.differentiable.operands import (
    MAX_SIDE,
    Floats,
    Integers,
    checked_positions,
    checked_rast,
    checked_triangles,
    new_array,
    operand,
    optional_operand,
    unknown_triangle,
)
from pyraster.differentiable.vertex_loops import position_gradients
from pyraster.rendering.options import checked_threads

# Pixels, triangles and vertices. A batch is drawn in parts of this size, which bounds the scratch memory and lets
# Ctrl-C through.
_WORK_AT_ONCE = 1 << 21


class _Batch(NamedTuple):
    pos: Floats
    tri: Integers
    ranges: Integers
    height: int
    width: int


def rasterize(
    pos: Floats,
    tri: Integers,
    resolution: Sequence[int],
    ranges: Integers | None = None,
    *,
    derivatives: bool = True,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Finds the nearest triangle at each pixel's centre. Both sides are drawn, and the first triangle wins a tie.

    Args:
        pos: Positions in clip space: `(B, V, 4)`, or `(V, 4)` with `ranges`. A triangle with a corner that is not
            finite is left out.
        tri: `(T, 3)` indices of vertices.
        resolution: The height and the width.
        ranges: `(B, 2)`: each image's first triangle, and how many it has.
        derivatives: Whether to fill `rast_db`.

    Returns:
        `rast` and `rast_db`, both `(B, H, W, 4)`, with zeros where there is no triangle. `rast` holds the weights u and
        v of the first two corners, z/w, and the triangle's row plus 1. `rast_db` holds du/dX, du/dY, dv/dX and dv/dY,
        by pixels; without `derivatives` it has no channels.
    """
    batch = _checked_batch(pos, tri, resolution, ranges)
    return _draw(batch, _checks.boolean("derivatives", derivatives), None, checked_threads(threads))


def depth_layers(
    pos: Floats,
    tri: Integers,
    resolution: Sequence[int],
    ranges: Integers | None = None,
    *,
    derivatives: bool = True,
    threads: int | None = None,
) -> Iterator[tuple[Floats, Floats]]:
    """Gives what `rasterize` does, and then again and again the surfaces behind the last. It never ends."""
    batch = _checked_batch(pos, tri, resolution, ranges)
    derivatives, threads = _checks.boolean("derivatives", derivatives), checked_threads(threads)
    peeled = triangle_tiles.nothing_peeled(len(batch.ranges), batch.width, batch.height)
    return (_draw(batch, derivatives, peeled, threads) for _ in itertools.count())


def rasterize_backward(
    pos: Floats,
    tri: Integers,
    rast: Floats,
    grad_rast: Floats | None,
    grad_rast_db: Floats | None = None,
    *,
    threads: int | None = None,
) -> Floats:
    """The gradient of `pos`, through u, v and their derivatives. Nothing passes through z/w, or through coverage."""
    rast = checked_rast(rast)
    pos = checked_positions(pos, rast)
    tri = checked_triangles(tri, pos.shape[-2], "pos")
    grad_rast = optional_operand("grad_rast", grad_rast, rast.shape)
    grad_rast_db = optional_operand("grad_rast_db", grad_rast_db, rast.shape)
    grad_pos = new_array(pos.shape)
    if not position_gradients(pos, tri, rast, grad_rast, grad_rast_db, grad_pos, checked_threads(threads)):
        raise unknown_triangle(rast, tri)
    return grad_pos


def _checked_batch(pos: Floats, tri: Integers, resolution: Sequence[int], ranges: Integers | None) -> _Batch:
    pos = operand("pos", pos, ("images", "vertices", 4), ("vertices", 4))
    tri = checked_triangles(tri, pos.shape[-2], "pos")
    if np.shape(resolution) != (2,):
        raise ValueError(f"resolution must be a height and a width, got {resolution!r}")
    height, width = (_checks.integer("each side in resolution", side, 1, MAX_SIDE) for side in resolution)
    if pos.ndim == 3:  # nvdiffrast's interface ignores `ranges` here
        return _Batch(pos, tri, np.full((len(pos), 2), (0, len(tri)), np.int32), height, width)
    if ranges is None:
        raise ValueError(f"pos of shape {pos.shape} needs ranges; for a single image, pass pos[None]")
    ranges = operand("ranges", ranges, ("images", 2), dtype=np.int32).copy()
    is_wrong = (ranges < 0).any(axis=1) | (ranges.sum(axis=1, dtype=np.int64) > len(tri))
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise ValueError(
            f"ranges[{row}] is {ranges[row].tolist()}, which is out of range: it must be a start and a count within"
            f" the {len(tri)} triangles of tri"
        )
    return _Batch(pos, tri, ranges, height, width)


def _draw(batch: _Batch, derivatives: bool, peeled: Floats | None, threads: int) -> tuple[Floats, Floats]:
    pos, tri, ranges, height, width = batch
    size = len(ranges), height, width
    rast, rast_db = new_array((*size, 4)), new_array((*size, 4 if derivatives else 0))
    shared = triangle_bins.project(pos, width, height, threads) if pos.ndim == 2 else None
    work_an_image = height * width + int(ranges[:, 1].max(initial=0)) + (pos.shape[1] if shared is None else 0)
    step = max(_WORK_AT_ONCE // work_an_image, 1)
    for start in range(0, len(ranges), step):
        part = slice(start, start + step)
        triangle_tiles.draw(
            pos[part] if shared is None else pos,
            triangle_bins.project(pos[part], width, height, threads) if shared is None else shared,
            tri,
            ranges[part],
            rast[part],
            rast_db[part] if derivatives else None,
            None if peeled is None else peeled[part],
            threads,
        )
    return rast, rast_db
