"""A node as a notebook shows it."""

from __future__ import annotations

import numpy as np

from pyraster.scene.scene import surroundings_of
from pyraster.scene.transform import Transform

_SIZE = 480, 360


def node_png(node: Transform) -> bytes | None:
    """None if it draws nothing, and then the notebook prints it as text."""
    from pyraster.rendering.renderer import render

    if node.bounds is None:
        return None
    size = (None, None) if isinstance(surroundings_of(node)[0], np.ndarray) else _SIZE  # an image fixes the size
    return render(node, None, *size, samples=4)._repr_png_()
