"""Light from all around, given as a panorama."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color, _memory
from pyraster._attributes import WarnsOfMistakes
from pyraster.images.reading import read_image
from pyraster.materials import studio
from pyraster.materials.prefiltering import FILTERED_BYTES, Filtered, filtered_panorama
from pyraster.materials.texture_image import ImageLike, atlas_bytes
from pyraster.math.quaternion import Quaternion, as_quaternion


class Environment(WarnsOfMistakes):
    """Diffuse and specular light from an equirectangular image, whose centre is toward -Z and whose top is +Y.

    A uniform image of 1 lights like `ambient=1`.

    Args:
        image_or_path: Anything that `Texture` takes, such as a Radiance .hdr file. Floats are linear and integers sRGB.
        intensity: Multiplies the image.
        background: Also draws the image behind the scene.
        rotation: Turns the image about the scene, as it would a node.
        shadows: The scene blocks this light, which gives soft shadows and dark creases.
    """

    _shadows = _is_studio = False

    def __init__(
        self,
        image_or_path: ImageLike,
        intensity: float = 1,
        *,
        background: bool = False,
        rotation: Quaternion | None = None,
        shadows: bool = False,
    ) -> None:
        self.intensity, self.background, self.shadows = intensity, background, shadows
        self.rotation = Quaternion.identity() if rotation is None else rotation
        image = read_image(image_or_path)
        image = image[..., :3] if image.shape[2] > 2 else image[..., [0, 0, 0]]
        if image.dtype.kind == "u":
            image = _color.decoding_table(1 << 8 * image.itemsize)[image]
        self._image = np.ascontiguousarray(np.maximum(image, 0))
        self._prepared: Filtered | None = None
        _memory.watch_arrays(self._image)

    @classmethod
    def studio(cls, *, shadows: bool = False) -> Self:
        """The lighting of a scene that has none of its own, so that lights can be added. It turns with the camera."""
        environment = cls(studio.panorama(), shadows=shadows)
        environment._is_studio = True
        return environment

    @property
    def shadows(self) -> bool:
        """Whether the scene blocks this light."""
        return self._shadows

    @shadows.setter
    def shadows(self, value: bool) -> None:
        self._shadows = _checks.boolean("shadows", value)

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
        self._from_world = _inverse_rows(self._rotation)

    @property
    def image(self) -> NDArray[np.float32]:
        """Linear, read-only, of shape (H, W, 3)."""
        return _checks.frozen_view(self._image)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_prepared": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _memory.watch_arrays(self._image)

    def _filtered(self) -> Filtered:
        if self._prepared is None and self._is_studio:
            self._prepared = studio.studio(has_panorama=True)
        elif self._prepared is None:
            _memory.watch(self, atlas_bytes(self._image[..., 0].size, 4, True, False) + FILTERED_BYTES)
            self._prepared = filtered_panorama(self._image)
        return self._prepared


class EnvironmentLight(NamedTuple):
    """An environment as it is at one moment."""

    filtered: Filtered
    intensity: float
    rotation: Quaternion
    from_world: list[float]  # its inverse, row by row
    is_background: bool
    has_shadows: bool
    follows_camera: bool


def light_of(environment: Environment, has_shadows: bool, camera: Any) -> EnvironmentLight:
    """`camera` is a node with the camera's world pose. The first call filters the image."""
    rotation, from_world, is_studio = environment._rotation, environment._from_world, environment._is_studio
    if is_studio:
        rotation = camera.rotation * rotation
        from_world = _inverse_rows(rotation)
    filtered, intensity = environment._filtered(), environment._intensity
    return EnvironmentLight(filtered, intensity, rotation, from_world, environment._background, has_shadows, is_studio)


def _inverse_rows(rotation: Quaternion) -> list[float]:
    rows: list[float] = rotation.as_matrix()[:3, :3].T.ravel().tolist()
    return rows
