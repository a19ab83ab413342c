"""Effects: passes over the finished picture, which can read any pixel of the attachments that were drawn before."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from numpy.typing import NDArray


class Screen(NamedTuple):
    """What an effect works on."""

    arrays: dict[str, NDArray[Any]]  # by attachment
    pixel_size: tuple[float, float]  # a pixel at depth d is `pixel_size[0] + pixel_size[1] * d` wide in the scene
    threads: int


class Effect:
    """The base of the classes in `effects`."""

    _reads: ClassVar[tuple[str, ...]] = ()  # attachments beside the colour, which are drawn for it if need be

    def _run(self, screen: Screen) -> None:
        """Changes the colour in place, and nothing else."""
        raise TypeError("Effect is only a base class: use one of those in pyraster.effects")


def checked_effects(value: Effect | Iterable[Effect] | None) -> tuple[Effect, ...]:
    effects = tuple(value) if isinstance(value, Iterable) else () if value is None else (value,)
    for effect in effects:
        if not isinstance(effect, Effect):
            hint = f": call it, as in {effect.__name__}()" if isinstance(effect, type) else ""
            raise TypeError(f"effects must hold objects from pyraster.effects, got {reprlib.repr(effect)}{hint}")
    return effects
