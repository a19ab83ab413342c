"""A scene's tree as plain rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyraster.scene.transform import Transform
from pyraster.scene.tree_text import marks


class Row(NamedTuple):
    node: Transform
    depth: int
    marks: tuple[str, ...]
    left_out: int  # children that have no row


def rows(root: Transform, most_children: int | None = None) -> Iterator[Row]:
    """In traversal order."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        children = node.children
        listed = children[:most_children]
        pending += [(child, depth + 1) for child in reversed(listed)]
        yield Row(node, depth, marks(node), len(children) - len(listed))
