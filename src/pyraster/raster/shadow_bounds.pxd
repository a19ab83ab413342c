from pyraster._native.cluster cimport PrCluster
from pyraster.raster.state cimport Items


cdef struct Bounds:  # along three axes
    double low[3]
    double high[3]


cdef int find_ground(const Items* scene, const double* eye) noexcept nogil
cdef Bounds bounds_of_items(const Items* scene, const double* axes, int left_out) noexcept nogil


cdef inline void corner_at(const PrCluster* cluster, int face, int corner, double* out) noexcept nogil:
    cdef int k, vertex = cluster.corners[4 * face + corner]
    for k in range(3):
        out[k] = cluster.positions[vertex // 8 * 24 + vertex % 8 + 8 * k]


cdef inline Bounds no_bounds() noexcept nogil:
    cdef Bounds bounds
    cdef int i
    for i in range(3):
        bounds.low[i], bounds.high[i] = 1e300, -1e300
    return bounds


cdef inline void enclose(Bounds* bounds, const double* point) noexcept nogil:
    cdef int i
    for i in range(3):
        bounds.low[i], bounds.high[i] = min(point[i], bounds.low[i]), max(point[i], bounds.high[i])


cdef inline double span_of(const Bounds* bounds) noexcept nogil:
    """The longer side, across the first two axes."""
    return max(bounds.high[0] - bounds.low[0], bounds.high[1] - bounds.low[1])
