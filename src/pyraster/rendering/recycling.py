"""Memory for large frames, taken from frames that the caller has dropped.

malloc returns this much memory to the system, and faulting it in again takes longer than drawing a frame.
"""

from __future__ import annotations

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.rendering.attachments import ArrayForms

_LEAST, _MOST = 1 << 20, 1 << 27  # bytes: of a frame, and about the most that is kept
_CACHE_LINE = 64

_spare: list[NDArray[np.uint8]] = []


def empty_arrays(wanted: ArrayForms, total_bytes: int) -> dict[str, NDArray[Any]]:
    """An array for each shape and type, with undefined contents."""
    if total_bytes < _LEAST:
        return {name: np.empty(shape, dtype) for name, (shape, dtype) in wanted.items()}
    blocks, arrays = _take_spare(), {}
    for name, (shape, dtype) in wanted.items():
        size = math.prod(shape) * dtype.itemsize
        block = blocks[size].pop() if blocks.get(size) else _aligned(size)
        flat = np.frombuffer(block.data, dtype)  # the base of every view, so it is the last of them to go
        weakref.finalize(flat, _keep, block).atexit = False
        arrays[name] = flat.reshape(shape)
    return arrays


def _aligned(size: int) -> NDArray[np.uint8]:
    """So that the rows of a tile are whole cache lines, which are faster to write and can bypass the caches."""
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.__array_interface__["data"][0] % _CACHE_LINE :][:size]


def _take_spare() -> dict[int, list[NDArray[np.uint8]]]:
    blocks: dict[int, list[NDArray[np.uint8]]] = {}
    while True:
        try:
            block = _spare.pop()  # atomic, so no two threads get the same
        except IndexError:
            return blocks
        blocks.setdefault(block.size, []).append(block)


def _keep(block: NDArray[np.uint8]) -> None:
    if block.size + sum(each.size for each in _spare) <= _MOST:
        _spare.append(block)
