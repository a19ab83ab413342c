"""Lines along silhouettes and between objects. csrc/output/outline.c does the work."""

from __future__ import annotations

import numpy as np

from pyraster import _checks, _color
from pyraster.raster.screen_pass import run_screen_pass
from pyraster.rendering.passes.screen import Effect, Screen

_WIDEST = 256  # pixels


class Outline(Effect):
    """Lines along silhouettes and between objects. Meshes that share an instance id are one object.

    Args:
        color: It may have an alpha. Exposure and tone mapping leave it alone.
        width: In pixels, rounded to a whole number. A line of one pixel lies on the nearer surface.
    """

    _reads = ("depth", "instance")

    def __init__(self, color: _color.Color = "black", width: float = 1) -> None:
        self.color, self.width = color, width

    @property
    def color(self) -> _color.Rgba:
        """Linear RGBA."""
        return self._color

    @color.setter
    def color(self, value: _color.Color) -> None:
        self._color = _color.rgba("color", value)

    @property
    def width(self) -> int:
        """From 1 to 256 pixels."""
        return self._width

    @width.setter
    def width(self, value: float) -> None:
        self._width = max(int(_checks.number("width", _checks.positive("width", value), 0, _WIDEST) + 0.5), 1)

    def _run(self, screen: Screen) -> None:
        color, width, arrays = self._color, self._width, screen.arrays
        if color[3] == 0:
            return
        distances = np.empty(arrays["depth"].shape, np.int32)
        seen = arrays["depth"], arrays["instance"]
        run_screen_pass("find_outline", distances, seen, (*screen.pixel_size, width % 2 == 0), screen.threads)
        run_screen_pass("draw_outline", arrays["color"], (distances,), (*color, (width - 1) // 2), screen.threads)

    def __repr__(self) -> str:
        return f"Outline({self._color}, {self._width})"
