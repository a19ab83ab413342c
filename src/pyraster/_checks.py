"""Checks of arguments at the public boundary. Each names the argument, what was expected and what came."""

from __future__ import annotations

import contextlib
import math
import numbers
import reprlib
import sys
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pyraster._ranges import is_within

T = TypeVar("T")


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite float from `low` to `high`."""
    if not isinstance(value, (float, int, numbers.Real)):
        raise TypeError(f"{name} must be a number, got {reprlib.repr(value)}")
    exact: Any = float(value) if isinstance(value, np.number) else value  # NumPy would narrow the limits to its type
    if not (low <= exact <= high and abs(exact) <= sys.float_info.max):
        raise ValueError(f"{name} must be a finite number{_range(low, high)}, got {reprlib.repr(value)}")
    return float(value)


def positive(name: str, value: object) -> float:
    """A finite float above zero."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be above 0, got {value!r}")
    return result


def integer(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise TypeError(f"{name} must be an integer, got {reprlib.repr(value)}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be an integer{_range(low, high)}, got {reprlib.repr(value)}")
    return int(value)


def boolean(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{name} must be True or False, got {reprlib.repr(value)}")
    return bool(value)


def choice(name: str, value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {reprlib.repr(value)}")
    return value


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        article = "an" if kind.__name__[0] in "AEIO" else "a"
        raise TypeError(f"{name} must be {article} {kind.__name__}, got {type(value).__name__}")
    return value


def array(
    name: str,
    value: object,
    *shapes: tuple[int | None, ...],
    dtype: DTypeLike = np.float64,
    copy: bool = True,
    limit: float = sys.float_info.max,
) -> NDArray[Any]:
    """A finite, C-contiguous float copy with one of `shapes`, in which None is any length; any shape if none given."""
    try:
        given = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers, got {reprlib.repr(value)}") from error
    if given.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, got {reprlib.repr(value)}")
    if shapes and given.shape not in shapes and not any(_fits(given.shape, shape) for shape in shapes):
        expected = " or ".join(str(shape).replace("None", "N") for shape in shapes)
        raise ValueError(f"{name} must have shape {expected}, got {given.shape}")
    with contextlib.nullcontext() if given.dtype == dtype else np.errstate(over="ignore", invalid="ignore"):
        result = given.astype(dtype, order="C", copy=copy or not given.flags.aligned)
    if not is_within(result, -limit, limit):
        place = tuple(np.argwhere(~(np.abs(result, dtype=np.float64) <= limit))[0].tolist())
        where = f" at index {list(place)}" if place else ""
        expected = f"as {result.dtype}" if limit == sys.float_info.max else f"and within ±{limit:g}"
        raise ValueError(f"{name} must be finite {expected}, got {given[place]}{where}")
    return result


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    values.flags.writeable = False
    return values


def frozen_view(values: NDArray[Any]) -> NDArray[Any]:
    """Unlike a plain view, this cannot be made writable again."""
    return np.asarray(values.data.toreadonly())


def _fits(shape: tuple[int, ...], pattern: tuple[int | None, ...]) -> bool:
    return len(shape) == len(pattern) and all(want in (None, got) for got, want in zip(shape, pattern, strict=True))


def _range(low: float, high: float) -> str:
    if high == math.inf:
        return "" if low == -math.inf else f" of at least {low}"
    return f" from {low} to {high}"
