"""Rotations as unit quaternions."""

cimport cython
from libc.math cimport M_PI, atan2, cos, sin
from libc.string cimport memcpy

from pyraster._native.pose cimport pr_quaternion_multiply
from pyraster.math.affine cimport rotation_from_axes, rotation_matrix
from pyraster.math.python_numbers cimport read_numbers
from pyraster.math.vectors cimport conjugate, normalize, normalize_quaternion

import numpy as np

from pyraster import _checks
from pyraster.math import affine, euler, vector3

cdef double[4] IDENTITY = [0, 0, 0, 1]
cdef double SQUARE_TOLERANCE = 2e-2  # lets through a rotation matrix that was written down with two decimals


cdef Quaternion new_quaternion(const double* q):
    cdef double[4] parts = [q[0], q[1], q[2], q[3]]  # allocating may run a finalizer, which may change q
    cdef Quaternion result = Quaternion.__new__(Quaternion)
    normalize_quaternion(parts)
    memcpy(result.q, parts, sizeof(parts))
    return result


cdef int read_rotation(str name, object value, double* out) except -1:
    """Reads a Quaternion, four numbers (x, y, z, w), a SciPy Rotation, or None for no turn."""
    cdef double[4] q = [0, 0, 0, 1]
    if type(value) is Quaternion:
        q = (<Quaternion>value).q
    elif value is not None:
        if type(value) is not tuple and hasattr(value, "as_quat"):
            value = value.as_quat()
        try:
            read_numbers(name, value, 4, q)
        except ValueError as error:
            hint = "a rotation is a quaternion (x, y, z, w); see Quaternion.from_euler and Quaternion.from_matrix"
            raise ValueError(f"{error}: {hint}") from None
        if not normalize_quaternion(q):
            raise ValueError(f"{name} must not be all zeros: no turn is (0, 0, 0, 1)")
    memcpy(out, q, sizeof(q))
    return 0


def as_quaternion(str name, value):
    """Whatever a node's `rotation` accepts, as a Quaternion."""
    cdef double[4] q
    read_rotation(name, value, q)
    return new_quaternion(q)


