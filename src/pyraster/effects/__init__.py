"""Passes over the finished picture, for `render(effects=[...])`. They change `color`, and no other output."""

from pyraster.effects.color_bar import ColorBar
from pyraster.effects.eye_dome import EyeDome
from pyraster.effects.outline import Outline
from pyraster.rendering.passes.screen import Effect

__all__ = ["ColorBar", "Effect", "EyeDome", "Outline"]


def __dir__() -> list[str]:
    return __all__
