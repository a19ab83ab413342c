from pyraster._native.cluster cimport PrCluster, PrVertex
from pyraster.raster.state cimport Draw, Pass, Worker


cdef enum Plane:  # of the frustum. Primitives are cut by those before the far plane, in this order.
    NEAR_PLANE, LEFT_PLANE, RIGHT_PLANE, TOP_PLANE, BOTTOM_PLANE, FAR_PLANE


cdef struct Polygon:
    int count
    int winding  # the sign of its area on the screen; 0 for a line
    PrVertex vertices[8]
    bint on_edge[8]  # the side from this vertex to the next is part of the primitive's outline, not of a cut


cdef int outcode(const Pass* p, const double* h, double margin) noexcept nogil
cdef double signed_area(const double* a, const double* b, const double* c) noexcept nogil
cdef bint clip(
    const Pass* p, const Worker* worker, const Draw* draw, const PrCluster* cluster, int primitive, Polygon* out,
) noexcept nogil
cdef bint clip_corners(
    const double* homogeneous, const PrVertex* projected, int corners, int kept_winding, double near_key, Polygon* out,
) noexcept nogil