@cython.final
cdef class Quaternion:
    """Quaternion(x=0.0, y=0.0, z=0.0, w=1.0)\n--\n
    An immutable rotation, stored as a unit (x, y, z, w). `a * b` applies `b` first.

    >>> Quaternion.from_axis_angle((0, 0, 1), 90, degrees=True).apply((1, 0, 0)).round(6)
    array([0., 1., 0.])
    """

    def __cinit__(self, x=0.0, y=0.0, z=0.0, w=1.0):
        read_numbers("(x, y, z, w)", (x, y, z, w), 4, self.q)
        if not normalize_quaternion(self.q):
            raise ValueError("(x, y, z, w) must not be all zeros: no turn is (0, 0, 0, 1)")

    @staticmethod
    def identity():
        """The `Quaternion` that turns nothing."""
        return new_quaternion(IDENTITY)

    @staticmethod
    def from_axis_angle(axis, angle, degrees=False):
        """A turn that is counter-clockwise when `axis` points at the viewer."""
        cdef double[4] q
        read_numbers("axis", axis, 3, q)
        cdef double half = _checks.number("angle", angle) * (M_PI / 360 if degrees else 0.5)
        if not normalize(q, 3):
            raise ValueError("axis must be a direction, got the zero vector")
        q[0], q[1], q[2], q[3] = q[0] * sin(half), q[1] * sin(half), q[2] * sin(half), cos(half)
        return new_quaternion(q)

    @staticmethod
    def from_euler(seq, angles, degrees=False):
        """Turns about up to three axes in order: fixed ones for "xyz", moving ones for "XYZ", as in SciPy."""
        axes, moving = euler.fixed_axes(seq, 1)
        shapes = [(len(axes),), ()] if len(axes) == 1 else [(len(axes),)]
        turns = _checks.array("angles", angles, *shapes).ravel().tolist()
        result = Quaternion.identity()
        for axis, angle in zip(axes, turns[::-1] if moving else turns):
            result = Quaternion.from_axis_angle(np.eye(3)[axis], angle, degrees) * result
        return result

    @staticmethod
    def from_matrix(m):
        """The rotation nearest to a 3x3 rotation matrix, or to that part of a 4x4. Refuses scale, shear and mirrors."""
        cdef double[3] x, y, z
        cdef double[4] q
        matrix = _checks.array("m", m, (3, 3), (4, 4))[:3, :3]
        error = affine.product(matrix.T, matrix) - np.eye(3)
        if not np.abs(error).max() <= SQUARE_TOLERANCE or (np.cross(matrix[0], matrix[1]) * matrix[2]).sum() < 0:
            raise ValueError(
                f"m must be a rotation matrix, got one with scale, shear or a mirror, {matrix.tolist()}: "
                "matrices.decompose takes those apart"
            )
        while np.abs(error).max() > 1e-14:  # Newton-Schulz steps to the polar factor; each squares the error
            matrix = matrix - affine.product(matrix, error) / 2
            error = affine.product(matrix.T, matrix) - np.eye(3)
        x = matrix[:, 0].tolist()
        y = matrix[:, 1].tolist()
        z = matrix[:, 2].tolist()
        rotation_from_axes(x, y, z, q)
        return new_quaternion(q)

    @property
    def x(self):
        """The axis's x, times the sine of half the angle."""
        return self.q[0]

    @property
    def y(self):
        """The axis's y, times the sine of half the angle."""
        return self.q[1]

    @property
    def z(self):
        """The axis's z, times the sine of half the angle."""
        return self.q[2]

    @property
    def w(self):
        """The cosine of half the angle."""
        return self.q[3]

    def as_matrix(self):
        """The 3x3 matrix, for column vectors."""
        cdef double[12] m
        rotation_matrix(self.q, m)
        return np.array([[m[0], m[1], m[2]], [m[4], m[5], m[6]], [m[8], m[9], m[10]]])

    def as_euler(self, seq, degrees=False):
        """The three angles for `from_euler`. In gimbal lock the third is 0."""
        result = np.array(euler.angles(self.q, seq))
        return np.degrees(result) if degrees else result

    def as_axis_angle(self, degrees=False):
        """A unit axis, and an angle from 0 to half a turn. No turn is one of 0 about +X."""
        cdef double sign = -1 if self.q[3] < 0 else 1
        cdef double[3] axis = [sign * self.q[0], sign * self.q[1], sign * self.q[2]]
        cdef double angle = 2 * atan2(normalize(axis, 3), sign * self.q[3])
        return np.array(axis if angle else [1.0, 0.0, 0.0]), angle * 180 / M_PI if degrees else angle

    def inverse(self):
        """The `Quaternion` that undoes this one."""
        cdef double[4] q
        conjugate(self.q, q)
        return new_quaternion(q)

    def apply(self, vectors):
        """Rotates one vector or an (N, 3) array of them."""
        return affine.transformed(self.as_matrix(), vector3.vectors("vectors", vectors), False)

    def slerp(self, other, t):
        """The rotation a fraction `t` of the shortest way to `other`, at a steady speed."""
        cdef double[4] step, back
        read_rotation("other", other, step)
        cdef double fraction = _checks.number("t", t, -1e300, 1e300)
        conjugate(self.q, back)
        pr_quaternion_multiply(back, step, step)
        # The arctangent keeps its precision for small turns, where the usual arccosine of a dot product loses it.
        cdef double sign = -1 if step[3] < 0 else 1
        cdef double half = fraction * atan2(normalize(step, 3), sign * step[3]), sine = sign * sin(half)
        step[0], step[1], step[2], step[3] = step[0] * sine, step[1] * sine, step[2] * sine, cos(half)
        pr_quaternion_multiply(self.q, step, step)
        return new_quaternion(step)

    def __mul__(self, other):
        cdef double[4] q
        if not (isinstance(other, Quaternion) or hasattr(other, "as_quat")):
            raise TypeError(f"a Quaternion multiplies a rotation, got {type(other).__name__}: apply() rotates vectors")
        read_rotation("other", other, q)
        pr_quaternion_multiply(self.q, q, q)
        return new_quaternion(q)

    def __eq__(self, other):
        """Exactly the same rotation: q and -q are equal."""
        return canonical(self) == canonical(other) if isinstance(other, Quaternion) else NotImplemented

    def __hash__(self):
        return hash(canonical(self))

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return (self.q[0], self.q[1], self.q[2], self.q[3])[index]

    def __iter__(self):
        return iter(self[:])

    def __array__(self, dtype=None, copy=None):
        if copy is False:
            raise ValueError("a Quaternion cannot be viewed as an array without a copy")
        return np.array(self[:], dtype)

    def __reduce__(self):
        return Quaternion, self[:]

    def __repr__(self):
        return f"Quaternion{self[:]}"


cdef tuple canonical(Quaternion rotation):
    return max(tuple(rotation), tuple([-part for part in rotation]))
