"""Takes the small, bright sources out of a panorama, to be drawn as lights.

A filtered map is too coarse for a sun: it smears the terminator, and it cannot stretch a highlight at a grazing angle.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.math.vector3 import Floats

_MOST_SUNS, _MOST_TRIES = 4, 8
_LEAST_SHARE = 0.04  # of all the light that is left
_CONE, _RING = 0.97, 0.94  # cosines: a sun lies within 14 degrees of its brightest texel, with dim sky to 20 degrees
_SMALLEST_RADIUS, _LARGEST_RADIUS = 0.002, 0.13
_CONTRAST = 8  # of a sun's texels over the sky around it
_RANGE = 64  # of its brightest texel over its dimmest. Any dimmer glow stays in the panorama.


class Sun(NamedTuple):
    """A uniform disc."""

    direction: tuple[float, ...]  # toward it
    color: tuple[float, ...]  # its irradiance over pi
    radius: float  # an angle


def panorama_directions(height: int, width: int) -> tuple[Floats, Floats]:
    """Each texel's direction and solid angle."""
    down, around = _circle(math.pi / height, height), _circle(2 * math.pi / width, width)
    sines = down[:, 1:]
    directions = np.dstack(np.broadcast_arrays(-sines * around[:, 1], down[:, :1], sines * around[:, 0]))
    return directions, np.broadcast_to(sines * (4 * math.pi / width / math.fsum(sines.ravel())), (height, width))


def _circle(step: float, count: int) -> Floats:
    """Cosines and sines at the middles of the steps. Rounded, so that a library's last bit cannot reach the picture."""
    return np.array([(math.cos((i + 0.5) * step), math.sin((i + 0.5) * step)) for i in range(count)]).round(9)


def _total(values: Floats) -> Floats:
    """Of the rows, in their order, which NumPy's own sum may change from one CPU to the next."""
    sums: Floats = np.cumsum(values, 0)[-1]
    return sums


def take_suns(image: NDArray[np.float32]) -> list[Sun]:
    """Each is replaced in the image by the sky around it."""
    height, width = image.shape[:2]
    brightness = image[..., 0].astype(np.float64) + image[..., 1] + image[..., 2]
    if brightness.max() <= _CONTRAST * brightness.min():
        return []
    directions, angles = panorama_directions(height, width)
    left, suns = float(_total((brightness * angles).ravel())), list[Sun]()
    for _ in range(_MOST_TRIES):
        row, column = np.unravel_index(brightness.argmax(), brightness.shape)
        peak = brightness[row, column]
        if len(suns) == _MOST_SUNS or peak * math.pi * _LARGEST_RADIUS**2 <= _LEAST_SHARE * left:
            break
        band = slice(max(row - height // 8 - 1, 0), row + height // 8 + 2)  # 22 degrees each way
        x, y, z = directions[row, column]
        nearness = directions[band, :, 0] * x + directions[band, :, 1] * y + directions[band, :, 2] * z
        cone, ring = nearness > _CONE, (nearness > _RING) & (nearness <= _CONE)
        if ring.any():
            sky = np.median(image[band][ring], 0).astype(np.float64)
            is_bright = brightness[band] > max(_CONTRAST * sky.sum(), peak / _RANGE)
            disc = cone & is_bright
            if disc.any() and not is_bright[ring].any():
                sun = _as_sun(directions[band][disc], angles[band][disc], (image[band][disc] - sky).clip(0))
                if sun.radius <= _LARGEST_RADIUS and (energy := math.pi * sum(sun.color)) > _LEAST_SHARE * left:
                    image[band][disc] = np.minimum(image[band][disc], sky)
                    suns.append(sun)
                    left -= energy
        brightness[band][cone] = 0
    return suns


def _as_sun(directions: Floats, angles: Floats, colors: Floats) -> Sun:
    """The disc with the same energy, middle and spread as these texels."""
    weights = (colors[:, 0] + colors[:, 1] + colors[:, 2]) * angles
    weights = weights / _total(weights)
    mean = _total(directions * weights[:, None])
    length = math.sqrt(math.fsum(mean * mean))
    radius = max(2 * math.sqrt(max(1 - length, 0)), _SMALLEST_RADIUS)  # the mean over a disc is 1 - radius^2 / 4 long
    color = _total(colors * angles[:, None]) * (length / math.pi)
    return Sun(tuple((mean / length).tolist()), tuple(color.tolist()), radius)
