from collections.abc import Iterator
from typing import Any, Protocol, TypeAlias, final, type_check_only

from numpy.typing import ArrayLike, DTypeLike, NDArray

from pyraster.math.vector3 import Floats

@type_check_only
class _SciPyRotation(Protocol):
    def as_quat(self) -> Any: ...

RotationLike: TypeAlias = Quaternion | ArrayLike | _SciPyRotation | None

def as_quaternion(name: str, value: RotationLike) -> Quaternion: ...

@final
class Quaternion:
    """An immutable rotation, stored as a unit (x, y, z, w). `a * b` applies `b` first.

    >>> Quaternion.from_axis_angle((0, 0, 1), 90, degrees=True).apply((1, 0, 0)).round(6)
    array([0., 1., 0.])
    """
    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0, w: float = 1.0) -> Quaternion: ...
    @staticmethod
    def identity() -> Quaternion:
        """The `Quaternion` that turns nothing."""
    @staticmethod
    def from_axis_angle(axis: ArrayLike, angle: float, degrees: bool = False) -> Quaternion:
        """A turn that is counter-clockwise when `axis` points at the viewer."""
    @staticmethod
    def from_euler(seq: str, angles: ArrayLike, degrees: bool = False) -> Quaternion:
        """Turns about up to three axes in order: fixed ones for "xyz", moving ones for "XYZ", as in SciPy."""
    @staticmethod
    def from_matrix(m: ArrayLike) -> Quaternion:
        """The rotation nearest to a 3x3 rotation matrix, or to that part of a 4x4. Refuses scale, shear and mirrors."""
    @property
    def x(self) -> float:
        """The axis's x, times the sine of half the angle."""
    @property
    def y(self) -> float:
        """The axis's y, times the sine of half the angle."""
    @property
    def z(self) -> float:
        """The axis's z, times the sine of half the angle."""
    @property
    def w(self) -> float:
        """The cosine of half the angle."""
    def as_matrix(self) -> Floats:
        """The 3x3 matrix, for column vectors."""
    def as_euler(self, seq: str, degrees: bool = False) -> Floats:
        """The three angles for `from_euler`. In gimbal lock the third is 0."""
    def as_axis_angle(self, degrees: bool = False) -> tuple[Floats, float]:
        """A unit axis, and an angle from 0 to half a turn. No turn is one of 0 about +X."""
    def inverse(self) -> Quaternion:
        """The `Quaternion` that undoes this one."""
    def apply(self, vectors: ArrayLike) -> Floats:
        """Rotates one vector or an (N, 3) array of them."""
    def slerp(self, other: RotationLike, t: float) -> Quaternion:
        """The rotation a fraction `t` of the shortest way to `other`, at a steady speed."""
    def __mul__(self, other: Quaternion | _SciPyRotation) -> Quaternion: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> float: ...
    def __iter__(self) -> Iterator[float]: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
