"""A camera described as OpenCV describes one."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math import matrices
from pyraster.math.quaternion import Quaternion, as_quaternion
from pyraster.math.read_only import read_only_copy
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import OPENCV_AXES
from pyraster.scene.cameras.lens import Lens
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.cameras.projective import RangedCamera
from pyraster.scene.transform import NodeOptions

_HALF_TURN_ABOUT_X = Quaternion(1, 0, 0, 0)  # from our camera axes to OpenCV's, and back
_COEFFICIENT_COUNTS = (4, 5, 8, 12, 14)


class _Settings(NamedTuple):
    intrinsics: tuple[float, ...]
    distortion: tuple[float, ...] | None
    near: float
    far: float


class OpenCVCamera(RangedCamera):
    """A camera with OpenCV's intrinsics and pose. A subclass gives the lens."""

    _size: tuple[int, int]

    def __init__(
        self,
        K: ArrayLike,
        width: int,
        height: int,
        *,
        R: ArrayLike | None = None,
        t: ArrayLike | None = None,
        distortion: ArrayLike | None = None,
        near: float = 0.001,
        far: float = math.inf,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(**options)
        self._size = _checks.integer("width", width, 1, 2**31), _checks.integer("height", height, 1, 2**31)
        coefficients = None if distortion is None else self._coefficients(distortion)
        self._configure(_Settings(_intrinsics(K), coefficients, near, far))
        turned, placed = options.get("rotation") is not None, "position" in options
        if (R is not None and turned) or (t is not None and placed):
            raise ValueError("the pose is given twice: pass R or rotation, and t or position")
        if R is not None or not (turned or placed):
            self.rotation = _node_rotation(np.zeros(3) if R is None else R)
        if t is not None:
            self.t = t

    @property
    def width(self) -> int:
        return self._size[0]

    @property
    def height(self) -> int:
        return self._size[1]

    @property
    def K(self) -> Floats:
        return read_only_copy(np.reshape(self._settings.intrinsics, (3, 3)))

    @K.setter
    def K(self, value: ArrayLike) -> None:
        self._configure(self._settings._replace(intrinsics=_intrinsics(value)))

    @property
    def distortion(self) -> Floats | None:
        coefficients = self._settings.distortion
        return None if coefficients is None else read_only_copy(coefficients)

    @distortion.setter
    def distortion(self, value: ArrayLike | None) -> None:
        self._configure(self._settings._replace(distortion=None if value is None else self._coefficients(value)))

    @property
    def R(self) -> Floats:
        """3x3. Assigning it keeps `t`, so the camera moves unless that is zero."""
        return read_only_copy((self.view_matrix * OPENCV_AXES)[:3, :3] + 0.0)

    @R.setter
    def R(self, value: ArrayLike) -> None:
        self._place(_node_rotation(value), self.t)

    @property
    def t(self) -> Floats:
        """The world's origin as the camera sees it, (3,). Assigning it keeps `R`."""
        return read_only_copy((self.view_matrix * OPENCV_AXES)[:3, 3] + 0.0)

    @t.setter
    def t(self, value: ArrayLike) -> None:
        self._place(self.world_rotation, _checks.array("t", value, (3,), (3, 1), (1, 3)).ravel())

    def _place(self, rotation: Quaternion, t: Floats) -> None:
        self.world_position = 0 - rotation.apply(t * OPENCV_AXES[:3, 0])
        self.world_rotation = rotation

    @staticmethod
    def _coefficients(value: ArrayLike) -> tuple[float, ...] | None:
        raise NotImplementedError

    def _unit_intrinsics(self, settings: _Settings) -> Floats:
        """K for an image of 1 by 1 whose corner is the origin, which holds at every size."""
        unit = np.reshape(settings.intrinsics, (3, 3))
        unit[:2, 2] += 0.5
        unit[:2] /= np.reshape(self._size, (2, 1))
        return unit


class CalibratedCamera(OpenCVCamera):
    """A real camera, from its OpenCV calibration. Rendering at another size rescales K.

    Args:
        K: The 3x3 intrinsics, in pixels whose centres are whole numbers. It may be off-centre and skewed.
        width, height: The size of image that K is for.
        R, t: From the world to the camera in OpenCV's axes: `R @ point + t`. R is a matrix or a Rodrigues vector.
            They default to the identity and zero, unless the camera is placed like a node, by `position` or `rotation`.
        distortion: 4, 5, 8, 12 or 14 of (k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y).
            None or an empty list is no distortion.
    """

    @staticmethod
    def _coefficients(value: ArrayLike) -> tuple[float, ...] | None:
        coefficients = _checks.array("distortion", value, (None,), (None, 1), (1, None), (0, 0)).ravel()
        if not len(coefficients):  # as OpenCV and ROS write a lens without distortion
            return None
        if len(coefficients) not in _COEFFICIENT_COUNTS:
            raise ValueError(
                f"distortion must have 4, 5, 8, 12 or 14 coefficients, as in OpenCV, got {len(coefficients)}"
            )
        if (np.abs(coefficients[12:]) > 1.5).any():
            tilts = coefficients[12:].tolist()
            raise ValueError(f"distortion's tilt angles must be from -1.5 to 1.5 radians, got {tilts}")
        return tuple(coefficients.tolist())

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        unit = self._unit_intrinsics(settings)
        (fx, skew, cx), (_, fy, cy) = unit[:2]
        projection = matrices.perspective(90, 1, settings.near, settings.far)
        projection[:2, :3] = [[2 * fx, 0 - 2 * skew, 1 - 2 * cx], [0, 2 * fy, 2 * cy - 1]]
        lens = None
        if settings.distortion is not None and any(settings.distortion):
            screen = unit * [[width], [height], [1]]
            lens = Lens(tuple(screen.ravel().tolist()), (*settings.distortion, *[0.0] * 10)[:14])
        return Optics(tuple(projection.ravel().tolist()), "perspective", settings.near, settings.far, lens)


def _intrinsics(value: ArrayLike) -> tuple[float, ...]:
    matrix = _checks.array("K", value, (3, 3))
    if np.abs(np.array([matrix[1, 0], *matrix[2]]) - (0, 0, 0, 1)).max() > 1e-9 or min(matrix[0, 0], matrix[1, 1]) <= 0:
        raise ValueError(
            f"K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0, got {matrix.tolist()}"
            + (": transpose it" if matrix[2, :2].any() and not matrix[:2, 2].any() else "")
        )
    return (*matrix[0].tolist(), 0.0, *matrix[1, 1:].tolist(), 0.0, 0.0, 1.0)


def _node_rotation(value: Any) -> Quaternion:
    """The camera's rotation in the world, from OpenCV's R."""
    if isinstance(value, Quaternion) or hasattr(value, "as_quat"):
        turn = as_quaternion("R", value)
    elif (given := _checks.array("R", value, (3, 3), (3,), (3, 1), (1, 3))).size == 3:
        vector = given.ravel()
        turn = Quaternion.from_axis_angle(vector, math.hypot(*vector)) if vector.any() else Quaternion.identity()
    else:
        try:
            turn = Quaternion.from_matrix(given)
        except ValueError:
            raise ValueError(f"R must be a rotation, with no scale, shear or mirror, got {given.tolist()}") from None
    return turn.inverse() * _HALF_TURN_ABOUT_X
