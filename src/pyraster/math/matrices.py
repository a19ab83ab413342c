"""Builders of 4x4 float64 matrices, indexed [row, column], that act on column vectors."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.errors import SingularTransformError
from pyraster.math import affine, vector3
from pyraster.math.quaternion import Quaternion, as_quaternion
from pyraster.math.vector3 import Floats

if TYPE_CHECKING:
    from pyraster.math.quaternion import RotationLike

__all__ = [
    "Decomposition",
    "compose",
    "decompose",
    "from_column_major",
    "from_row_vectors",
    "look_at",
    "normal_matrix",
    "orthographic",
    "perspective",
    "rotation",
    "rotation_x",
    "rotation_y",
    "rotation_z",
    "scaling",
    "to_column_major",
    "to_row_vectors",
    "translation",
    "viewport",
]


class Decomposition(NamedTuple):
    """The factors of T R H S, in the order of `compose`'s arguments.

    Attributes:
        position: (3,).
        rotation: A `Quaternion`.
        scale: (3,).
        shear: (3,): the entries (xy, xz, yz) of H.
    """

    position: Floats
    rotation: Quaternion
    scale: Floats
    shear: Floats


def translation(v: ArrayLike) -> Floats:
    """A move by the vector `v`, (3,)."""
    return compose(position=_checks.array("v", v, (3,)))


def scaling(v: ArrayLike) -> Floats:
    """A stretch by three factors, or by one for all axes."""
    return compose(scale=_checks.array("v", v, (), (3,)))


def rotation(axis: ArrayLike, a: float, degrees: bool = False) -> Floats:
    """A turn that is counter-clockwise when `axis` points at the viewer."""
    return compose(rotation=Quaternion.from_axis_angle(axis, a, degrees))


def rotation_x(a: float, degrees: bool = False) -> Floats:
    """A turn by the angle `a` about +X."""
    return rotation((1, 0, 0), a, degrees)


def rotation_y(a: float, degrees: bool = False) -> Floats:
    """A turn by the angle `a` about +Y."""
    return rotation((0, 1, 0), a, degrees)


def rotation_z(a: float, degrees: bool = False) -> Floats:
    """A turn by the angle `a` about +Z."""
    return rotation((0, 0, 1), a, degrees)


def compose(
    position: ArrayLike = (0, 0, 0), rotation: RotationLike = None, scale: ArrayLike = 1, shear: ArrayLike = (0, 0, 0)
) -> Floats:
    """T R H S, a node's local matrix. H is unit upper-triangular, with the entries `shear` = (xy, xz, yz)."""
    return affine.composed(
        _checks.array("position", position, (3,)).tolist(),
        list(as_quaternion("rotation", rotation)),
        np.full(3, _checks.array("scale", scale, (), (3,))).tolist(),
        _checks.array("shear", shear, (3,)).tolist(),
    )


def decompose(m: ArrayLike) -> Decomposition:
    """The inverse of `compose`. A mirror becomes one negative scale, on the axis that leaves the least rotation."""
    factors = affine.factors("m", m)
    if factors is None:
        raise SingularTransformError("m folds one axis onto the others, which T R H S cannot express")
    position, turn, scale, shear = factors
    return Decomposition(np.array(position), Quaternion(*turn), np.array(scale), np.array(shear))


def normal_matrix(m: ArrayLike) -> Floats:
    """The 3x3 inverse transpose of a 3x3 or an affine 4x4, which keeps normals at right angles to their surface."""
    given = _checks.array("m", m, (3, 3), (4, 4))
    matrix = np.eye(4)
    matrix[: len(given), : len(given)] = given
    inverse = affine.inverse("m", matrix)
    if inverse is None:
        raise SingularTransformError(f"m flattens space, so it has no normal matrix: {given.tolist()}")
    return inverse[:3, :3].T.copy()


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0), handedness: str = "right") -> Floats:
    """The view matrix, from the world to a camera that looks down -Z, or down +Z if left-handed."""
    origin = _checks.array("eye", eye, (3,))
    z = vector3.direction("target - eye", _checks.array("target", target, (3,)) - origin) * _forward(handedness)
    x = np.cross(vector3.direction("up", up), z)
    if np.abs(x).max() < 1e-9:
        raise ValueError(
            f"up must not be parallel to the view direction, which leaves the roll undefined, got {up!r}: pass "
            "another, or use a node's look_at, which picks one"
        )
    y = vector3.unit(np.cross(z, x))
    view = np.eye(4)
    view[:3, :3] = np.cross(y, z), y, z
    view[:3, 3] = -(view[:3, :3] * origin).sum(axis=1)
    return view + 0.0


