"""A node as a notebook shows it."""

from __future__ import annotations

from pyraster.scene.scene import size_of_background
from pyraster.scene.transform import Transform

_SIZE = 480, 360


def node_png(node: Transform) -> bytes | None:
    """None if it draws nothing, and then the notebook prints it as text."""
    from pyraster.rendering.renderer import render

    if node.bounds is None:
        return None
    size = size_of_background(node) or _SIZE
    return render(node, None, *size, samples=4)._repr_png_()
