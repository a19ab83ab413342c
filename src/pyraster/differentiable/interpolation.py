"""Differentiable interpolation: from values at the vertices to values at the pixels."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Literal, TypeAlias

import numpy as np

from pyraster import _checks
from pyraster.differentiable.operands import (
    Floats,
    Integers,
    checked_rast,
    checked_triangles,
    checked_wanted,
    new_array,
    operand,
    optional_operand,
    unknown_triangle,
)
from pyraster.differentiable.vertex_loops import attribute_gradients, interpolate_attributes
from pyraster.rendering.options import checked_threads

Channels: TypeAlias = Iterable[int] | Literal["all"] | None

_INPUTS = "attr", "rast", "rast_db"


def interpolate(
    attr: Floats,
    rast: Floats,
    tri: Integers,
    rast_db: Floats | None = None,
    diff_attrs: Channels = None,
    *,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Gives each pixel the values of its triangle's corners, mixed by their weights.

    Args:
        attr: `(B, V, C)`, or `(1, V, C)` or `(V, C)` for all the images.
        rast, rast_db: From `rasterize`.
        tri: `(T, 3)` rows of `attr`. They may differ from the indices of the positions.
        diff_attrs: The D channels whose derivatives across the image are wanted, or `"all"`. It needs `rast_db`.

    Returns:
        `(B, H, W, C)`, with zeros where there is no triangle, and `(B, H, W, 2 * D)`: each chosen channel's
        derivatives by X and by Y.
    """
    attr, rast, tri, rast_db, derived = _checked(attr, rast, tri, rast_db, diff_attrs)
    out, out_da = new_array((*rast.shape[:3], attr.shape[-1])), new_array((*rast.shape[:3], 2 * len(derived)))
    if not interpolate_attributes(attr, rast, tri, rast_db, derived, out, out_da, checked_threads(threads)):
        raise unknown_triangle(rast, tri)
    return out, out_da


def interpolate_backward(
    attr: Floats,
    rast: Floats,
    tri: Integers,
    rast_db: Floats | None = None,
    diff_attrs: Channels = None,
    *,
    grad_out: Floats | None,
    grad_out_da: Floats | None = None,
    wanted: Collection[str] = _INPUTS,
    threads: int | None = None,
) -> tuple[Floats | None, Floats | None, Floats | None]:
    """The gradients of `attr`, `rast` and `rast_db`. The last is None unless derivatives have a gradient."""
    attr, rast, tri, rast_db, derived = _checked(attr, rast, tri, rast_db, diff_attrs)
    wanted = checked_wanted(wanted, _INPUTS)
    grad_out = optional_operand("grad_out", grad_out, (*rast.shape[:3], attr.shape[-1]))
    grad_out_da = optional_operand("grad_out_da", grad_out_da, (*rast.shape[:3], 2 * len(derived)))
    if not len(derived):
        grad_out_da = None
    grads = (
        new_array(attr.shape) if "attr" in wanted else None,
        new_array(rast.shape) if "rast" in wanted else None,
        new_array(rast.shape) if "rast_db" in wanted and grad_out_da is not None else None,
    )
    threads = checked_threads(threads)
    if not attribute_gradients(attr, rast, tri, rast_db, derived, grad_out, grad_out_da, *grads, threads):
        raise unknown_triangle(rast, tri)
    return grads


def _checked(
    attr: Floats, rast: Floats, tri: Integers, rast_db: Floats | None, diff_attrs: Channels
) -> tuple[Floats, Floats, Integers, Floats | None, Integers]:
    rast = checked_rast(rast)
    tables = [(count, "vertices", "channels") for count in dict.fromkeys([len(rast), 1])]
    attr = operand("attr", attr, *tables, ("vertices", "channels"))
    tri, derived = checked_triangles(tri, attr.shape[-2], "attr"), _chosen_channels(diff_attrs, attr.shape[-1])
    if not len(derived):
        return attr, rast, tri, None, derived
    if rast_db is None or np.shape(rast_db) == (*rast.shape[:3], 0):
        raise ValueError("diff_attrs needs rast_db: pass the second output of a rasterize that gives derivatives")
    return attr, rast, tri, operand("rast_db", rast_db, rast.shape), derived


def _chosen_channels(diff_attrs: Channels, channels: int) -> Integers:
    if isinstance(diff_attrs, str) and diff_attrs == "all":
        return np.arange(channels, dtype=np.int32)
    if isinstance(diff_attrs, str) or not isinstance(diff_attrs, Iterable | None):
        raise TypeError(f'diff_attrs must be a list of channels, "all" or None, got {diff_attrs!r}')
    chosen = [] if diff_attrs is None else diff_attrs
    return np.array(
        [_checks.integer("each channel in diff_attrs", each, -channels, channels - 1) % channels for each in chosen],
        np.int32,
    )
