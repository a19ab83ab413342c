"""An environment as a few patches of the sky, each of which casts a shadow of its own."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.vertex_data import unit
from pyraster.materials.environment_map import blur
from pyraster.materials.prefiltering import octahedral_directions
from pyraster.math.vector3 import Floats

if TYPE_CHECKING:
    from pyraster.materials.environment import EnvironmentLight

_COUNT = 128
_RELAXATIONS = 4
_PATCH_ROUGHNESS = 0.4  # its lobe is as wide as one of _COUNT equal patches


class Patches(NamedTuple):
    directions: Floats
    solid_angles: Floats
    energies: Floats  # radiance times solid angle, in any unit


def cosines(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Between all pairs of rows. Spelt out, because BLAS rounds differently from one CPU to the next."""
    products: Floats = first[:, :1] * second[:, 0] + first[:, 1:2] * second[:, 1] + first[:, 2:] * second[:, 2]
    return products


def patches_of(light: EnvironmentLight) -> Patches:
    """In the world. Those of an environment that turns with the camera stay put, so that their maps can be kept."""
    turn = np.reshape(light.from_world, (3, 3))
    if light.follows_camera:
        directions, angles, _ = _even_patches()
        return Patches(directions, angles, _blurred(light, directions, _PATCH_ROUGHNESS) * angles[:, None])
    if "patches" not in light.filtered.derived:
        light.filtered.derived["patches"] = _divide(light.filtered.texels.T.astype(np.float64))
    patches: Patches = light.filtered.derived["patches"]
    return patches._replace(directions=cosines(patches.directions, turn.T))


def irradiance(light: EnvironmentLight, normals: Floats) -> Floats:
    """Over pi, on open surfaces with these normals in the world. The suns are included."""
    total = _blurred(light, normals, 1)
    for sun in light.filtered.suns:
        toward = light.rotation.apply(sun.direction)
        total += cosines(normals, np.reshape(toward, (1, 3))).clip(0) * sun.color
    return total * light.intensity


def _blurred(light: EnvironmentLight, directions: Floats, roughness: float) -> Floats:
    own = cosines(directions, np.reshape(light.from_world, (3, 3))).astype(np.float32)
    return blur(light.filtered.texels, own, roughness)[:, :3].astype(np.float64)


@functools.cache
def _even_patches() -> Patches:
    directions, angles = octahedral_directions(48)
    return _divide(np.column_stack([directions.reshape(-1, 3), angles.ravel(), np.ones((angles.size, 3))]))


def _divide(texels: Floats) -> Patches:
    """Half of the patches go by brightness, so that a bright source has a smooth penumbra, and half by area.

    Each starts as far as it can from those before, and then moves to the middle of its texels (Lloyd's algorithm).
    """
    directions, angles, colors = texels[:, :3], texels[:, 3], texels[:, 4:]
    brightness = colors.sum(1)
    density = 1 + brightness / max(np.cumsum(brightness * angles)[-1] / (4 * np.pi), 1e-300)
    gaps, chosen = np.full(len(texels), 2.0), []
    for _ in range(_COUNT):
        chosen.append(int((gaps * density).argmax()))
        gaps = np.minimum(gaps, 1 - cosines(directions, directions[chosen[-1:]])[:, 0])
    centres = directions[chosen]

    def sums(weights: Floats) -> Floats:
        return np.column_stack([np.bincount(owners, column * angles, _COUNT) for column in weights.T])

    for _ in range(_RELAXATIONS):
        owners = cosines(directions.astype(np.float32), centres.astype(np.float32)).argmax(1)
        centres = unit(sums(directions * density[:, None]) + 1e-9 * centres)
    return Patches(centres, sums(np.ones((len(texels), 1)))[:, 0] + 1e-9, sums(colors))
