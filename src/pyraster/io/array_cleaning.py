"""Checks and conversions that the readers share, between a file's numbers and a geometry's arrays."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster._color import decoding_table
from pyraster._ranges import is_within
from pyraster.errors import LoadError

Array = NDArray[Any]

_SINGLE_STEP = 2.0**-24  # float32's rounding, as a share of the value
_STEPS_ACROSS = 256  # a model's size is taken to be at most this many short steps from one sampled vertex to the next


def all_finite(values: Array) -> bool:
    return is_within(values, -sys.float_info.max, sys.float_info.max)


def check_finite(what: str, values: Array) -> Array:
    if not all_finite(values):
        row = int(np.argwhere(~np.isfinite(values))[0, 0])
        raise LoadError(f"{what} {row} (from 0) is not finite: {values[row].tolist()}")
    return values


def check_indices(what: str, indices: Array, count: int, sizes: Array | None = None) -> None:
    """`sizes` is the number of indices in each row of the file, if `indices` is flat."""
    if not is_within(indices.view(f"u{indices.itemsize}"), 0, count - 1):  # a negative one wraps
        place = np.argwhere((indices < 0) | (indices >= count))[0]
        row = place[0] if sizes is None else np.searchsorted(np.cumsum(sizes), place[0], side="right")
        raise LoadError(f"{what} {row} (from 0) refers to vertex {indices[tuple(place)]}, but there are only {count}")


def narrowed(positions: Array) -> Array:
    """float32, unless that would move a vertex by a millionth of the model's size or a thousandth of a unit."""
    if positions.dtype != np.float64 or not len(positions):
        return positions
    largest = float(max(positions.max(), -positions.min()))
    sample = positions[:: max(1, len(positions) // 1024)]  # too small a size errs towards float64
    size = float((sample.max(axis=0) - sample.min(axis=0)).max())
    # Stray points and far-apart patches make the box far larger than the detail. They leave most neighbours close.
    steps = np.sort(np.abs(np.diff(sample, axis=0)).max(axis=1))
    if len(steps := steps[steps > 0]):
        size = min(size, _STEPS_ACROSS * float(steps[len(steps) // 4]))
    fits = largest * _SINGLE_STEP <= min(size * 1e-6, 1e-3) and largest > 1e-20
    return positions.astype(np.float32) if fits else positions


def usable_normals(normals: Array | None) -> Array | None:
    """None where a file only reserves room for normals, and fills it with zeros or NaN."""
    if normals is None:
        return None
    normals = cleaned(normals)
    return None if is_within(normals[:1], 0, 0) and not normals.any() else normals


def cleaned(values: Array) -> Array:
    """float32, with zero for what is not finite: the lesser attributes often have such holes."""
    values = np.ascontiguousarray(values, np.float32)
    return values if all_finite(values) else np.nan_to_num(values, nan=0, posinf=0, neginf=0)


def flipped(uvs: Array) -> Array:
    """Texture coordinates whose v = 0 is the bottom row, with it at the top."""
    return cleaned(np.column_stack([uvs[:, 0], 1 - uvs[:, 1]]))


def linear_colors(colors: Array, full: float | None = None) -> Array:
    """Linear float32 from rows of sRGB, in which NaN is white. Alpha is kept only where it says something.

    `full` is the value of white. If the file does not say, it is 255 where a value is well above 1, and otherwise 1.
    """
    if colors.shape[1] == 4 and not (colors[:, 3] == full).all():
        alpha = _shares(colors[:, 3], full)
        if alpha.any() and alpha.min() < 1:  # scanners that have no alpha write zero
            return np.column_stack([linear_colors(colors[:, :3], full), alpha])
    if colors.dtype == np.uint8:
        return decoding_table()[colors[:, :3]]
    levels: Array = np.rint(_shares(colors[:, :3], full) * 65535).astype(np.uint16)
    return decoding_table(65536)[levels]


def _shares(values: Array, full: float | None) -> Array:
    shares = values / np.float32(full or (255 if (values >= 2).any() else 1))
    return np.maximum(np.fmin(shares, 1, out=shares), 0, out=shares)


def as_triangles(corners: Array) -> Array:
    """Checked, flat int32 indices in the form that a geometry keeps, without a copy."""
    return np.ascontiguousarray(corners).view(np.uint32).reshape(-1, 3)
