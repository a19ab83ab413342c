"""Frees dropped scenes before their arrays pile up.

Parents and children refer to each other, so only the garbage collector frees a graph. It counts objects, not bytes,
and would let a loop over large models keep dozens of them. So whatever a scene can hold reports its size here, and
the collector is run whenever the total has grown by a quarter and 64 MiB. A process with very many objects, such as
one that has imported PyTorch, is slow to search, and is allowed more.
"""

from __future__ import annotations

import gc
import sys
import weakref
from collections.abc import Hashable
from typing import Any

import numpy as np

_SMALLEST = 1 << 12  # bytes; the collector's own count keeps up with anything smaller
_GROWTH, _LEAST_SLACK = 1.25, 1 << 26
_SLACK_A_BLOCK = 128  # bytes for each of Python's allocations: filling them takes about as long as searching it


class _Ledger:
    """The bytes held by objects that have not been freed yet. It takes no lock, which a fork could leave held."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[weakref.ref[Any], int]] = {}
        self._total = 0
        self._slack = _LEAST_SLACK
        self._limit: float = _LEAST_SLACK

    def watch(self, owner: object, nbytes: int, part: Hashable = None) -> None:
        """Counts `nbytes` until `owner` is freed, once for each `part` of it. This may run the garbage collector.

        Where the size is known beforehand, call this first, so that the new memory can take the place of the old.
        """
        key = id(owner), part
        if nbytes < _SMALLEST or key in self._entries:
            return

        def forget(_: object) -> None:
            self._total -= nbytes
            self._entries.pop(key, None)
            self._limit = min(self._limit, _GROWTH * self._total + self._slack)

        self._entries[key] = weakref.ref(owner, forget), nbytes
        self._total += nbytes
        if self._total > self._limit and gc.isenabled():
            self._collect()

    def _collect(self) -> None:
        for generation in (1, 2):  # the young generations are quick to search, and often enough
            gc.collect(generation)
            self._total = sum(nbytes for _, nbytes in self._entries.copy().values())  # racing threads can miscount
            if self._total < self._limit * 3 / 4:
                break
        self._slack = max(_LEAST_SLACK, _SLACK_A_BLOCK * sys.getallocatedblocks())
        limit = _GROWTH * self._total + self._slack
        self._limit = limit if generation == 2 else min(self._limit, limit)


watch = _Ledger().watch


def watch_arrays(value: object) -> None:
    """Counts an array, or those in nested dicts, lists and tuples. A view counts as the array that it keeps alive."""
    if isinstance(value, np.ndarray):
        while isinstance(value.base, np.ndarray):
            value = value.base
        watch(value, value.nbytes)
    elif isinstance(value, (dict, list, tuple)):
        for each in value.values() if isinstance(value, dict) else value:
            watch_arrays(each)
