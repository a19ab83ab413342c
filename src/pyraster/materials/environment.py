"""Light from all around, given as a panorama."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color, _memory
from pyraster._attributes import WarnsOfMistakes
from pyraster.geometry.vertex_data import unit
from pyraster.images.reading import read_image
from pyraster.materials.environment_map import REFLECTION_LEVELS, EnvironmentMap, blur, sample_panorama
from pyraster.materials.texture_image import RGBA, ImageLike, atlas_bytes, channel_of
from pyraster.math.quaternion import Quaternion, as_quaternion
from pyraster.shading.texels import Atlas

_REFLECTION_SIZE = 256  # texels across the sharpest level of the reflection map
_REFLECTION_BYTES = 24 * _REFLECTION_SIZE**2  # four float32 channels, and half as much again for the other levels


class Environment(WarnsOfMistakes):
    """Diffuse and specular light from an equirectangular image, whose centre is toward -Z and whose top is +Y.

    A uniform image of 1 lights like `ambient=1`.

    Args:
        image_or_path: Anything that `Texture` takes, such as a Radiance .hdr file. Floats are linear and integers sRGB.
        intensity: Multiplies the image.
        background: Also draws the image behind the scene.
        rotation: Turns the image about the scene, as it would a node.
    """

    def __init__(
        self,
        image_or_path: ImageLike,
        intensity: float = 1,
        *,
        background: bool = False,
        rotation: Quaternion | None = None,
    ) -> None:
        self.intensity, self.background = intensity, background
        self.rotation = Quaternion.identity() if rotation is None else rotation
        image = read_image(image_or_path)
        image = image[..., :3] if image.shape[2] > 2 else image[..., [0, 0, 0]]
        if image.dtype.kind == "u":
            image = _color.decoding_table(1 << 8 * image.itemsize)[image]
        self._image = np.ascontiguousarray(np.maximum(image, 0))
        self._prepared: EnvironmentMap | None = None
        _memory.watch_arrays(self._image)

    @property
    def intensity(self) -> float:
        return self._intensity

    @intensity.setter
    def intensity(self, value: float) -> None:
        self._intensity = _checks.number("intensity", value, 0, 1e30)

    @property
    def background(self) -> bool:
        return self._background

    @background.setter
    def background(self, value: bool) -> None:
        self._background = _checks.boolean("background", value)

    @property
    def rotation(self) -> Quaternion:
        return self._rotation

    @rotation.setter
    def rotation(self, value: Quaternion) -> None:
        self._rotation = as_quaternion("rotation", value)
        self._from_world = self._rotation.as_matrix()[:3, :3].T.ravel().tolist()

    @property
    def image(self) -> NDArray[np.float32]:
        """Linear, read-only, of shape (H, W, 3)."""
        return _checks.frozen_view(self._image)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_prepared": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _memory.watch_arrays(self._image)

    def _environment_map(self) -> EnvironmentMap:
        if self._prepared is None:
            _memory.watch(self, atlas_bytes(self._image[..., 0].size, 4, True, False) + _REFLECTION_BYTES)
            panorama = _atlas(self._image)
            self._prepared = prefiltered(_fold(self._image, _REFLECTION_SIZE), panorama)
        return self._prepared


class EnvironmentLight(NamedTuple):
    """An environment as it is at one moment."""

    map: EnvironmentMap
    intensity: float
    from_world: list[float]  # a rotation, row by row
    is_background: bool


def light_of(environment: Environment) -> EnvironmentLight:
    """The first call filters the image."""
    return EnvironmentLight(
        environment._environment_map(), environment._intensity, environment._from_world, environment._background
    )


def _atlas(image: NDArray[np.float32], repeats: bool = True, levels: int = 1) -> Atlas:
    return Atlas([(channel_of(image, channel), None) for channel in RGBA], (repeats, False), levels, True)


def octahedral_directions(size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each texel's unit direction and solid angle."""
    x, z = np.meshgrid(*[(np.arange(size) * 2 + 1) / size - 1] * 2)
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
    """The panorama as an octahedral map. It is averaged down first, so that no small, bright source is missed."""
    image = _shrunk(image, min(image.shape[1], 2 * size), min(image.shape[0], size))
    # Toward the poles, texels grow too narrow for the samples to find, so each is spread along its row.
    width = image.shape[1]
    for row, sine in zip(image, _row_sines(len(image)).tolist(), strict=True):
        if reach := min(int(width / (4 * size * sine)), (width - 1) // 2):
            sums = np.cumsum(np.concatenate([row[-reach - 1 :], row, row[:reach]]), 0, np.float64)
            row[:] = (sums[2 * reach + 1 :] - sums[:width]) / (2 * reach + 1)
    directions, _ = octahedral_directions(2 * size)
    return _halved(sample_panorama(_atlas(image), directions).reshape(2 * size, 2 * size, 3))


def _bordered(level: NDArray[np.float32]) -> NDArray[np.float32]:
    """Adds a border. An octahedral map continues past each edge with that same edge, reversed."""
    out = np.ones((len(level) + 2, len(level) + 2, 4), np.float32)
    out[1:-1, 1:-1, :3] = level[..., :3]
    out[0], out[-1] = out[1, ::-1], out[-2, ::-1]
    out[:, 0], out[:, -1] = out[::-1, 1], out[::-1, -2]
    return out


def prefiltered(octahedral: NDArray[np.float32], panorama: Atlas | None = None) -> EnvironmentMap:
    """Blurs a square octahedral map for each roughness, and projects it on spherical harmonics for diffuse light."""
    size = len(octahedral)
    levels = [octahedral, _halved(octahedral)]  # two texels are as wide as the second level's lobe
    colors = _halved(levels[1]).reshape(-1, 3)
    directions, angles = octahedral_directions(size // 4)
    source = np.ascontiguousarray(np.column_stack([directions.reshape(-1, 3), angles.ravel(), colors]).T)
    for level in range(2, REFLECTION_LEVELS):
        targets, _ = octahedral_directions(size >> level)
        roughness = 1 - math.sqrt(1 - level / (REFLECTION_LEVELS - 1))
        levels.append(blur(source, targets.reshape(-1, 3), roughness).reshape(size >> level, -1, 4))
    reflections = _atlas(octahedral, False, REFLECTION_LEVELS)
    for level, image in enumerate(levels):
        reflections.replace_level(level, _bordered(image))
    return EnvironmentMap(reflections, panorama or reflections, _irradiance(source.astype(np.float64)))


def _irradiance(source: NDArray[np.float64]) -> NDArray[np.float32]:
    """The factors of PrEnvironment: each harmonic's mean, times its norm and its band's share of a cosine lobe."""
    x, y, z, angles = source[:4]
    harmonics = [1 + 0 * x, x, y, z, x * y, y * z, x * z, 3 * y * y - 1, x * x - z * z]
    gains = [1, 2, 2, 2, 15 / 4, 15 / 4, 15 / 4, 5 / 16, 15 / 16]
    weights = angles / math.fsum(angles.tolist())
    harmonics[7] -= math.fsum((harmonics[7] * weights).tolist())  # as on a true sphere, its mean must be 0
    factors = np.array(
        [np.cumsum(h * weights * source[4:], 1)[:, -1] * g for h, g in zip(harmonics, gains, strict=True)]
    )
    factors[0] -= factors[7]
    factors[7] *= 3
    return factors.astype(np.float32)
