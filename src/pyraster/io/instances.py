"""Counts the nodes that instances of instances would make, before any is made: a few lines can ask for billions."""

from __future__ import annotations

import graphlib
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from pyraster.errors import LoadError
from pyraster.io.budget import Budget
from pyraster.io.limits import MAX_NODES, check_limit

_NODE_BYTES = 1024  # roughly what one placed node holds


def spend_on_instances(budget: Budget, root: Hashable, parts_of: Callable[[Any], Sequence[Hashable]]) -> None:
    """Each use of a part after its first costs the budget."""
    parts, waiting = dict[Hashable, Sequence[Hashable]](), [root]
    while waiting:
        if (each := waiting.pop()) not in parts:
            parts[each] = parts_of(each)
            waiting += parts[each]
    counts: dict[Hashable, int] = {}
    try:
        for each in graphlib.TopologicalSorter(parts).static_order():
            counts[each] = min(1 + sum(counts[part] for part in parts[each]), 1 << 62)
    except graphlib.CycleError:
        raise LoadError("one of its nodes contains itself") from None
    budget.spend("a node for each instance", _NODE_BYTES * (counts[root] - len(parts)))
    check_limit("nodes, counting each instance", counts[root], MAX_NODES)
