"""Part of rasterization: takes a material's clip planes from the world to the tile that is being drawn.

A plane is linear in a sample's place on the screen and its depth key. So csrc/raster/fragment_filter.c can test each
sample with no shader, in any view, and after any vertex shader.
"""

from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from pyraster._native.cluster cimport PR_OUT_NEAR
from pyraster._native.tile cimport PR_SHAPE_TRIANGLE
from pyraster.raster.state cimport Draw

cdef enum Side:
    OUTSIDE, ACROSS, INSIDE


cdef void to_view(const Pass* p, const double* plane, double* out) noexcept nogil:
    """The plane's coefficients for X, Y, K and W, at a scale that float32 can hold."""
    cdef const double* to_world = &p.view.unprojection.to_world[0]
    cdef double offset = plane[3], size = 1e-300
    cdef int i
    for i in range(3):
        offset += plane[i] * p.view.unprojection.eye[i]
    for i in range(4):
        out[i] = plane[0] * to_world[i] + plane[1] * to_world[4 + i] + plane[2] * to_world[8 + i]
        out[i] += offset * to_world[12 + i]
        size += fabs(out[i])
    for i in range(4):
        out[i] /= size


cdef Side side_of_cluster(const Draw* draw, int cluster, const double* plane) noexcept nogil:
    bounds = draw.part.mesh.bounds + cluster // 8
    cdef double middle = 0, reach = 0, rate, magnitude, centre, extent
    cdef int axis, row
    if draw.shape != PR_SHAPE_TRIANGLE or draw.has_pivot or draw.part.shader.position.program:
        return ACROSS
    for axis in range(4):
        centre = bounds.centre[axis][cluster % 8] if axis < 3 else 1
        extent = bounds.extent[axis][cluster % 8] if axis < 3 else 0
        rate = magnitude = 0
        for row in range(4):
            rate += plane[row] * draw.matrix[4 * row + axis]
            magnitude += fabs(plane[row] * draw.matrix[4 * row + axis])
        middle += rate * centre
        reach += fabs(rate) * extent + 1e-4 * magnitude * (fabs(centre) + extent)  # the matrix is float32
    return INSIDE if middle > reach else OUTSIDE if middle < -reach else ACROSS


cdef bint find_planes(const Pass* p, const Worker* worker, const BinEntry* entry, PrFragmentFilter* out) noexcept nogil:
    """Lists the planes that may cut the entry's cluster. Returns False if one of them removes all of it."""
    cdef const Draw* draw = p.draws + entry.draw
    cdef double[4] plane
    cdef int i, k
    out.plane_count = 0
    for i in range(draw.part.shader.clip_plane_count):
        to_view(p, draw.part.shader.clip_planes + 4 * i, plane)
        side = side_of_cluster(draw, entry.cluster, plane)
        if side == OUTSIDE:
            return False
        if side == ACROSS:
            plane[3] += plane[0] * worker.tile.centre[0] + plane[1] * worker.tile.centre[1]
            for k in range(4):
                out.planes[out.plane_count][k] = plane[k]
            out.plane_count += 1
    return True


cdef void drop_points(Worker* worker, int count, PrFragmentFilter* planes) noexcept nogil:
    """A point stays or goes as a whole, by its centre. This marks the projected vertices, and uses up the planes."""
    cdef int32_t outside = PR_OUT_NEAR
    cdef double x, y, by_key
    cdef int i, k
    for i in range(count):
        vertex = &worker.vertices[i]
        x, y = <double>vertex.x - worker.tile.centre[0], <double>vertex.y - worker.tile.centre[1]
        for k in range(planes.plane_count):
            by_key = planes.planes[k][2] * <double>vertex.depth_key
            if planes.planes[k][0] * x + planes.planes[k][1] * y + by_key + planes.planes[k][3] < -(
                1e-6 * fabs(by_key) + (fabs(planes.planes[k][0]) + fabs(planes.planes[k][1])) / 8
            ):
                vertex.x = NAN
                memcpy(&vertex.y, &outside, sizeof(outside))
    planes.plane_count = 0
