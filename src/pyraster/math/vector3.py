"""Checks and small operations on arrays of 3D vectors."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks

Floats: TypeAlias = NDArray[np.float64]


def vectors(name: str, value: object) -> Floats:
    """A finite float64 copy of shape (..., 3)."""
    result = _checks.array(name, value)
    if result.shape[-1:] != (3,):
        raise ValueError(f"{name} must have shape (3,) or (N, 3), got {result.shape}")
    return result


def direction(name: str, value: object) -> Floats:
    """A unit vector along `value`."""
    result = _checks.array(name, value, (3,))
    if not result.any():
        raise ValueError(f"{name} must be a direction, got the zero vector")
    return unit(result)


def unit(values: Floats) -> Floats:
    """Normalises along the last axis, without overflow or underflow. Zero vectors stay."""
    largest = np.abs(values).max(axis=-1, keepdims=True)
    scaled = values / np.where(largest == 0, 1, largest)
    result: Floats = scaled / np.maximum(np.sqrt((scaled * scaled).sum(axis=-1, keepdims=True)), 1)
    return result
