"""The arrays that a frame can have, and where a pixel's samples lie."""

from __future__ import annotations

import functools
import math
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from pyraster import _checks

# Each with its type and the shape of a pixel, in the order of the Output enum.
OUTPUTS: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "color": (np.dtype(np.uint8), (4,)),
    "linear": (np.dtype(np.float32), (4,)),
    "depth": (np.dtype(np.float32), ()),
    "instance": (np.dtype(np.int32), ()),
    "triangle": (np.dtype(np.int32), ()),
    "barycentric": (np.dtype(np.float32), (3,)),
    "normal": (np.dtype(np.float32), (3,)),
    "position": (np.dtype(np.float64), (3,)),
    "uv": (np.dtype(np.float32), (2,)),
}

# Vulkan's standard sample locations, in sixteenths of a pixel from its top-left corner, as hexadecimal x and y.
_LOCATIONS = {
    1: "88",
    2: "cc 44",
    4: "62 e6 2a ae",
    8: "95 7b d9 53 3d 17 bf f1",
    16: "99 75 5a c7 36 ad db b3 6e 81 42 2c 08 f4 ef 10",
}
# In 256ths of a pixel from its centre.
SAMPLE_OFFSETS = {
    count: tuple((16 * int(x, 16) - 128, 16 * int(y, 16) - 128) for x, y in map(tuple, locations.split()))
    for count, locations in _LOCATIONS.items()
}


ArrayForms = dict[str, tuple[tuple[int, ...], np.dtype[Any]]]


@functools.lru_cache(maxsize=64)
def layout(names: tuple[str, ...], size: tuple[int, ...]) -> tuple[ArrayForms, int]:
    """The shape and type of each output, and the bytes of them all."""
    arrays = {name: (size + OUTPUTS[name][1], OUTPUTS[name][0]) for name in names}
    return arrays, sum(math.prod(shape) * dtype.itemsize for shape, dtype in arrays.values())


def output_names(value: str | Iterable[str]) -> tuple[str, ...]:
    if not isinstance(value, Iterable):
        raise TypeError(f"outputs must be a sequence of names such as ('color', 'depth'), got {reprlib.repr(value)}")
    names = (value,) if isinstance(value, str) else tuple(value)
    if not names:
        raise ValueError(f"outputs must name at least one of {', '.join(map(repr, OUTPUTS))}, got none")
    for name in names:
        _checks.choice("each of outputs", name, OUTPUTS)
    return names
