"""Draws a camera with rays in any direction as the six faces of a cube around it.

The faces are never drawn as pictures. Each pixel belongs to the face that its ray leaves by, and is sampled exactly
where that ray meets the face's plane, so there is no resampling and there are no seams.
"""

from __future__ import annotations

from dataclasses import dataclass, field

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
LONGEST_FOCAL_LENGTH = 8192  # pixels; it keeps a face within the guard band, and a subpixel within float32's reach


def face_of(right: Floats, up: Floats, backward: Floats) -> NDArray[np.uint8]:
    """The face that each direction leaves by. Ties, and NaN, go to the earlier face."""
    is_vertical = np.abs(up) > np.maximum(np.abs(right), np.abs(backward))
    is_sideways = np.abs(right) > np.abs(backward)
    pair = np.where(is_vertical, np.uint8(4), is_sideways * np.uint8(2))
    return pair + (np.where(is_vertical, up, np.where(is_sideways, right, backward)) > 0)


@dataclass(frozen=True)
class CubeFace:
    """A SampleMap."""

    rays: RayModel
    face: int
    width: int
    height: int
    focal_length: float  # in pixels
    scale: float
    # Each pixel's face, by the first pixel of the rectangle that was asked for. The six share it, and so the work.
    faces: dict[tuple[float, float], NDArray[np.uint8]] = field(compare=False, repr=False)

    def owns(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        corner = x.flat[0], y.flat[0]
        if corner not in self.faces:
            self.faces[corner] = face_of(*self.rays.directions(x / self.width, y / self.height))
        return self.faces[corner] == self.face  # type: ignore[no-any-return]

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        direction = np.broadcast_arrays(*self.rays.directions(x / self.width, y / self.height))
        right, up, backward = (sum(axis) * direction[np.flatnonzero(axis)[0]] for axis in _FACES[self.face])
        scale = np.divide(-self.focal_length, backward, out=np.full(backward.shape, np.nan), where=backward < -1e-9)
        return self.width / 2 + right * scale, self.height / 2 - up * scale


def face_turns() -> list[tuple[float, ...]]:
    """The `Optics.turn` of each face."""
    return [(*right, *up, *backward) for right, up, backward in _FACES]


def views_of(optics: Optics, width: int, height: int) -> list[Optics]:
    if optics.rays is None:
        return [optics]
    # Rays and vertices are snapped in a face's pixels, so those are at most as large as the real ones.
    coarsest, finest = sorted([width / optics.rays.angles[0], height / optics.rays.angles[1]])
    focal_length = LONGEST_FOCAL_LENGTH if optics.rays.needs_exact_rays else min(finest, LONGEST_FOCAL_LENGTH)
    projection = [*optics.projection]
    projection[0], projection[5] = 2 * focal_length / width, 2 * focal_length / height
    scale = focal_length / coarsest if optics.rays.needs_exact_rays else 1
    faces: dict[tuple[float, float], NDArray[np.uint8]] = {}
    return [
        Optics(
            tuple(projection),
            "perspective",
            optics.near,
            optics.far,
            lens=CubeFace(optics.rays, face, width, height, focal_length, scale, faces),
            turn=turn,
        )
        for face, turn in enumerate(face_turns())
    ]
