"""The key to a `ScalarMaterial`'s colours."""

from __future__ import annotations

import math
import os

import numpy as np

from pyraster import _checks
from pyraster._color import Color
from pyraster.images import lettering
from pyraster.images.colormaps import colors_of
from pyraster.materials.scalar import ScalarMaterial
from pyraster.rendering.passes.screen import Effect, Screen
from pyraster.scene.node import Drawable

_MOST_TICKS = 7


class ColorBar(Effect):
    """A colour bar along the right side of the picture. `camera.fit(margin=)` can leave room for it.

    Args:
        source: A mesh, points or lines with a `ScalarMaterial`; or such a material that has `limits`.
        title: Stands above the bar.
        size: Of the text, in pixels. The default follows the picture's height.
        color, halo, font: As for a `Label`.
    """

    def __init__(
        self,
        source: Drawable | ScalarMaterial,
        title: str = "",
        *,
        size: float | None = None,
        color: Color = "black",
        halo: Color | None = "white",
        font: str | os.PathLike[str] | None = None,
    ) -> None:
        self._source, self._title, self._font = source, _checks.instance("title", title, str), font
        self._size = None if size is None else _checks.number("size", size, 1, 1024)
        self._ink = lettering.as_bytes("color", color)
        self._halo = None if halo is None else lettering.as_bytes("halo", halo)
        self._scale()

    def _scale(self) -> tuple[ScalarMaterial, tuple[float, float]]:
        """As the source is now."""
        material = getattr(self._source, "_material", self._source)
        if not isinstance(material, ScalarMaterial):
            raise TypeError(f"source must be a ScalarMaterial or a node that has one, got {type(material).__name__}")
        return material, material.limits_for(getattr(self._source, "_geometry", None))

    def _run(self, screen: Screen) -> None:
        frame, (material, (low, high)) = screen.arrays["color"], self._scale()
        size = self._size or min(max(frame.shape[0] // 36, 10), 1024)
        values, words = _ticks(low, high)
        title, *texts = (
            lettering.text_picture(text, size, self._ink, self._halo, self._font) for text in (self._title, *words)
        )
        gap, height, width = math.ceil(size / 3), max(frame.shape[0] * 3 // 5, 2), round(size * 1.2)
        left = frame.shape[1] - max(text.shape[1] for text in texts) - 4 * gap - width
        top = (frame.shape[0] - height) // 2

        colors = colors_of("colormap", material.colormap)
        bar = np.full((height + 2, width + 2, 4), self._ink, np.uint8)
        bar[1:-1, 1:-1, 3] = 255
        bar[-2:0:-1, 1:-1, :3] = colors[(2 * np.arange(height) + 1) * len(colors) // (2 * height), None]
        lettering.lay_on(frame, bar, left - 1, top - 1)
        for value, text in zip(values, texts, strict=True):
            row = top + round((height - 1) * (1 - (value - low) / (high - low or 1)))
            lettering.lay_on(frame, np.full((1, gap, 4), self._ink, np.uint8), left + width + 1, row)
            lettering.lay_on(frame, text, left + width + 2 * gap, row - text.shape[0] // 2)
        title_left = min(left + (width - title.shape[1]) // 2, frame.shape[1] - gap - title.shape[1])
        lettering.lay_on(frame, title, title_left, top - title.shape[0] - 2 * gap)

    def __repr__(self) -> str:
        return f"ColorBar({self._source!r}, {self._title!r})"


def _ticks(low: float, high: float) -> tuple[list[float], list[str]]:
    """Multiples of 1, 2 or 5 times a power of ten, with as many digits as tell them apart."""
    if not high - low > 1e-12 * max(abs(low), abs(high), 1e-290):
        return [low], [f"{low:.6g}"]
    power = math.floor(math.log10((high - low) / _MOST_TICKS))
    factor = next(each for each in (1, 2, 5, 10) if (high - low) / (each * 10.0**power) < _MOST_TICKS)
    step, slack = factor * 10.0**power, 1e-6  # float32 attributes end a little short of round numbers
    values = [number * step for number in range(math.ceil(low / step - slack), math.floor(high / step + slack) + 1)]
    decimals, largest = -power - (factor == 10), math.floor(math.log10(max(abs(low), abs(high))))
    if -4 <= largest < 7:
        return values, [f"{value:.{max(decimals, 0)}f}" for value in values]
    return values, [f"{value:.{max(largest + decimals, 0)}e}" for value in values]
