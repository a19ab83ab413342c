"""A subtree as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyraster.scene.transform import Transform

_DEEPEST_INDENT = 32  # below this, lines give their depth as a number, which keeps the text linear in size


def outline(top: Transform) -> str:
    """A line for each node, indented by depth, that marks the sheared, mirrored, singular and hidden ones."""
    depths: dict[Transform | None, int] = {top.parent: -1}
    lines = []
    for node in top.traverse():
        depth = depths[node] = depths[node.parent] + 1
        indent = "  " * min(depth, _DEEPEST_INDENT) + (f"({depth}) " if depth > _DEEPEST_INDENT else "")
        states = ", ".join(marks(node))
        lines.append(f"{indent}{node!r}" + (f" [{states}]" if states else ""))
    return "\n".join(lines)


def marks(node: Transform) -> tuple[str, ...]:
    states = {
        "sheared": node.is_sheared,
        "mirrored": node.is_mirrored,
        "singular": node.is_singular,
        "hidden": not node.visible,
    }
    return tuple(state for state, holds in states.items() if holds)
