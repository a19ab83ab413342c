"""The lighting of a scene that has none of its own: a soft-box studio that turns with the camera."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.vertex_data import unit
from pyraster.materials.prefiltering import Filtered, filtered, float_atlas, octahedral_directions
from pyraster.materials.suns import Sun, panorama_directions

# In view space. The key light gives shape, and a highlight that stays sharp at any size.
KEY_DIRECTION = (-0.6, 0.64, 0.48)
KEY_COLOR = (0.26, 0.252, 0.24)
_KEY_SOFTNESS = 0.15  # of its shadow alone

_BOXES = (  # direction, half-width and half-height as tangents, colour
    (KEY_DIRECTION, 0.42, 0.34, (2.3, 2.24, 2.14)),
    ((0.95, 0.1, 0.2), 0.1, 0.55, (1.7, 1.8, 1.95)),
    ((0.3, 0.6, -0.74), 0.6, 0.2, (2.2, 2.2, 2.3)),
    ((-0.95, -0.2, -0.1), 0.16, 0.6, (2.0, 2.0, 2.0)),
    ((0.15, 0.2, 1.0), 0.3, 0.16, (1.1, 1.1, 1.1)),
)


@functools.cache
def studio(has_panorama: bool = False) -> Filtered:
    """Only a studio with a panorama may be drawn as the background."""
    key, behind = Sun(KEY_DIRECTION, KEY_COLOR, _KEY_SOFTNESS), float_atlas(panorama()) if has_panorama else None
    return filtered(_radiance(octahedral_directions(128)[0]), [key], behind)


@functools.cache
def panorama() -> NDArray[np.float32]:
    return _radiance(panorama_directions(128, 256)[0])


def _radiance(directions: NDArray[Any]) -> NDArray[np.float32]:
    x, y, z = directions.astype(np.float64).transpose(2, 0, 1)  # NumPy 1 and 2 promote float32 differently
    height = 0.9 * y + 0.42 * z  # above the floor, for a camera that looks down a little
    skirting = np.clip(1 - 5 * np.abs(height - 0.1), 0, 1)  # a dark band, which gives a mirror a horizon
    walls = 0.25 - 0.08 * x + 0.1 * (height + (height < 0)) - 0.13 * skirting
    image = walls[..., None] * (1, 1, 1.03)
    for toward, half_width, half_height, color in _BOXES:
        forward = unit(np.array(toward))
        right = unit(np.cross((0, 1, 0), forward))
        depth, across, up = (x * a + y * b + z * c for a, b, c in (forward, right, np.cross(forward, right)))
        inside = np.minimum(half_width * depth - np.abs(across), half_height * depth - np.abs(up))
        image = image + np.clip(inside * 9 + 0.5, 0, 1)[..., None] * color
    return np.asarray(image, np.float32)