def perspective(
    fov: float, aspect: float, near: float, far: float, depth_range: ArrayLike = (-1, 1), handedness: str = "right"
) -> Floats:
    """A projection with a vertical `fov` in degrees. `far` may be infinite.

    `depth_range` is where the near and far planes land: (-1, 1) for OpenGL, (0, 1) for Direct3D, (1, 0) reversed.
    """
    if not 0 < _checks.number("fov", fov) < 180:
        raise ValueError(f"fov must be between 0 and 180 degrees, got {fov!r}")
    near = _checks.positive("near", near)
    far = math.inf if far == math.inf else _checks.number("far", far)
    if far <= near:
        raise ValueError(f"far must be beyond near, got near={near} and far={far}")
    first, last = _depth_range(depth_range)
    forward, focal = _forward(handedness), 1 / max(math.tan(math.radians(fov) / 2), math.ulp(0))
    stretch = (last - first) / (1 - near / far)
    result = np.diag([focal / _checks.positive("aspect", aspect), focal, forward * (first + stretch), 0])
    result[2, 3], result[3, 2] = -near * stretch, forward
    return _finite(result)


def orthographic(
    left: float,
    right: float,
    bottom: float,
    top: float,
    near: float,
    far: float,
    depth_range: ArrayLike = (-1, 1),
    handedness: str = "right",
) -> Floats:
    """A parallel projection of a box. `depth_range` and `handedness` are as in `perspective`."""
    result = np.eye(4)
    sides = [
        ("left", left, "right", right, (-1.0, 1.0)),
        ("bottom", bottom, "top", top, (-1.0, 1.0)),
        ("near", near, "far", far, _depth_range(depth_range)),
    ]
    for axis, (low_name, low, high_name, high, (first, last)) in enumerate(sides):
        low, high = _checks.number(low_name, low), _checks.number(high_name, high)
        if low == high:
            raise ValueError(f"{low_name} and {high_name} must differ, got {low} for both")
        result[axis, [axis, 3]] = (last - first) / (high - low), (first * high - last * low) / (high - low)
    result[2, 2] *= _forward(handedness)
    return _finite(result)


def viewport(width: float, height: float, depth_range: ArrayLike = (-1, 1)) -> Floats:
    """From normalised device coordinates to the screen: the origin top left, y down, and z from 0 to 1."""
    x, y = _checks.positive("width", width) / 2, _checks.positive("height", height) / 2
    first, last = _depth_range(depth_range)
    return compose((x, y, first / (first - last)), scale=(x, -y, 1 / (last - first))) + 0.0


def to_row_vectors(m: ArrayLike) -> Floats:
    """The matrix for `v @ m`, as Direct3D, Unreal and PyTorch3D write it: the transpose."""
    return _checks.array("m", m, (3, 3), (4, 4)).T.copy()


def from_row_vectors(m: ArrayLike) -> Floats:
    """The inverse of `to_row_vectors`."""
    return to_row_vectors(m)


def to_column_major(m: ArrayLike) -> list[float]:
    """Sixteen numbers, column after column, as OpenGL, glTF and three.js store them."""
    return list(_checks.array("m", m, (4, 4)).T.ravel().tolist())


def from_column_major(values: ArrayLike) -> Floats:
    """The inverse of `to_column_major`."""
    return _checks.array("values", values, (16,)).reshape(4, 4).T.copy()


def _forward(handedness: str) -> int:
    """The sign of z in front of the camera."""
    return -1 if _checks.choice("handedness", handedness, ("right", "left")) == "right" else 1


def _depth_range(value: ArrayLike) -> tuple[float, float]:
    first, last = _checks.array("depth_range", value, (2,)).tolist()
    if first == last:
        raise ValueError(f"depth_range must be two different numbers, such as (-1, 1) or (0, 1), got {value!r}")
    return first, last


def _finite(projection: Floats) -> Floats:
    if not np.isfinite(projection).all():
        raise ValueError("the view is too narrow or too shallow for float64: widen it, or move near and far apart")
    return projection


def __dir__() -> list[str]:
    return __all__
