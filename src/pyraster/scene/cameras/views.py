"""Draws a camera with rays in any direction as the six faces of a cube around it.

The faces are never drawn as pictures. Each pixel belongs to the face that its ray leaves by, and is sampled exactly
where that ray meets the face's plane, so there is no resampling and there are no seams.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.optics import Optics, RayModel

# Each face's right, up and backward directions in the camera's axes. It looks against the last.
_FACES = (
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
)


@dataclass(frozen=True)
class CubeFace:
    """A SampleMap."""

    rays: RayModel
    face: int
    width: int
    height: int
    focal_length: float  # in pixels

    def owns(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        """Ties, and pixels with no ray, go to the earlier face."""
        dx, dy, dz = self.rays.directions(x / self.width, y / self.height)
        is_vertical = np.abs(dy) > np.maximum(np.abs(dx), np.abs(dz))
        if self.face >= 4:
            return is_vertical & ((dy > 0) == (self.face == 5))  # type: ignore[no-any-return]
        is_sideways = np.abs(dx) > np.abs(dz)
        is_positive = (dx if self.face >= 2 else dz) > 0
        return ~is_vertical & (is_sideways == (self.face >= 2)) & (is_positive == self.face % 2)  # type: ignore[no-any-return]

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        direction = np.broadcast_arrays(*self.rays.directions(x / self.width, y / self.height))
        right, up, backward = (sum(axis) * direction[np.flatnonzero(axis)[0]] for axis in _FACES[self.face])
        scale = np.divide(-self.focal_length, backward, out=np.full(backward.shape, np.nan), where=backward < -1e-9)
        return self.width / 2 + right * scale, self.height / 2 - up * scale


def views_of(optics: Optics, width: int, height: int) -> list[Optics]:
    if optics.rays is None:
        return [optics]
    # A face's pixels are at most as large as the real ones, since vertices are snapped in them.
    focal_length = max(width / optics.rays.angles[0], height / optics.rays.angles[1])
    projection = [*optics.projection]
    projection[0], projection[5] = 2 * focal_length / width, 2 * focal_length / height
    return [
        Optics(
            tuple(projection),
            "perspective",
            optics.near,
            optics.far,
            lens=CubeFace(optics.rays, face, width, height, focal_length),
            turn=(*right, *up, *backward),
        )
        for face, (right, up, backward) in enumerate(_FACES)
    ]
