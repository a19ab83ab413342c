"""Directional, point and spot lights. An intensity of 1 brings a white, matt surface that faces the light to 1."""

from __future__ import annotations

import math
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks, _color
from pyraster._color import Color
from pyraster.math import vector3
from pyraster.math.quaternion import Quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene.node import LightNode
from pyraster.scene.transform import NodeOptions, Transform

DIRECTIONAL, POINT, SPOT = range(3)  # as in PrLightKind


class Emission(NamedTuple):
    """A light's settings. It is replaced as a whole, so a render in another thread sees all of a change or none."""

    kind: int
    color: tuple[float, float, float] = (1, 1, 1)
    intensity: float = 1
    shadows: bool = False
    range: float = math.inf
    inner_angle: float = 0
    outer_angle: float = math.pi / 2
    softness: float = 0.0
    is_ambient: bool = False  # it is an environment's sun, so occlusion maps dim it
    has_sharp_highlight: bool = False  # only its shadow is soft
    follows_scale: bool = False  # it shines along its world matrix's -Z, as in glTF, so a mirror turns it


class Light(Transform, LightNode):
    """The base of all lights. A light shines down its local -Z, and no scale affects it.

    `softness` gives it a size: a sun's angular radius in radians, or a lamp's radius. That softens its shadows and
    widens its highlights.
    """

    _forward = (0.0, 0.0, -1.0)
    _kind: ClassVar[int]

    def __init__(
        self,
        color: Color = "white",
        intensity: float = 1,
        *,
        shadows: bool = False,
        softness: float = 0,
        **options: Unpack[NodeOptions],
    ) -> None:
        if type(self) is Light:
            raise TypeError("Light is only a base class: use DirectionalLight, PointLight or SpotLight")
        super().__init__(**options)
        self._settings = Emission(self._kind)
        self.color, self.intensity, self.shadows, self.softness = color, intensity, shadows, softness

    def _change(self, **settings: Any) -> None:
        self._emission = self._settings = self._settings._replace(**settings)

    def _restore(self, values: list[Any], attributes: dict[str, Any]) -> None:
        super()._restore(values, attributes)
        self._change()

    @property
    def color(self) -> tuple[float, float, float]:
        """Linear RGB."""
        return self._settings.color

    @color.setter
    def color(self, value: Color) -> None:
        self._change(color=_color.rgb("color", value))

    @property
    def intensity(self) -> float:
        """Multiplies `color`. At 1, a white matt surface that faces the light comes out as 1."""
        return self._settings.intensity

    @intensity.setter
    def intensity(self, value: float) -> None:
        self._change(intensity=_checks.number("intensity", value, 0, 1e30))

    @property
    def shadows(self) -> bool:
        """Whether surfaces block this light."""
        return self._settings.shadows

    @shadows.setter
    def shadows(self, value: bool) -> None:
        self._change(shadows=_checks.boolean("shadows", value))

    @property
    def softness(self) -> float:
        """A sun's angular radius, from 0 to 1.5 radians; or a lamp's radius."""
        return self._settings.softness

    @softness.setter
    def softness(self, value: float) -> None:
        self._change(softness=_checks.number("softness", value, 0, 1.5 if self._kind == DIRECTIONAL else 1e30))


class _Aimed(Light):
    @property
    def direction(self) -> Floats:
        """The way the light travels, as a unit vector in the parent's space. Setting it turns the node."""
        return _checks.read_only(np.array(self.rotation.apply(self._forward)))

    @direction.setter
    def direction(self, value: ArrayLike) -> None:
        self.rotation = Transform().look_at(vector3.direction("direction", value), forward=self._forward).rotation

    def _aim(self, direction: ArrayLike | None, options: NodeOptions) -> None:
        if direction is not None:
            if options.get("rotation") is not None:
                raise ValueError("direction must be None with a rotation, because each turns the light")
            self.direction = direction


class _Local(Light):
    @property
    def range(self) -> float | None:
        """The distance at which the light has faded to nothing, as in glTF; None for no limit."""
        return None if self._settings.range == math.inf else self._settings.range

    @range.setter
    def range(self, value: float | None) -> None:
        self._change(range=math.inf if value is None else _checks.positive("range", value))


class DirectionalLight(_Aimed):
    """Parallel light, such as the sun's. `direction` is the way it travels; the default is -Z."""

    _kind = DIRECTIONAL

    def __init__(
        self,
        color: Color = "white",
        intensity: float = 1,
        *,
        direction: ArrayLike | None = None,
        shadows: bool = False,
        softness: float = 0,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(color, intensity, shadows=shadows, softness=softness, **options)
        self._aim(direction, options)


class PointLight(_Local):
    """Light from the node's position, which has `intensity` at a distance of 1 and falls off with its square."""

    _kind = POINT

    def __init__(
        self,
        color: Color = "white",
        intensity: float = 1,
        *,
        range: float | None = None,
        shadows: bool = False,
        softness: float = 0,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(color, intensity, shadows=shadows, softness=softness, **options)
        self.range = range


class SpotLight(_Aimed, _Local):
    """A point light in a cone. It fades from `inner_angle` to `outer_angle`, in radians from its axis, as in glTF."""

    _kind = SPOT

    def __init__(
        self,
        color: Color = "white",
        intensity: float = 1,
        *,
        direction: ArrayLike | None = None,
        inner_angle: float = 0,
        outer_angle: float = math.pi / 4,
        range: float | None = None,
        shadows: bool = False,
        softness: float = 0,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(color, intensity, shadows=shadows, softness=softness, **options)
        self._aim(direction, options)
        self.range, self.outer_angle, self.inner_angle = range, outer_angle, inner_angle

    @property
    def inner_angle(self) -> float:
        """From 0 to `outer_angle`."""
        return self._settings.inner_angle

    @inner_angle.setter
    def inner_angle(self, value: float) -> None:
        self._change(inner_angle=_checks.number("inner_angle", value, 0, self.outer_angle))

    @property
    def outer_angle(self) -> float:
        """From `inner_angle` to pi / 2."""
        return self._settings.outer_angle

    @outer_angle.setter
    def outer_angle(self, value: float) -> None:
        angle = _checks.positive("outer_angle", value)
        self._change(outer_angle=_checks.number("outer_angle", angle, self.inner_angle, math.pi / 2))


def shining_from(x: float, y: float, z: float) -> Quaternion:
    """The rotation of a light that lies in this unit direction from what it lights. It takes +Z to the direction."""
    return Quaternion(-y, x, 0, 1 + z) if z > -1 + 1e-12 else Quaternion(1, 0, 0, 0)
