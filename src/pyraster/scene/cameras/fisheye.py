"""A camera with OpenCV's fisheye lens."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras import fisheye_model
from pyraster.scene.cameras.calibrated import OpenCVCamera, _Settings
from pyraster.scene.cameras.optics import Optics, ray_optics


@dataclass(frozen=True)
class FisheyeRays:
    """A RayModel."""

    intrinsics: tuple[float, ...]  # the top two rows of K, for an image of 1 by 1 whose corner is the origin
    coefficients: tuple[float, ...]
    widest: float  # the angle to the axis past which the model folds back
    needs_exact_rays: ClassVar[bool] = False

    @property
    def angles(self) -> tuple[float, float]:
        return 1 / self.intrinsics[0], 1 / self.intrinsics[4]

    def directions(self, u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        fx, skew, cx, _, fy, cy = self.intrinsics
        y = (v - cy) / fy
        x, y = np.broadcast_arrays((u - cx - skew * y) / fx, y)
        right, up, backward = fisheye_model.directions(x.ravel(), y.ravel(), self.coefficients, self.widest)
        return right.reshape(x.shape), up.reshape(x.shape), backward.reshape(x.shape)

    def positions(self, directions: Floats) -> Floats:
        (fx, skew, cx, _, fy, cy), (k1, k2, k3, k4) = self.intrinsics, self.coefficients
        right, up, backward = directions.T
        across = np.hypot(right, up)
        angle = np.arctan2(across, -backward)
        square = angle * angle
        radius = angle * (1 + square * (k1 + square * (k2 + square * (k3 + square * k4))))
        # Straight behind, a ray lands on a whole circle.
        scale = np.where(angle < self.widest, radius / np.where(across > 0, across, 1), np.nan)
        return np.column_stack([cx + (fx * right - skew * up) * scale, cy - fy * up * scale])


class FisheyeCamera(OpenCVCamera):
    """A real camera, from its `cv2.fisheye` calibration. It may see more than 180 degrees.

    Its `depth` is the distance from the camera, like `range`. `near` and `far` are cubes around it.

    Args:
        K, width, height, R, t: As for `CalibratedCamera`. OpenCV's `alpha` is `K[0, 1] / K[0, 0]`.
        distortion: (k1, k2, k3, k4). None or an empty list is an equidistant lens.
    """

    @staticmethod
    def _coefficients(value: ArrayLike) -> tuple[float, ...] | None:
        coefficients = _checks.array("distortion", value)
        if coefficients.size and coefficients.shape not in ((4,), (4, 1), (1, 4)):
            raise ValueError(f"distortion must be (k1, k2, k3, k4), as in cv2.fisheye, got shape {coefficients.shape}")
        return tuple(coefficients.ravel().tolist()) or None

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        intrinsics, coefficients = self._unit_intrinsics(settings), settings.distortion or (0.0,) * 4
        rays = FisheyeRays(
            tuple(intrinsics[:2].ravel().tolist()), coefficients, fisheye_model.widest_angle(coefficients)
        )
        return ray_optics("fisheye", rays, settings.near, settings.far)
