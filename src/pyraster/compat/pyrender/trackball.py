"""A camera pose that follows the mouse. The speeds are those that pyrender 0.1.45 is measured to have."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.compat.pyrender._fields import Array, number, positive
from pyraster.math import matrices

# The lengths of drags, as multiples of the window's shorter side.
_DRAG_PER_RADIAN = 0.3
_DRAG_PER_SCENE = 1.5  # pans by the scene's diagonal
_ZOOM_PER_CLICK = 0.9  # multiplies the distance to the target


class Trackball:
    """Moves a camera-to-world `pose` round `target`. `size` is the window's, and `scale` the scene's diagonal."""

    STATE_ROTATE, STATE_PAN, STATE_ROLL, STATE_ZOOM = range(4)

    def __init__(self, pose: ArrayLike, size: ArrayLike, scale: float, target: ArrayLike = (0.0, 0.0, 0.0)) -> None:
        self.resize(size)
        self._scale, self._state = number("scale", scale), self.STATE_ROTATE
        self._pose = self._pose_at_press = _checks.array("pose", pose, (4, 4))
        self._target = self._target_at_press = _checks.array("target", target, (3,))
        self._press = np.zeros(2)

    @property
    def pose(self) -> Array:
        return self._pose

    def set_state(self, state: int) -> None:
        """Chooses what a drag does: one of the `STATE_` constants."""
        self._state = state

    def resize(self, size: ArrayLike) -> None:
        self._size = np.array([positive("size", side) for side in _checks.array("size", size, (2,))])

    def down(self, point: ArrayLike) -> None:
        """Starts a drag at a pixel, whose y grows upward."""
        self._press = _checks.array("point", point, (2,))
        self._pose_at_press, self._target_at_press = self._pose, self._target

    def drag(self, point: ArrayLike) -> None:
        """Sets the pose for the whole way from the point of `down` to this one."""
        here, start, target = _checks.array("point", point, (2,)), self._pose_at_press, self._target_at_press
        right, up, backward = start[:3, :3].T
        across, upward = (here - self._press) / self._size.min()
        if self._state == self.STATE_ROTATE:
            yaw, pitch = _turn(up, -across / _DRAG_PER_RADIAN, target), _turn(right, upward / _DRAG_PER_RADIAN, target)
            self._pose = pitch @ yaw @ start
        elif self._state == self.STATE_PAN:
            shift = -(across * right + upward * up) * self._scale / _DRAG_PER_SCENE
            self._pose, self._target = matrices.translation(shift) @ start, target + shift
        elif self._state == self.STATE_ROLL:
            before, after = (math.atan2(y, x) for x, y in np.array([self._press, here]) - self._size / 2)
            self._pose = _turn(backward, before - after, target) @ start
        elif self._state == self.STATE_ZOOM:
            self._pose = _backed_away(start, target, -math.expm1(2 * (here[1] - self._press[1]) / self._size[1]))

    def scroll(self, clicks: float) -> None:
        """Positive clicks move forward."""
        share = _ZOOM_PER_CLICK ** number("clicks", clicks) - 1
        self._pose, self._pose_at_press = (
            _backed_away(pose, self._target_at_press, share) for pose in (self._pose, self._pose_at_press)
        )

    def rotate(self, azimuth: float, axis: ArrayLike | None = None) -> None:
        """Swings round the target by radians, about `axis` or else the camera's own up."""
        self._pose, self._pose_at_press = (
            _turn(pose[:3, 1] if axis is None else axis, azimuth, self._target_at_press) @ pose
            for pose in (self._pose, self._pose_at_press)
        )


def _turn(axis: ArrayLike, angle: float, pivot: Array) -> Array:
    return np.asarray(matrices.translation(pivot) @ matrices.rotation(axis, angle) @ matrices.translation(-pivot))


def _backed_away(pose: Array, target: Array, share: float) -> Array:
    """Moved along its own +Z by a share of its distance from the target."""
    return np.asarray(matrices.translation(share * np.linalg.norm(pose[:3, 3] - target) * pose[:3, 2]) @ pose)
