# cython: boundscheck=False, wraparound=False
"""The inverse of OpenCV's fisheye model (Kannala and Brandt 2006).

A ray at the angle t to the axis lands at the radius t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8), in focal lengths. The C
library's sine differs in its last bit from one system to another, so a series stands in for it.
"""

from libc.math cimport M_PI, NAN, fabs, sqrt

import numpy as np

cdef enum:
    FOLD_STEPS = 4096  # in which the angles up to 180 degrees are searched for a fold
    MOST_STEPS = 64  # 2 to 4 are usual; next to a fold they are bisections
    TERMS = 10  # of each series, which leaves 1e-17 at 90 degrees

cdef double SOLVED = 1e-7  # radians: after a Newton step this short, about its square is left

cdef double[TERMS] SINE_FACTORS = [1.0 / (n * (n + 1)) for n in range(2 * TERMS, 0, -2)]
cdef double[TERMS] COSINE_FACTORS = [1.0 / (n * (n - 1)) for n in range(2 * TERMS, 0, -2)]


cdef inline double radius_at(const double* k, double angle) noexcept nogil:
    cdef double square = angle * angle
    return angle * (1 + square * (k[0] + square * (k[1] + square * (k[2] + square * k[3]))))


cdef inline double slope_at(const double* k, double angle) noexcept nogil:
    cdef double square = angle * angle
    return 1 + square * (3 * k[0] + square * (5 * k[1] + square * (7 * k[2] + square * 9 * k[3])))


cdef inline double angle_at(const double* k, double radius, double widest) noexcept nogil:
    """Newton's method, which bisects instead wherever a step would leave the interval that holds the answer."""
    cdef double low = 0, high = widest, angle = radius if radius < widest else widest / 2, miss, step
    cdef int _round
    for _round in range(MOST_STEPS):
        miss = radius_at(k, angle) - radius
        step = miss / slope_at(k, angle)
        if fabs(step) < SOLVED:
            return angle - step
        low, high = (low, angle) if miss > 0 else (angle, high)
        angle = angle - step if low < angle - step < high else (low + high) / 2
    return angle


def widest_angle(coefficients):
    """Where the radius stops growing with the angle, or else pi."""
    cdef double[4] k = coefficients
    cdef double low = 0, high = M_PI, middle
    cdef int step, _round
    for step in range(1, FOLD_STEPS + 1):
        high = M_PI * step / FOLD_STEPS
        if not slope_at(k, high) > 0:
            break
        low = high
    for _round in range(MOST_STEPS):
        middle = (low + high) / 2
        low, high = (middle, high) if slope_at(k, middle) > 0 else (low, middle)
    return low


def directions(const double[::1] x not None, const double[::1] y not None, coefficients, double widest):
    """From N points, in focal lengths rightward and downward, to (3, N) unit vectors in our camera's axes, or NaN."""
    cdef double[4] k = coefficients
    cdef Py_ssize_t i, count = min(x.shape[0], y.shape[0])
    cdef double[:, ::1] out = np.empty((3, count))
    cdef double radius, half, sine, cosine, scale, rim = radius_at(k, widest)
    cdef int term
    with nogil:
        for i in range(count):  # two loops, so that the second has no branch to mispredict
            radius = out[0, i] = sqrt(x[i] * x[i] + y[i] * y[i])
            out[2, i] = angle_at(k, radius, widest) / 2 if radius <= rim else NAN
        for i in range(count):
            half, sine, cosine = out[2, i], 1, 1
            for term in range(TERMS):
                sine = 1 - sine * (half * half * SINE_FACTORS[term])
                cosine = 1 - cosine * (half * half * COSINE_FACTORS[term])
            sine *= half
            scale = 2 * sine * cosine / (out[0, i] + 1e-300)
            out[0, i], out[1, i], out[2, i] = x[i] * scale, -y[i] * scale, 2 * sine * sine - 1
    return out.base
