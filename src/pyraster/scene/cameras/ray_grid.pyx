# cython: boundscheck=False, wraparound=False
"""Between the positions in an (H, W, 3) grid of unit vectors and their directions. Whole numbers are its entries.

Between the entries a direction is bilinear, and past the edges the outermost cells go on.
"""

from libc.math cimport INFINITY, NAN, fabs

from pyraster.math.vectors cimport cross, dot, normalize

import numpy as np

cdef enum:
    STARTS = 16  # along each axis: the entries from which the nearest is taken as a first guess
    MOST_STEPS = 24

cdef double SOLVED = 1e-7  # cells


cdef struct Patch:
    double value[3]
    double across[3]  # the derivatives
    double down[3]


cdef inline Py_ssize_t cell_of(double position, Py_ssize_t count) noexcept nogil:
    return <Py_ssize_t>min(position, count - 2) if position > 0 and count > 1 else 0


cdef Patch patch_at(const double[:, :, ::1] grid, double x, double y) noexcept nogil:
    cdef Py_ssize_t left = cell_of(x, grid.shape[1]), top = cell_of(y, grid.shape[0])
    cdef Py_ssize_t right = min(left + 1, grid.shape[1] - 1), bottom = min(top + 1, grid.shape[0] - 1)
    cdef double upper, lower
    cdef Patch patch
    cdef int i
    x, y = x - left, y - top
    for i in range(3):
        upper, lower = grid[top, right, i] - grid[top, left, i], grid[bottom, right, i] - grid[bottom, left, i]
        patch.across[i] = upper + y * (lower - upper)
        upper, lower = grid[top, left, i] + x * upper, grid[bottom, left, i] + x * lower
        patch.value[i], patch.down[i] = upper + y * (lower - upper), lower - upper
    return patch


cdef int check(const double[:, :, ::1] grid) except -1:
    if not (grid.shape[0] and grid.shape[1] and grid.shape[2] == 3):
        raise ValueError("a grid of rays must have shape (H, W, 3)")
    return 0


def directions(
    const double[:, :, ::1] grid not None, const double[::1] columns not None, const double[::1] rows not None,
):
    """The unit vectors at N positions, as (3, N)."""
    cdef Py_ssize_t i, axis, count = min(columns.shape[0], rows.shape[0])
    cdef double[:, ::1] out = np.empty((3, count))
    cdef Patch patch
    cdef bint exists
    check(grid)
    with nogil:
        for i in range(count):
            patch = patch_at(grid, columns[i], rows[i])
            exists = normalize(patch.value, 3) > 0
            for axis in range(3):
                out[axis, i] = patch.value[axis] if exists else NAN
    return out.base


cdef void first_guess(const double[:, :, ::1] grid, const double* vector, double* out) noexcept nogil:
    cdef Py_ssize_t i, j, row, column
    cdef double best = -INFINITY, agreement
    out[0] = out[1] = 0
    for i in range(STARTS):
        row = i * (grid.shape[0] - 1) // (STARTS - 1)
        for j in range(STARTS):
            column = j * (grid.shape[1] - 1) // (STARTS - 1)
            agreement = dot(&grid[row, column, 0], vector)
            if agreement > best:
                best, out[0], out[1] = agreement, column, row


cdef bint solve(const double[:, :, ::1] grid, const double* vector, double* place) noexcept nogil:
    """Newton's method: each step goes to where the patch's tangent plane meets the vector's line."""
    cdef double[3] normal_x, normal_y
    cdef double step_x, step_y
    cdef Patch patch
    cdef int _round
    for _round in range(MOST_STEPS):
        patch = patch_at(grid, place[0], place[1])
        cross(patch.down, vector, normal_x)
        cross(patch.across, vector, normal_y)
        step_x = dot(patch.value, normal_x) / dot(patch.across, normal_x)
        step_y = dot(patch.value, normal_y) / dot(patch.down, normal_y)
        place[0], place[1] = place[0] - step_x, place[1] - step_y
        if not fabs(step_x) + fabs(step_y) >= SOLVED:
            return fabs(step_x) + fabs(step_y) < SOLVED and dot(patch.value, vector) > 0
    return False


def positions(const double[:, :, ::1] grid not None, const double[:, ::1] vectors not None):
    """The column and the row of each of (N, 3) vectors, or NaN where none is found."""
    cdef double[:, ::1] out = np.empty((vectors.shape[0], 2))
    cdef Py_ssize_t i
    check(grid)
    if vectors.shape[1] != 3:
        raise ValueError("vectors must have shape (N, 3)")
    with nogil:
        for i in range(vectors.shape[0]):
            first_guess(grid, &vectors[i, 0], &out[i, 0])
            if not solve(grid, &vectors[i, 0], &out[i, 0]):
                out[i, 0] = out[i, 1] = NAN
    return out.base
