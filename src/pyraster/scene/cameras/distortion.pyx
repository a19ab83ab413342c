# cython: boundscheck=False, wraparound=False
"""OpenCV's lens model and its inverse, on normalised image coordinates (x / z, y / z).

Far from the axis the polynomials fold back, and map scenery that no lens sees into the picture. Only the region round
the axis in which the model is one to one counts; everything else is NaN in both directions. `radial_range`
finds that region, and the rings within it that are bridged.
"""

from libc.math cimport INFINITY, NAN, fabs, sqrt

import numpy as np

from pyraster.scene.cameras.radial_range import radial_range

cdef enum:
    MOST_STEPS = 64  # 3 to 6 are usual; a point next to the fold takes about 25
    MOST_ROUNDS = 12  # of bisection; each gains two or three digits

cdef double SOLVED = 1e-24  # squared, relative: a billionth of a pixel


cdef bint bisect(const Model* m, double goal_x, double goal_y, double* out) noexcept nogil:
    """Slower than Newton's method, but not thrown by the sharp bends of a rational model.

    Each round finds the right radius along one ray from the axis, and then turns the ray by what is still missed.
    """
    cdef Sample trial
    cdef double x = goal_x, y = goal_y, square = goal_x * goal_x + goal_y * goal_y, low, high, middle, along
    cdef bint inside
    cdef int _round, _step
    for _round in range(MOST_ROUNDS):
        low, high = 0, 16  # times (x, y)
        for _step in range(52):
            middle = (low + high) / 2
            inside = distort(m, middle * x, middle * y, True, &trial)
            along = (trial.x * goal_x + trial.y * goal_y) / square
            low, high = (middle, high) if inside and along < 1 else (low, middle)
        if not fabs(along - 1) < 1e-9:  # the fold came first
            return False
        if (goal_x - trial.x) * (goal_x - trial.x) + (goal_y - trial.y) * (goal_y - trial.y) < 1e6 * SOLVED * square:
            out[0], out[1] = middle * x, middle * y
            return True
        x, y = x + goal_x - trial.x, y + goal_y - trial.y
    return False


cdef bint undistort(const Model* m, double goal_x, double goal_y, double* out) noexcept nogil:
    """Newton's method from the axis, halving each step that would cross the fold or not come closer."""
    cdef Sample trial
    cdef double x = 0, y = 0, step_x = goal_x, step_y = goal_y, miss_x, miss_y, miss, factor
    cdef double best = goal_x * goal_x + goal_y * goal_y, enough = SOLVED * (1 + best)
    cdef int _step
    if best > m.reach:
        return False
    for _step in range(MOST_STEPS):
        if best <= enough:
            out[0], out[1] = x, y
            return True
        if distort(m, x + step_x, y + step_y, True, &trial):
            miss_x, miss_y = goal_x - trial.x, goal_y - trial.y
            miss = miss_x * miss_x + miss_y * miss_y
            if miss < best:
                x, y, best, factor = x + step_x, y + step_y, miss, 1 / trial.determinant
                step_x = (trial.yy * miss_x - trial.xy * miss_y) * factor
                step_y = (trial.xx * miss_y - trial.yx * miss_x) * factor
                continue
        step_x, step_y = step_x / 2, step_y / 2
    return (m.k4 or m.k5 or m.k6) and bisect(m, goal_x, goal_y, out)


cdef Model model(coefficients):
    cdef Model m
    m.k1, m.k2, m.p1, m.p2, m.k3, m.k4, m.k5, m.k6, m.s1, m.s2, m.s3, m.s4 = coefficients
    limit, bridges, peak = radial_range(m.k1, m.k2, m.k3, m.k4, m.k5, m.k6)
    m.limit, m.bridge_count = limit * limit, min(len(bridges), MOST_BRIDGES)
    # The most that the tangential and the thin prism terms can add to a radius within the limit.
    cdef double reach = peak + m.limit * (
        3 * sqrt(m.p1 * m.p1 + m.p2 * m.p2) + fabs(m.s1) + fabs(m.s3) + m.limit * (fabs(m.s2) + fabs(m.s4))
    )
    m.reach = reach * reach * (1 + 1e-9) if reach > 0 else INFINITY
    for i in range(m.bridge_count):
        low, high, offset, slope = bridges[i]
        m.bridges[i] = Bridge(low * low, high * high, offset, slope)
    return m


cdef inline bint seen(const Model* m, double* point) noexcept nogil:
    """Distorts in place, as OpenCV does. False unless some pixel looks at this very point."""
    cdef Sample sample
    cdef double[2] back
    cdef double x = point[0], y = point[1]
    if not (distort(m, x, y, True, &sample) and undistort(m, sample.x, sample.y, back)):
        return False
    if m.bridge_count:
        distort(m, x, y, False, &sample)
    point[0], point[1] = sample.x, sample.y
    return fabs(back[0] - x) + fabs(back[1] - y) < 1e-5 * (1 + fabs(x) + fabs(y))


def mapped(const double[:, :] points not None, before, coefficients, after, bint inverse):
    """Takes (N, 2) points through a 3x3 homography, the model of 12 coefficients or its inverse, and another."""
    if points.shape[1] != 2:
        raise ValueError(f"points must have shape (N, 2), got (N, {points.shape[1]})")
    cdef Model m = model(coefficients)
    cdef double[9] first = np.ravel(before).tolist(), last = np.ravel(after).tolist()
    cdef double[2] point
    cdef Py_ssize_t i
    result = np.empty((points.shape[0], 2))
    cdef double[:, ::1] out = result
    with nogil:
        for i in range(points.shape[0]):
            if not (
                through(first, points[i, 0], points[i, 1], point)
                and (undistort(&m, point[0], point[1], point) if inverse else seen(&m, point))
                and through(last, point[0], point[1], &out[i, 0])
            ):
                out[i, 0] = out[i, 1] = NAN
    return result
