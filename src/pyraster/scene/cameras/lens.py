"""A distorting lens, as maps between the real image and that of a pinhole camera with the same K."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pyraster.math import affine, matrices
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras import distortion
from pyraster.scene.cameras.distortion_grid import undistorted_grid


@dataclass(frozen=True)
class Lens:
    """A SampleMap. The two that end in `positions` take (N, 2) positions, and give NaN where there is no match."""

    intrinsics: tuple[float, ...]  # K to the screen, row by row
    coefficients: tuple[float, ...]  # all 14 of OpenCV's
    scale: ClassVar[float] = 1

    def owns(self, x: Floats, y: Floats) -> bool:
        return True

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        pinhole, _, from_screen = self._homographies()
        return undistorted_grid(x[:, 0], y[:, :, 0], from_screen, self.coefficients[:12], pinhole)

    def pinhole_positions(self, xy: Floats) -> Floats:
        pinhole, _, from_screen = self._homographies()
        return distortion.mapped(xy, from_screen, self.coefficients[:12], pinhole, True)

    def real_positions(self, xy: Floats) -> Floats:
        pinhole, sensor, _ = self._homographies()
        return distortion.mapped(xy, _inverse(pinhole), self.coefficients[:12], sensor, False)

    def _homographies(self) -> tuple[Floats, Floats, Floats]:
        return _homographies(self.intrinsics, *self.coefficients[12:])


@functools.lru_cache(maxsize=16)  # a lens table asks once for each run of tiles
def _homographies(intrinsics: tuple[float, ...], tau_x: float, tau_y: float) -> tuple[Floats, Floats, Floats]:
    """From normalised coordinates to the screen, without and with the sensor's tilt; and the inverse of the second."""
    pinhole = sensor = np.reshape(intrinsics, (3, 3))
    if tau_x or tau_y:
        turn = affine.product(matrices.rotation_y(-tau_y), matrices.rotation_x(-tau_x))[:3, :3]
        along_axis = np.array([[turn[2, 2], 0, -turn[0, 2]], [0, turn[2, 2], -turn[1, 2]], [0, 0, 1]])
        sensor = affine.product(pinhole, affine.product(along_axis, turn))
    return pinhole, sensor, _inverse(sensor)


def _inverse(homography: Floats) -> Floats:
    return matrices.normal_matrix(homography).T
