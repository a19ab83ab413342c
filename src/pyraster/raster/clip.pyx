"""The clipping stage: cuts a primitive by the near plane and the guard band (Sutherland and Hodgman 1974).

Takes a triangle or line with a vertex that vertex.pyx marked as outside. Hands rasterize.pyx the polygon that is left.
It works in homogeneous coordinates, in float64.

Two triangles that share an edge must cut it at the same point, or a crack opens. So every primitive meets the planes in
one order, each cut is measured from the vertex that is inside, and a vertex that needs no clipping stays where the
vertex stage put it.
"""

from libc.math cimport fabs, fmax, fmin, isfinite, isnan
from libc.string cimport memcpy

from pyraster._native.cluster cimport PR_GUARD_BAND, PR_SUBPIXELS
from pyraster.raster.vertex cimport corner_of, homogeneous_of

cdef enum:
    PLANES = 5
    ROOM = 8  # each plane adds at most one vertex to a convex polygon

cdef double ROUNDING = 1e-6  # an outcode counts a vertex this near a plane, in proportion, as on it


cdef struct Point:
    double h[4]  # X, Y, K, W
    int vertex  # which corner it is, if it is inside all the planes; else -1
    bint on_edge


cdef inline double height_over_plane(const double* h, int plane, double limit) noexcept nogil:
    """Positive on the inner side. `limit` is where the plane lies: a view coordinate, or a depth key."""
    cdef double value = h[2] if plane == NEAR_PLANE or plane == FAR_PLANE else h[(plane - LEFT_PLANE) // 2]
    if plane == LEFT_PLANE or plane == TOP_PLANE or plane == FAR_PLANE:
        return value - limit * h[3]
    return limit * h[3] - value


cdef inline double height_over(const Point* point, int plane, double near_key) noexcept nogil:
    """With the side planes at the guard band."""
    cdef double side = -PR_GUARD_BAND if plane == LEFT_PLANE or plane == TOP_PLANE else PR_GUARD_BAND
    cdef double height = height_over_plane(&point.h[0], plane, near_key if plane == NEAR_PLANE else side)
    return fmax(height, 0) if point.vertex >= 0 else height


cdef int outcode(const Pass* p, const double* h, double margin) noexcept nogil:
    """A bit for each `Plane` that a vertex is outside, with the side planes `margin` beyond the image's edges."""
    frustum = &p.view.frustum
    margin += 0 if p.lens else PR_SUBPIXELS // 2  # from the outermost samples to the image's edge
    cdef double[6] limits = [
        frustum.near_key, frustum.sample_box[0] - margin, frustum.sample_box[2] + margin,
        frustum.sample_box[1] - margin, frustum.sample_box[3] + margin, frustum.far_key,
    ]
    cdef double size
    cdef int plane, bits = (not h[3] > 0 or isnan(h[2])) << NEAR_PLANE
    for plane in range(FAR_PLANE + 1):
        size = h[2] if plane == NEAR_PLANE or plane == FAR_PLANE else h[3] * frustum.scale_x
        bits |= (height_over_plane(h, plane, limits[plane]) < -ROUNDING * fabs(size)) << plane
    return bits


cdef inline Point crossing(const Point* inside, double above, const Point* outside, double below) noexcept nogil:
    cdef Point point
    cdef double share = above / (above - below)
    cdef int i
    for i in range(4):
        point.h[i] = inside.h[i] + share * (outside.h[i] - inside.h[i])
    point.vertex, point.on_edge = -1, False
    return point


cdef int cut(const Point* points, int count, bint is_closed, int plane, double near_key, Point* out) noexcept nogil:
    cdef int i, kept = 0
    cdef const Point* after
    cdef double here, there
    for i in range(count):
        after = points + (i + 1) % count
        here, there = height_over(points + i, plane, near_key), height_over(after, plane, near_key)
        if here >= 0 and kept < ROOM:
            out[kept] = points[i]
            kept += 1
        if (here >= 0) != (there >= 0) and kept < ROOM and (is_closed or i == 0):
            if here >= 0:
                out[kept] = crossing(points + i, here, after, there)
            else:
                out[kept] = crossing(after, there, points + i, here)
            out[kept].on_edge = here < 0 and points[i].on_edge
            kept += 1
    return kept


cdef double signed_area(const double* a, const double* b, const double* c) noexcept nogil:
    """Has the sign of a triangle's winding on the screen. The corners are homogeneous, and may be behind the eye."""
    return a[0] * (b[1] * c[3] - b[3] * c[1]) + a[1] * (b[3] * c[0] - b[0] * c[3]) + a[3] * (b[0] * c[1] - b[1] * c[0])


cdef inline int winding_of(const Point* points) noexcept nogil:
    cdef double area = signed_area(&points[0].h[0], &points[1].h[0], &points[2].h[0])
    return (area > 0) - (area < 0)


cdef bint clip(
    const Pass* p, const Worker* worker, const Draw* draw, const PrCluster* cluster, int primitive, Polygon* out,
) noexcept nogil:
    """Returns whether any of a triangle or line of the cluster that was projected last is left to draw."""
    cdef double[3][4] homogeneous
    cdef PrVertex[3] projected
    cdef int i, vertex, corners = draw.part.mesh.corners
    if corners == 1:
        return False
    for i in range(corners):
        vertex = corner_of(cluster, primitive, i)
        homogeneous_of(worker, draw, cluster, vertex, homogeneous[i])
        projected[i] = worker.vertices[vertex]
    return clip_corners(&homogeneous[0][0], projected, corners, draw.kept_winding, p.view.frustum.near_key, out)


cdef bint clip_corners(
    const double* homogeneous, const PrVertex* projected, int corners, int kept_winding, double near_key, Polygon* out,
) noexcept nogil:
    """As `clip`, given each corner's X, Y, K and W, and what projection made of it."""
    cdef Point[2][ROOM] buffers
    cdef Point* point
    cdef int i, count = corners
    cdef double x, y, depth_key
    for i in range(corners):
        point = &buffers[0][i]
        memcpy(point.h, homogeneous + 4 * i, sizeof(point.h))
        point.vertex, point.on_edge = -1 if isnan(projected[i].x) else i, True
    out.winding = winding_of(buffers[0]) if corners == 3 else 0
    if out.winding * kept_winding < 0:
        return False
    for i in range(PLANES):
        count = cut(buffers[i % 2], count, corners == 3, i, near_key, buffers[1 - i % 2])
        if count < corners:
            return False
    out.count = count
    for i in range(count):
        point = &buffers[PLANES % 2][i]
        out.on_edge[i] = point.on_edge
        if point.vertex >= 0:
            out.vertices[i] = projected[point.vertex]
            continue
        x, y, depth_key = point.h[0] / point.h[3], point.h[1] / point.h[3], point.h[2] / point.h[3]
        if not (point.h[3] > 0 and isfinite(x + y + depth_key)):
            return False
        out.vertices[i] = PrVertex(
            fmin(fmax(x, -PR_GUARD_BAND), PR_GUARD_BAND), fmin(fmax(y, -PR_GUARD_BAND), PR_GUARD_BAND),
            fmin(depth_key, near_key), 1 / point.h[3],
        )
    return True
