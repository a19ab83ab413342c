"""Checks the arrays that the differentiable operations take, and makes those that they return.

The compiled loops of this package trust the shapes that have passed here.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyraster import _checks
from pyraster.errors import LimitError
from pyraster.rendering.frame_memory import recycled_array
from pyraster.rendering.renderer import default_cache

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int32]
Shape: TypeAlias = tuple[int | str, ...]  # a word stands for any length

MAX_SIDE = 16384  # pixels, as for a frame
MAX_TRIANGLES = 1 << 24  # `rast` holds their numbers as float32
MAX_LENGTH = (1 << 31) - 1  # of any axis


def new_array(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """With undefined contents. New memory would cost a step of a fit more in page faults than its arithmetic does."""
    return recycled_array(shape, np.dtype(dtype), default_cache)


def operand(name: str, value: object, *shapes: Shape, dtype: type = np.float32) -> NDArray[Any]:
    """A C-contiguous array of one of `shapes`. It is copied only if it is not laid out so."""
    if not isinstance(value, np.ndarray):
        raise TypeError(f"{name} must be an array of {np.dtype(dtype)}, got {type(value).__name__}")
    if value.dtype != dtype:
        raise TypeError(f"{name} must be {np.dtype(dtype)}, got {value.dtype}: convert it first")
    if not any(_fits(value.shape, shape) for shape in shapes):
        wanted = " or ".join(f"({', '.join(map(str, shape))})" for shape in shapes)
        raise ValueError(f"{name} must have shape {wanted}, got {value.shape}")
    if max(value.shape) > MAX_LENGTH:
        raise LimitError(f"an axis of {name} may have up to {MAX_LENGTH:,} entries, got shape {value.shape}")
    if value.flags.c_contiguous and value.flags.aligned:
        return value.view(np.ndarray)  # a view keeps its shape, whatever is done to the caller's
    copy = new_array(value.shape, dtype)
    copy[...] = value
    return copy


def optional_operand(name: str, value: object, shape: Shape) -> Floats | None:
    return None if value is None else operand(name, value, shape)


def checked_triangles(tri: object, vertex_count: int = MAX_LENGTH, table: str = "a mesh") -> Integers:
    """`table` names the array whose rows the indices pick."""
    triangles: Integers = operand("tri", tri, ("triangles", 3), dtype=np.int32)
    if len(triangles) > MAX_TRIANGLES:
        raise LimitError(f"tri may have up to {MAX_TRIANGLES:,} triangles, got {len(triangles):,}: split the mesh")
    if triangles.size and triangles.view(np.uint32).max() >= vertex_count:
        row = int(np.argmax(triangles.view(np.uint32).max(axis=1) >= vertex_count))
        raise ValueError(
            f"tri[{row}] is {triangles[row].tolist()}, which is out of range: the vertices of {table} are numbered"
            f" from 0 to {vertex_count - 1}"
        )
    return triangles


def checked_rast(rast: object) -> Floats:
    return operand("rast", rast, ("images", "height", "width", 4))


def checked_positions(pos: object, rast: Floats) -> Floats:
    """Positions that could have given `rast`."""
    if max(rast.shape[1:3]) > MAX_SIDE:
        raise LimitError(f"rast may have up to {MAX_SIDE} pixels a side, got shape {rast.shape}")
    return operand("pos", pos, (len(rast), "vertices", 4), ("vertices", 4))


def checked_wanted(wanted: Collection[str], inputs: tuple[str, ...]) -> set[str]:
    names = [wanted] if isinstance(wanted, str) else wanted
    return {_checks.choice("each name in wanted", name, inputs) for name in names}


def unknown_triangle(rast: Floats, tri: Integers) -> ValueError:
    """For when a loop has met a triangle's number in `rast` that is out of range."""
    names = rast[..., 3]
    found = names[~((names >= 0) & (names <= len(tri)))][:1].tolist()
    return ValueError(
        f"the last channel of rast holds {', '.join(f'{name:.0f}' for name in found)}, which is out of range for the"
        f" {len(tri)} triangles of tri: pass a tri with as many rows as the one that was rasterized"
    )


def _fits(shape: tuple[int, ...], pattern: Shape) -> bool:
    return len(shape) == len(pattern) and all(
        isinstance(wanted, str) or length == wanted for length, wanted in zip(shape, pattern, strict=True)
    )
