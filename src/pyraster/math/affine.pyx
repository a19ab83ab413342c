"""Factorizing, inverting and aiming affine matrices, held as their top three rows. No result depends on units."""

cimport cython
from libc.math cimport fabs, frexp, isfinite, ldexp
from libc.string cimport memcpy, memset

from pyraster._native.pose cimport PrPose, pr_cofactors, pr_linear_part, pr_local_matrix, pr_quaternion_multiply
from pyraster.math.python_numbers cimport read_affine, write_matrix
from pyraster.math.vectors cimport add_scaled, conjugate, cross, dot, get_column, normalize, normalize_quaternion

import numpy as np

cdef double ROUNDING = 4e-15  # a relative size that a few float64 operations can leave where zero is meant
cdef double PARALLEL = 1e-9  # the sine of the angle below which an up vector gives no direction
cdef double[3] ZEROS = [0, 0, 0]
cdef double[3] ONES = [1, 1, 1]


cdef void rotation_matrix(const double* q, double* m) noexcept nogil:
    pr_linear_part(q, ZEROS, ONES, m)
    m[3] = m[7] = m[11] = 0


cdef void rotation_from_axes(const double* x, const double* y, const double* z, double* q) noexcept nogil:
    """Shepperd's method: each row is the quaternion times one of its own parts, and the largest is the most exact."""
    cdef double[4][4] rows = [
        [1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
        [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
    ]
    cdef int i, best = 3
    for i in range(3):
        if rows[i][i] > rows[best][best]:
            best = i
    for i in range(4):
        q[i] = 0 - rows[best][i] if rows[best][3] < 0 else rows[best][i]
    normalize_quaternion(q)


cdef int negative_axes(const double* scale) noexcept nogil:
    """One bit for each negative factor."""
    return (scale[0] < 0) | (scale[1] < 0) << 1 | (scale[2] < 0) << 2


cdef double remove_part(double* v, const double* axis) noexcept nogil:
    cdef double part = dot(v, axis)
    add_scaled(v, -part, axis)
    return part


cdef void complete_axes(double[3][3] axes, int found, const double* near) noexcept nogil:
    """Fills in the axes whose bit is not in `found`, to a right-handed frame close to the rotation matrix `near`."""
    cdef int i, j, k
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        if found == 0:
            get_column(near, i, axes[i])
        elif found == 1 << i:
            get_column(near, j, axes[j])
            if fabs(dot(axes[j], axes[i])) > 0.9:
                get_column(near, k, axes[j])
            remove_part(axes[j], axes[i])
            normalize(axes[j], 3)
            cross(axes[i], axes[j], axes[k])
        elif found == 7 ^ 1 << i:
            cross(axes[j], axes[k], axes[i])


cdef bint factorize(const double* m, int negative, PrPose* pose) noexcept nogil:
    """Splits `m` into T R H S by Gram-Schmidt. False if that loses something, as it can only for a singular matrix.

    The scale is negative on the axes whose bits are in `negative`. Where the matrix's handedness forbids that, or
    leaves an axis open, the choice that is closest to the rotation that `pose` came with is taken.
    """
    cdef double[3][3] axes, upper  # m = axes times upper, with the axes as columns
    cdef double[12] near
    cdef double[3] column
    cdef double length, rest, agreement, worst = 2
    cdef int i, j, _sweep, found = 0, flipped = 0
    cdef bint exact = True
    memset(upper, 0, sizeof(upper))
    rotation_matrix(pose.rotation, near)
    for i in range(3):
        get_column(m, i, axes[i])
        length = normalize(axes[i], 3)
        for _sweep in range(2):  # the second takes out the rounding of the first
            for j in range(i):
                if found >> j & 1:
                    upper[j][i] += remove_part(axes[i], axes[j])
        rest = normalize(axes[i], 3)
        for j in range(i):
            upper[j][i] = upper[j][i] * length if fabs(upper[j][i]) > ROUNDING else 0
        if rest > ROUNDING:
            found |= 1 << i
            upper[i][i] = rest * length
            if negative >> i & 1:
                flip(axes[i], upper[i])
        elif length:
            exact = False
    complete_axes(axes, found, near)
    cross(axes[0], axes[1], column)
    if dot(column, axes[2]) < 0:
        for i in range(3):
            get_column(near, i, column)
            agreement = dot(column, axes[i])
            if agreement < worst - PARALLEL:
                worst, flipped = agreement, i
        flip(axes[flipped], upper[flipped])
    rotation_from_axes(axes[0], axes[1], axes[2], pose.rotation)
    get_column(m, 3, pose.position)
    for i in range(3):
        pose.scale[i] = upper[i][i]
        for j in range(i):
            pose.shear[i + j - 1] = upper[j][i] / upper[i][i] if upper[j][i] and upper[i][i] else 0
    return exact


cdef void flip(double* axis, double* row) noexcept nogil:
    cdef int i
    for i in range(3):
        axis[i], row[i] = -axis[i], -row[i]


cdef bint invert(const double* m, double* out) noexcept nogil:
    """False if `m` is singular, to rounding. `out` may not be `m`."""
    cdef double[12] scaled
    cdef double[9] cofactors
    cdef double[3] column
    cdef int[3] exponents
    cdef double determinant, terms = 0
    cdef int i, j, k
    for j in range(3):  # powers of two round nothing, and keep the determinant in range
        frexp(max(fabs(m[j]), fabs(m[4 + j]), fabs(m[8 + j])), &exponents[j])
        for i in range(3):
            scaled[4 * i + j] = ldexp(m[4 * i + j], -exponents[j])
    determinant = pr_cofactors(scaled, cofactors)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        terms += fabs(scaled[i]) * (fabs(scaled[4 + j] * scaled[8 + k]) + fabs(scaled[4 + k] * scaled[8 + j]))
    if not fabs(determinant) > ROUNDING * terms:
        return False
    get_column(m, 3, column)
    for i in range(3):
        for j in range(3):
            out[4 * i + j] = ldexp(cofactors[3 * j + i] / determinant, -exponents[i])
        out[4 * i + 3] = 0 - dot(out + 4 * i, column)
        if not isfinite(out[4 * i + 3]):
            return False
    return True


cdef void facing(const double* direction, const double* up, double* q) noexcept nogil:
    """The rotation that takes +Z to `direction`, and +Y towards `up`."""
    cdef double[3] x, y, z
    cdef double along
    memcpy(z, direction, sizeof(z))
    memcpy(y, up, sizeof(y))
    normalize(z, 3)
    normalize(y, 3)
    along = remove_part(y, z)
    if normalize(y, 3) < PARALLEL:
        # As if the pole had been reached from +Z, or from -Y where Z is the pole, which gives the usual map.
        memset(y, 0, sizeof(y))
        if fabs(z[2]) < 0.9:
            y[2] = 1 if along > 0 else -1
        else:
            y[1] = -1 if along > 0 else 1
    cross(y, z, x)
    normalize(x, 3)
    cross(z, x, y)
    rotation_from_axes(x, y, z, q)


cdef void aim(const double* forward, const double* top, const double* direction, const double* up,
              double* q) noexcept nogil:
    """The rotation that takes `forward` to `direction`, and `top` towards `up`."""
    cdef double[4] start
    facing(forward, top, start)
    facing(direction, up, q)
    conjugate(start, start)
    pr_quaternion_multiply(q, start, q)
    normalize_quaternion(q)


def factors(str name, matrix):
    """Position, rotation, scale and shear as lists, or None where they cannot express a singular matrix."""
    cdef double[12] m
    cdef PrPose pose
    read_affine(name, matrix, m)
    pose.rotation = [0, 0, 0, 1]
    return (pose.position, pose.rotation, pose.scale, pose.shear) if factorize(m, 0, &pose) else None


def composed(position, rotation, scale, shear):
    """T R H S from checked sequences."""
    cdef PrPose pose
    cdef double[12] m
    pose.position, pose.rotation, pose.scale, pose.shear = position, rotation, scale, shear
    pr_local_matrix(&pose, m)
    return as_array(m)


def inverse(str name, matrix):
    """The inverse of an affine 4x4, or None if it is singular."""
    cdef double[12] m, result
    read_affine(name, matrix, m)
    return as_array(result) if invert(m, result) else None


cdef object as_array(const double* m):
    result = np.empty((4, 4))
    cdef double[:, ::1] view = result
    write_matrix(m, &view[0, 0])
    return result


@cython.boundscheck(False)
@cython.wraparound(False)
def product(const double[:, :] a not None, const double[:, :] b not None):
    """`a @ b` in a fixed order of operations, which BLAS does not keep from one CPU to the next."""
    if a.shape[1] != b.shape[0]:
        raise ValueError(f"cannot multiply {a.shape[1]} columns by {b.shape[0]} rows")
    result = np.empty((a.shape[0], b.shape[1]))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t row, column, k
    cdef double total
    with nogil:
        for row in range(a.shape[0]):
            for column in range(b.shape[1]):
                total = 0
                for k in range(a.shape[1]):
                    total += a[row, k] * b[k, column]
                out[row, column] = total
    return result


def transformed(matrix, vectors, bint translate):
    """Float64 (..., 3) `vectors` under a 3x3 or 4x4 matrix."""
    result = product(vectors.reshape(-1, 3), matrix[:3, :3].T).reshape(vectors.shape)
    if translate:
        result += matrix[:3, 3]
    return result
