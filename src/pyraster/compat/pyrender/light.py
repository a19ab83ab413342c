"""Lights in glTF's units: lux for a directional light, and candela for the others."""

from __future__ import annotations

import math

from numpy.typing import ArrayLike

from pyraster.compat.pyrender._fields import Field, Named, color, number, optional, positive


class Light(Named):
    """It shines down its node's -Z. The defaults are white and 1."""

    color = Field(color(1.0, 1.0, 1.0))
    intensity = Field(lambda name, value: 1.0 if value is None else number(name, value, 0))
    shadow_texture = None  # an OpenGL buffer in pyrender

    def __init__(self, color: ArrayLike | None = None, intensity: float | None = None, name: str | None = None) -> None:
        if type(self) is Light:
            raise TypeError("Light is only a base class: use DirectionalLight, PointLight or SpotLight")
        self.name, self.color, self.intensity = name, color, intensity


class DirectionalLight(Light):
    """Parallel light."""


class PointLight(Light):
    """`range` is the distance at which the light has faded to nothing."""

    range = Field(optional(positive))

    def __init__(
        self,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        range: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range


class SpotLight(Light):
    """It fades between the two angles, in radians from its axis."""

    range = Field(optional(positive))
    innerConeAngle = Field(lambda name, value: number(name, value, 0, math.pi / 2))
    outerConeAngle = Field(lambda name, value: min(number(name, value, 0, math.pi / 2 + 1e-6), math.pi / 2))

    def __init__(
        self,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        range: float | None = None,
        innerConeAngle: float = 0.0,
        outerConeAngle: float = math.pi / 4,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range, self.outerConeAngle = range, outerConeAngle
        self.innerConeAngle = number("innerConeAngle", innerConeAngle, 0, self.outerConeAngle)
