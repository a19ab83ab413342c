"""A camera that sees the whole sphere."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Unpack

import numpy as np

from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.optics import Optics, ray_optics
from pyraster.scene.cameras.projective import RangedCamera
from pyraster.scene.transform import NodeOptions


class _Settings(NamedTuple):
    near: float
    far: float


@dataclass(frozen=True)
class LongitudeAndLatitude:
    """A RayModel."""

    angles: tuple[float, float] = (2 * math.pi, math.pi)
    needs_exact_rays: ClassVar[bool] = False

    def directions(self, u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        radius = _sin_pi(v)
        return radius * _sin_pi(2 * u - 1), _sin_pi(0.5 - v), radius * _sin_pi(0.5 - 2 * u)

    def positions(self, directions: Floats) -> Floats:
        x, y, z = directions.T
        return np.column_stack([np.arctan2(x, -z) / (2 * math.pi) + 0.5, np.arctan2(np.hypot(x, z), y) / math.pi])


def _sin_pi(x: Floats) -> Floats:
    """sin(pi x) by Taylor's series. NumPy's sine differs in its last bit from one processor to another."""
    whole = np.rint(x)
    angle, series = (x - whole) * math.pi, np.ones_like(x)
    for power in range(23, 1, -2):
        series = 1 - series * angle * angle / (power * (power - 1))
    sine: Floats = series * angle * (1 - 2 * (whole % 2))
    return sine


class EquirectangularCamera(RangedCamera):
    """The whole sphere, laid out as `Environment` reads it: -Z at the centre, +X to its right and +Y on top.

    Its `depth` is the distance from the camera, like `range`. The image is 1024x512 unless another size is asked for.
    `near` and `far` are measured along whichever of the camera's axes is closest to a ray, so each is a cube.
    """

    _size = (1024, 512)

    def __init__(self, *, near: float = 0.001, far: float = math.inf, **options: Unpack[NodeOptions]) -> None:
        super().__init__(**options)
        self._configure(_Settings(near, far))

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        return ray_optics("equirectangular", LongitudeAndLatitude(), *settings)
