"""The arrays of a new frame: those of `out=`, or memory from frames that the caller has dropped, or new memory.

malloc returns a large frame's memory to the system, and faulting it in again takes longer than drawing the frame.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster.rendering.attachments import Attachment
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame

Arrays: TypeAlias = dict[Attachment, NDArray[Any]]

_SMALLEST, _MOST_KEPT = 1 << 18, 1 << 27  # bytes: of an array that is worth keeping, and of all those kept
_CACHE_LINE = 64


def frame_arrays(
    attachments: Iterable[Attachment], size: tuple[int, ...], cache: Cache, out: Frame | None = None
) -> Arrays:
    """An array for each attachment, with undefined contents. `size` is the height and width, after a batch's length."""
    if out is not None:
        _checks.instance("out", out, Frame)
    arrays = {}
    for attachment in attachments:
        shape = size + attachment.channels
        array = None if out is None else out._array(attachment.name)
        if array is None:
            array = recycled_array(shape, attachment.dtype, cache)
        elif not isinstance(array, np.ndarray) or array.shape != shape or array.dtype != attachment.dtype:
            found = f"{array.dtype} {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
            raise ValueError(f"out must be a frame whose {attachment.name} is {attachment.dtype} {shape}, got {found}")
        elif not array.flags.carray:
            raise ValueError(f"out must be a frame whose {attachment.name} is writable and C-contiguous")
        arrays[attachment] = array
    return arrays


def recycled_array(shape: tuple[int, ...], dtype: np.dtype[Any], cache: Cache) -> NDArray[Any]:
    """Has undefined contents. If it is large, its memory goes to the cache once the array is dropped."""
    nbytes = math.prod(shape) * dtype.itemsize
    if nbytes < _SMALLEST:
        return np.empty(shape, dtype)
    block = cache.take("frame memory", nbytes)
    if block is None:
        block = _aligned(nbytes)
    flat = np.frombuffer(block.data, dtype)  # the base of every view, so it is the last of them to go
    weakref.finalize(flat, _give_back, block, weakref.ref(cache)).atexit = False
    return flat.reshape(shape)


def _aligned(nbytes: int) -> NDArray[np.uint8]:
    """So that the rows of a tile are whole cache lines, which are faster to write and can bypass the caches."""
    memory = np.empty(nbytes + _CACHE_LINE, np.uint8)
    return memory[-memory.__array_interface__["data"][0] % _CACHE_LINE :][:nbytes]


def _give_back(block: NDArray[np.uint8], owner: weakref.ref[Cache]) -> None:
    if (cache := owner()) is not None:
        cache.keep("frame memory", block.size, block, block.size, _MOST_KEPT)
