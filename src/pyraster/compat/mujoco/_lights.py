"""A scene's lights, as uniforms for _look.py and as casters of shadows."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat.mujoco._inventory import Inventory
from pyraster.math.quaternion import Quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene.lights import DIRECTIONAL, SPOT, Emission, shining_from

_DIRECTIONAL, _SPOT = int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL), int(mujoco.mjtLightType.mjLIGHT_SPOT)
_MOST_LIGHTS = 8  # that OpenGL's fixed pipeline has
_WIDEST_SHADOW = 80  # degrees from a spot's axis


class LightKind(NamedTuple):
    """What a shader is specialised for."""

    is_directional: bool
    has_shadows: bool
    has_highlight: bool


class Light(NamedTuple):
    """Each field but the first is one vec4 of the uniforms."""

    kind: LightKind
    position: Any  # and the cosine of a spot's cutoff
    direction: Any  # unit; and a spot's exponent
    attenuation: Any  # constant, linear and quadratic
    ambient: Any
    diffuse: Any
    specular: Any
    # Shadows fall only within a square around its axis. These are the square's two axes, and with the first, half its
    # side. For a spot, that is at a distance of 1.
    across: Any
    along: Any

    def mirrored(self, plane: tuple[float, ...]) -> Light:
        """In a plane whose normal is a unit vector. The square of its shadows stays."""
        a, b, c, offset = plane

        def flipped(vector: list[float], offset: float) -> list[float]:
            x, y, z, other = vector
            step = 2 * (a * x + b * y + c * z + offset)
            return [x - step * a, y - step * b, z - step * c, other]

        return self._replace(position=flipped(self.position, offset), direction=flipped(self.direction, 0))

    def shadow_source(self) -> tuple[Emission, Quaternion, list[float]]:
        """The arguments of `DrawList.append_light`."""
        x, y, z, _ = self.direction
        turn = shining_from(-x, -y, -z)
        if self.kind.is_directional:
            return Emission(DIRECTIONAL, shadows=True), turn, [0, 0, 0]
        corner = math.atan(math.sqrt(2) * self.across[3])
        reach = max(min(corner, math.acos(self.position[3])), 1e-3)
        return Emission(SPOT, shadows=True, outer_angle=reach), turn, self.position[:3]


def lights_of(model: Any, scene: Any, *, has_shadows: bool) -> list[Light]:
    lights = []
    for each in scene.lights[: min(scene.nlight, _MOST_LIGHTS)]:
        position, (x, y, z), specular = each.pos.tolist(), each.dir.tolist(), each.specular.tolist()
        length = math.hypot(x, y, z)
        is_directional, is_spot = each.type == _DIRECTIONAL, each.type == _SPOT
        if not (length > 0 and math.isfinite(length + sum(position)) and (is_directional or is_spot)):
            continue
        x, y, z = x / length, y / length, z / length
        half_side = model.stat.extent * model.vis.map.shadowclip
        if is_spot:
            half_side = math.tan(math.radians(min(each.cutoff * model.vis.map.shadowscale, _WIDEST_SHADOW)))
        a, b, c = (0, -z, y) if y * y + z * z > 0.01 else (-z, 0, x)
        a, b, c = (part / math.hypot(a, b, c) for part in (a, b, c))
        lights.append(
            Light(
                LightKind(is_directional, has_shadows and bool(each.castshadow), any(specular)),
                [*position, math.cos(math.radians(each.cutoff))],
                [x, y, z, each.exponent],
                [*each.attenuation.tolist(), 0],
                [*each.ambient.tolist(), 0],
                [*each.diffuse.tolist(), 0],
                [*specular, 0],
                [a, b, c, half_side],
                [y * c - z * b, z * a - x * c, x * b - y * a, 0],
            )
        )
    return lights


def ahead_of_lights(
    inventory: Inventory, turns: Floats, positions: Floats, lights: list[Light]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which pieces are partly ahead of some light, and which wholly.

    A directional light has a position too, and a ceiling that is behind it blocks nothing.
    """
    is_partly = is_wholly = inventory.is_unbounded | (not all(light.kind.is_directional for light in lights))
    for light in lights:
        if light.kind.is_directional:
            direction = np.array(light.direction[:3])
            reach = np.einsum("nj,nj->n", np.abs(np.einsum("i,nij->nj", direction, turns)), inventory.half_sizes)
            distance = np.einsum("i,ni->n", direction, positions - light.position[:3])
            is_partly, is_wholly = is_partly | (distance > -reach), is_wholly | (distance > reach)
    return is_partly, is_wholly
