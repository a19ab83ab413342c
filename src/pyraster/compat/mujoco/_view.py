"""A scene's camera, as the passes need it."""

from __future__ import annotations

import math
from typing import Any

import mujoco
import numpy as np

import pyraster as pr
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.optics import Optics


class View:
    def __init__(self, scene: Any, width: int, height: int) -> None:
        camera = mujoco.mjv_averageCamera(*scene.camera)  # of the two eyes
        self.size, self.eye = (width, height), camera.pos.astype(np.float64)
        near, far, top, bottom = camera.frustum_near, camera.frustum_far, camera.frustum_top, camera.frustum_bottom
        half_height = (top - bottom) / 2
        half_width = camera.frustum_width or half_height * width / height
        (a, b, c), (d, e, f) = camera.forward.tolist(), camera.up.tolist()
        if not (0 < near < far and half_width * half_height and math.isfinite(sum(self.eye, far + half_width + a + d))):
            raise ValueError(
                "the scene's camera has no finite view: call update_scene, with data that mj_forward has worked out"
            )
        turn = np.empty(4)
        mujoco.mju_mat2Quat(turn, np.array([b * f - c * e, d, -a, c * d - a * f, e, -b, a * e - b * d, f, -c]))
        self.camera = pr.Transform(position=self.eye, rotation=turn[[1, 2, 3, 0]])
        self.forward = np.array([a, b, c])

        x, y, span = camera.frustum_center / half_width, (top + bottom) / 2 / half_height, far - near
        if camera.orthographic:
            rows = [
                (1 / half_width, 0, 0, -x),
                (0, 1 / half_height, 0, -y),
                (0, 0, -2 / span, -(far + near) / span),
                (0, 0, 0, 1),
            ]
        else:
            rows = [
                (near / half_width, 0, x, 0),
                (0, near / half_height, y, 0),
                (0, 0, -(far + near) / span, -2 * far * near / span),
                (0, 0, -1, 0),
            ]
        kind = "orthographic" if camera.orthographic else "perspective"
        self.optics = Optics(tuple(float(each) for row in rows for each in row), kind, near, far)

    def height_over(self, plane: tuple[float, ...]) -> float:
        (x, y, z), (a, b, c, offset) = self.eye.tolist(), plane
        return float(a * x + b * y + c * z + offset)

    def pixels_a_unit(self, points: Floats, reach: Floats) -> Floats | float:
        """The most that a length within `reach` of each point is magnified."""
        scale = max(abs(self.optics.projection[0]) * self.size[0], abs(self.optics.projection[5]) * self.size[1]) / 2
        if self.optics.kind == "orthographic":
            return scale
        distances: Floats = np.abs(np.einsum("ni,i->n", points - self.eye, self.forward))
        return scale / np.maximum(distances - reach, self.optics.near)
