"""Shading from depth alone. csrc/output/eye_dome.c does the work."""

from __future__ import annotations

from pyraster import _checks
from pyraster.raster.screen_pass import run_screen_pass
from pyraster.rendering.passes.screen import Effect, Screen


class EyeDome(Effect):
    """Shading from depth alone, which shows the shape of a point cloud that has no normals.

    A pixel's light is multiplied by `exp(-strength * rise)`, where `rise` is the mean of how much nearer its eight
    neighbours are, in widths of a pixel. The background neither darkens nor is darkened.
    """

    _reads = ("depth",)

    def __init__(self, strength: float = 1) -> None:
        self.strength = strength

    @property
    def strength(self) -> float:
        """0 changes nothing."""
        return self._strength

    @strength.setter
    def strength(self, value: float) -> None:
        self._strength = _checks.number("strength", value, 0, 1e30)

    def _run(self, screen: Screen) -> None:
        parameters = *screen.pixel_size, self._strength
        run_screen_pass("eye_dome", screen.arrays["color"], (screen.arrays["depth"],), parameters, screen.threads)

    def __repr__(self) -> str:
        return f"EyeDome({self._strength})"
