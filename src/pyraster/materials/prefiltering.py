"""Prepares a panorama for lighting: its suns, its reflections at each roughness, and its irradiance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.vertex_data import unit
from pyraster.materials.environment_map import REFLECTION_LEVELS, EnvironmentMap, blur, sample_panorama
from pyraster.materials.suns import Sun, take_suns
from pyraster.materials.texture_image import RGBA, channel_of
from pyraster.shading.texels import Atlas

_REFLECTION_SIZE = 256  # texels across the sharpest level of the reflection map
FILTERED_BYTES = 28 * _REFLECTION_SIZE**2  # four float32 channels, and the smaller levels and maps


class Filtered(NamedTuple):
    map: EnvironmentMap
    suns: Sequence[Sun]  # they are not in the map, nor in `texels`
    texels: NDArray[np.float32]  # of a coarse copy, as seven rows: x, y, z, solid angle, red, green and blue
    derived: dict[str, Any]  # what others work out from it once


def filtered_panorama(image: NDArray[np.float32]) -> Filtered:
    """It is averaged down first, so that no small, bright source is missed."""
    small = _shrunk(image, min(image.shape[1], 2 * _REFLECTION_SIZE), min(image.shape[0], _REFLECTION_SIZE))
    suns = take_suns(small)
    return filtered(_fold(small, _REFLECTION_SIZE), suns, float_atlas(image))


def float_atlas(image: NDArray[np.float32], repeats: bool = True, levels: int = 1) -> Atlas:
    return Atlas([(channel_of(image, channel), None) for channel in RGBA], (repeats, False), levels, True)


def octahedral_directions(size: int, *, at_corners: bool = False) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each texel's unit direction and solid angle, or those at the texels' corners."""
    x, z = np.meshgrid(*[(np.arange(size + at_corners) * 2 + (not at_corners)) / size - 1] * 2)
    y = 1 - np.abs(x) - np.abs(z)
    fold = np.maximum(-y, 0)
    points = np.stack([x - np.copysign(fold, x), y, z - np.copysign(fold, z)], -1)
    squared = np.square(points).sum(-1)
    return unit(points).astype(np.float32), (4 / size**2 / (squared * np.sqrt(squared))).astype(np.float32)


def _halved(image: NDArray[np.float32]) -> NDArray[np.float32]:
    return (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) * np.float32(0.25)


def _row_sines(height: int) -> NDArray[np.float32]:
    """Each row's circumference as a share of the equator's. Bhaskara's sine is within 2%, and the same on any CPU."""
    t = (np.arange(height) + 0.5) / height
    return np.asarray(16 * t * (1 - t) / (5 - 4 * t * (1 - t)), np.float32)


def _fewer_rows(image: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """The means of `count` equal bands. A row on a border is shared, so that the total stays the same."""
    ratio, out = len(image) / count, np.zeros((count, *image.shape[1:]), np.float32)
    for index, row in enumerate(image):
        band = index * count // len(image)
        share = min((band + 1) * ratio - index, 1)
        out[band] += row * np.float32(share / ratio)
        if share < 1 and band + 1 < count:
            out[band + 1] += row * np.float32((1 - share) / ratio)
    return out


def _shrunk(image: NDArray[np.float32], width: int, height: int) -> NDArray[np.float32]:
    """A smaller panorama, in which each of the old texels counts by its solid angle."""
    weights = _row_sines(len(image))[:, None, None]
    rows = _fewer_rows(image * weights, height) / _fewer_rows(weights, height)
    columns = _fewer_rows(rows.swapaxes(0, 1), width)
    return columns.swapaxes(0, 1).copy()


def _fold(image: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """A panorama of at most `size` rows as an octahedral map. It is changed on the way."""
    # Toward the poles, texels grow too narrow for the samples to find, so each is spread along its row.
    width = image.shape[1]
    for row, sine in zip(image, _row_sines(len(image)).tolist(), strict=True):
        if reach := min(int(width / (4 * size * sine)), (width - 1) // 2):
            sums = np.cumsum(np.concatenate([row[-reach - 1 :], row, row[:reach]]), 0, np.float64)
            row[:] = (sums[2 * reach + 1 :] - sums[:width]) / (2 * reach + 1)
    directions, _ = octahedral_directions(2 * size)
    return _halved(sample_panorama(float_atlas(image), directions).reshape(2 * size, 2 * size, 3))


def _bordered(level: NDArray[np.float32]) -> NDArray[np.float32]:
    """Adds a border. An octahedral map continues past each edge with that same edge, reversed."""
    out = np.ones((len(level) + 2, len(level) + 2, 4), np.float32)
    out[1:-1, 1:-1, :3] = level[..., :3]
    out[0], out[-1] = out[1, ::-1], out[-2, ::-1]
    out[:, 0], out[:, -1] = out[::-1, 1], out[::-1, -2]
    return out


def filtered(octahedral: NDArray[np.float32], suns: Sequence[Sun], panorama: Atlas | None = None) -> Filtered:
    """Blurs a square octahedral map for each roughness. At a roughness of 1 the lobe is the cosine of diffuse light."""
    size = len(octahedral)
    levels = [octahedral, _halved(octahedral)]  # two texels are as wide as the second level's lobe
    colors = _halved(levels[1]).reshape(-1, 3)
    directions, angles = octahedral_directions(size // 4)
    texels = np.ascontiguousarray(np.column_stack([directions.reshape(-1, 3), angles.ravel(), colors]).T)
    for level in range(2, REFLECTION_LEVELS):
        targets, _ = octahedral_directions(size >> level)
        roughness = 1 - math.sqrt(1 - level / (REFLECTION_LEVELS - 1))
        levels.append(blur(texels, targets.reshape(-1, 3), roughness).reshape(size >> level, -1, 4))
    reflections = float_atlas(octahedral, False, REFLECTION_LEVELS)
    for level, image in enumerate(levels):
        reflections.replace_level(level, _bordered(image))
    corners, _ = octahedral_directions(size // 4, at_corners=True)
    irradiance = blur(texels, corners.reshape(-1, 3), 1).reshape(len(corners), len(corners), 4)
    return Filtered(EnvironmentMap(reflections, panorama or reflections, irradiance), suns, texels, {})
