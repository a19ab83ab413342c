"""A distorting lens, as maps between the real image and that of a pinhole camera with the same K."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyraster.math import affine, matrices
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras import distortion


@dataclass(frozen=True)
class Lens:
    """A SampleMap. The two that end in `positions` take (N, 2) positions, and give NaN where there is no match."""

    intrinsics: tuple[float, ...]  # K to the screen, row by row
    coefficients: tuple[float, ...]  # all 14 of OpenCV's

    def owns(self, x: Floats, y: Floats) -> bool:
        return True

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        points = np.stack(np.broadcast_arrays(x, y), -1)
        mapped = self.pinhole_positions(points.reshape(-1, 2)).reshape(points.shape)
        return mapped[..., 0], mapped[..., 1]

    def pinhole_positions(self, xy: Floats) -> Floats:
        pinhole, sensor = self._homographies()
        return distortion.mapped(xy, _inverse(sensor), self.coefficients[:12], pinhole, True)

    def real_positions(self, xy: Floats) -> Floats:
        pinhole, sensor = self._homographies()
        return distortion.mapped(xy, _inverse(pinhole), self.coefficients[:12], sensor, False)

    def _homographies(self) -> tuple[Floats, Floats]:
        """From normalised coordinates to the screen, without and with the sensor's tilt."""
        pinhole, (tau_x, tau_y) = np.reshape(self.intrinsics, (3, 3)), self.coefficients[12:]
        turn = affine.product(matrices.rotation_y(-tau_y), matrices.rotation_x(-tau_x))[:3, :3]
        along_axis = np.array([[turn[2, 2], 0, -turn[0, 2]], [0, turn[2, 2], -turn[1, 2]], [0, 0, 1]])
        return pinhole, affine.product(pinhole, affine.product(along_axis, turn))


def _inverse(homography: Floats) -> Floats:
    return matrices.normal_matrix(homography).T
