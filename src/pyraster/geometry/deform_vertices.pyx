# cython: boundscheck=False, wraparound=False
"""Moves vertices by morph targets and by joints, as glTF 2.0 defines them in sections 3.7.2.2 and 3.7.3."""

from cython cimport floating
from libc.math cimport sqrt
from libc.stdint cimport uint16_t

import numpy as np


cdef inline double cofactors(const double* m, double* out) noexcept nogil:
    """Of the 3x3 part of an affine 3x4 matrix. Gives the determinant."""
    cdef int row, column, r1, r2, c1, c2
    for row in range(3):
        for column in range(3):
            r1, r2, c1, c2 = (row + 1) % 3 * 4, (row + 2) % 3 * 4, (column + 1) % 3, (column + 2) % 3
            out[3 * row + column] = m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1]
    return m[0] * out[0] + m[1] * out[1] + m[2] * out[2]


cdef inline void multiply(const double* a, const double* b, double* out) noexcept nogil:
    cdef int row, column
    for row in range(0, 12, 4):
        for column in range(4):
            out[row + column] = a[row] * b[column] + a[row + 1] * b[4 + column] + a[row + 2] * b[8 + column]
        out[row + 3] += a[row + 3]


cdef inline void turn(const double* m, int stride, double sign, float* v) noexcept nogil:
    """Replaces a direction by the unit direction of its product with a 3x3 matrix."""
    cdef double[3] out
    cdef int row
    for row in range(3):
        out[row] = m[stride * row] * v[0] + m[stride * row + 1] * v[1] + m[stride * row + 2] * v[2]
    cdef double length = sqrt(out[0] * out[0] + out[1] * out[1] + out[2] * out[2])
    if length > 0:
        for row in range(3):
            v[row] = out[row] * (sign / length)


def joint_palette(const double[:, ::1] world, const double[:, :, ::1] joints, const double[:, :, ::1] inverse_binds):
    """For each joint, the (3, 4) matrix from the mesh at rest to the mesh's own space now; None if that is flat."""
    cdef double[9] adjugate
    cdef double[12] inverse, moved, product
    cdef double determinant = cofactors(&world[0, 0], adjugate)
    cdef Py_ssize_t joint
    cdef int i
    if determinant == 0:
        return None
    for i in range(12):
        inverse[i] = 0 if i % 4 == 3 else adjugate[3 * (i % 4) + i // 4] / determinant
    cdef double[:, ::1] palette = np.empty((joints.shape[0], 12))
    for joint in range(joints.shape[0]):
        for i in range(12):  # the two places are subtracted first, which keeps detail far from the origin
            moved[i] = joints[joint, i // 4, i % 4] - (world[i // 4, 3] if i % 4 == 3 else 0)
        multiply(inverse, moved, product)
        multiply(product, &inverse_binds[joint, 0, 0], &palette[joint, 0])
    return np.asarray(palette)


def add_scaled(floating[:, ::1] values not None, const float[:, ::1] offsets not None, float weight):
    """Adds one morph target to the first three columns."""
    cdef Py_ssize_t vertex
    cdef int axis
    with nogil:
        for vertex in range(values.shape[0]):
            for axis in range(3):
                values[vertex, axis] += weight * offsets[vertex, axis]


def skin(
    const double[:, ::1] palette,
    const uint16_t[:, ::1] joints,
    const float[:, ::1] weights,
    double[:, ::1] positions,
    float[:, ::1] normals,
    float[:, ::1] tangents,
):
    """Moves the vertices in place. `joints` must be in range, and `normals` and `tangents` may be None."""
    cdef bint has_normals = normals is not None, has_tangents = tangents is not None
    cdef double[12] blend
    cdef double[9] normal_matrix
    cdef double x, y, z, total, sign
    cdef Py_ssize_t vertex, k
    cdef int i
    with nogil:
        for vertex in range(positions.shape[0]):
            total = 0
            for k in range(joints.shape[1]):
                total += weights[vertex, k]
            if total <= 0:
                continue
            for i in range(12):
                blend[i] = 0
            for k in range(joints.shape[1]):
                if weights[vertex, k] != 0:
                    x = weights[vertex, k] / total  # rounded weights seldom sum to 1
                    for i in range(12):
                        blend[i] += x * palette[joints[vertex, k], i]
            x, y, z = positions[vertex, 0], positions[vertex, 1], positions[vertex, 2]
            for i in range(3):
                positions[vertex, i] = blend[4 * i] * x + blend[4 * i + 1] * y + blend[4 * i + 2] * z + blend[4 * i + 3]
            sign = -1 if cofactors(blend, normal_matrix) < 0 else 1
            if has_normals:
                turn(normal_matrix, 3, sign, &normals[vertex, 0])
            if has_tangents:
                turn(blend, 4, 1, &tangents[vertex, 0])
                tangents[vertex, 3] *= sign
