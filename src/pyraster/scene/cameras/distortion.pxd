from libc.math cimport fabs, sqrt

cdef enum:
    MOST_BRIDGES = 17  # one for each of at most three poles, six turning points and eight dips


cdef struct Bridge:  # as in radial_range.py, but with squared radii
    double low, high, offset, slope


cdef struct Model:
    double k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4
    double limit  # a squared radius just past the first radial fold
    double reach  # a squared distorted radius beyond which no pixel has a ray
    int bridge_count
    Bridge bridges[MOST_BRIDGES]


cdef struct Sample:
    double x, y  # distorted
    double xx, xy, yx, yy, determinant  # the Jacobian


cdef inline bint distort(const Model* m, double x, double y, bint bridged, Sample* out) noexcept nogil:
    """False past the fold. Unless `bridged`, this is OpenCV's formula even next to a pole."""
    cdef double r2 = x * x + y * y
    cdef double below = 1 / (1 + r2 * (m.k4 + r2 * (m.k5 + r2 * m.k6)))
    cdef double radial = (1 + r2 * (m.k1 + r2 * (m.k2 + r2 * m.k3))) * below
    cdef double slope = below * (
        m.k1 + r2 * (2 * m.k2 + r2 * 3 * m.k3) - radial * (m.k4 + r2 * (2 * m.k5 + r2 * 3 * m.k6))
    )
    cdef const Bridge* bridge
    cdef int i
    for i in range(m.bridge_count if bridged else 0):
        bridge = &m.bridges[i]
        if bridge.low < r2 < bridge.high:
            radial = bridge.slope + bridge.offset / sqrt(r2)
            slope = (bridge.slope - radial) / (2 * r2)
    cdef double shared = radial + 2 * (m.p1 * y + m.p2 * x)
    cdef double x_slope = 2 * (x * slope + m.p2 + m.s1 + 2 * m.s2 * r2)
    cdef double y_slope = 2 * (y * slope + m.p1 + m.s3 + 2 * m.s4 * r2)
    out.x = x * shared + r2 * (m.p2 + m.s1 + m.s2 * r2)
    out.y = y * shared + r2 * (m.p1 + m.s3 + m.s4 * r2)
    out.xx, out.xy = shared + x * (x_slope + 2 * m.p2), y * x_slope + 2 * m.p1 * x
    out.yx, out.yy = x * y_slope + 2 * m.p2 * y, shared + y * (y_slope + 2 * m.p1)
    out.determinant = out.xx * out.yy - out.xy * out.yx
    return r2 < m.limit and radial > 0 and out.determinant > 0


cdef inline bint through(const double* h, double x, double y, double* out) noexcept nogil:
    """Applies a homography. False beyond its horizon."""
    cdef double w = h[6] * x + h[7] * y + h[8]
    out[0], out[1] = (h[0] * x + h[1] * y + h[2]) / w, (h[3] * x + h[4] * y + h[5]) / w
    return w > 0 and fabs(out[0]) + fabs(out[1]) < 1e100


cdef Model model(coefficients)
cdef bint undistort(const Model* m, double goal_x, double goal_y, double* out) noexcept nogil
