"""A camera that swings round a point, slides and zooms."""

from __future__ import annotations

import math

import numpy as np

from pyraster.math.quaternion import Quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import Camera, optics_of
from pyraster.scene.cameras.projective import default_camera
from pyraster.scene.transform import Transform

TURN_A_HEIGHT = math.pi  # radians for a drag as long as the window is high
ZOOM_A_NOTCH = 0.85
MOST_NOTCHES = 80  # either way


class Orbit:
    """Moves a copy of `camera`, or a fitted one. The world axis nearest to its up stays upright."""

    def __init__(self, scene: Transform, camera: Camera | None, size: tuple[int, int]) -> None:
        self.size = size
        self._owns_range = camera is None
        if camera is None:
            self.camera: Camera = default_camera(scene, size[0] / size[1])
        else:
            self.camera = camera.copy()
            self.camera.position, self.camera.rotation = camera.world_position, camera.world_rotation
        up = self.camera.rotation.apply((0, 1, 0))
        self._up = np.eye(3)[np.abs(up).argmax()] * np.sign(up[np.abs(up).argmax()])
        bounds = scene.bounds
        offset = np.zeros(3) if bounds is None else bounds.mean(axis=0) - self.camera.position
        depth, reach = float(offset @ self._forward), 0 if bounds is None else float(np.ptp(bounds, axis=0).max())
        self._distance = max(depth, reach / 20) or 1.0
        self._notches = 0.0

    @property
    def _forward(self) -> Floats:
        return self.camera.rotation.apply((0, 0, -1))

    def turn(self, right: float, down: float) -> None:
        """By a drag, in pixels. It stops at the poles."""
        pivot = self.camera.position + self._forward * self._distance
        rate = TURN_A_HEIGHT / self.size[1]
        elevation = math.asin(np.clip(-self._forward @ self._up, -1, 1))
        rise = min(max(elevation + down * rate, -math.pi / 2), math.pi / 2) - elevation
        self.camera.orbit(pivot, Quaternion.from_axis_angle(self.camera.rotation.apply((1, 0, 0)), -rise))
        self.camera.orbit(pivot, Quaternion.from_axis_angle(self._up, -right * rate))

    def pan(self, right: float, down: float) -> None:
        """Slides the camera so that things at the pivot's depth follow the pointer."""
        matrix = optics_of(self.camera, *self.size).matrix
        w = matrix[3, 3] - matrix[3, 2] * self._distance
        ndc = 2 * w * np.array([-right / self.size[0], down / self.size[1]])
        self.camera.translate((*np.linalg.lstsq(matrix[:2, :2], ndc, rcond=None)[0], 0))

    def zoom(self, notches: float) -> None:
        before, self._notches = self._notches, min(max(self._notches + notches, -MOST_NOTCHES), MOST_NOTCHES)
        factor, optics = ZOOM_A_NOTCH ** (self._notches - before), optics_of(self.camera, *self.size)
        if optics.kind == "orthographic":
            self.camera._frame(optics.near, optics.far, factor)
            return
        self.camera.translate((0, 0, self._distance * (factor - 1)))
        self._distance *= factor
        if self._owns_range:
            self.camera._frame(self._distance / 1000, math.inf, 1)
