"""Marks where the walls of rooms are in a shadow map, so that the filter lets no light through their seams.

A wall is any large flat triangle. One that the light sees edge-on, as a sun straight overhead does, covers no texel.
Where several meet in a corner, too few texels lie on each to tell its plane. csrc/shade/shadow_filter.h treats both.
"""

from libc.math cimport fabs, sqrt

from pyraster._native.cluster cimport PrCluster, PrClusterBounds
from pyraster._native.lighting cimport PR_WALL_CELL_BITS, PR_WALL_CORNER, PR_WALL_EDGE_ON
from pyraster._native.pose cimport pr_affine_multiply
from pyraster.geometry.clusters cimport Attribute
from pyraster.raster.casters cimport area_vector, dot

# All in texels.
cdef double EDGE_ON = 8  # a triangle that is narrower in the map covers no 2x2 of them toward its ends
cdef double LEAST_WIDTH = 12  # of a wall's triangle, in the scene
cdef double LEAST_SHARE = 2048  # of a cluster's size squared, for each triangle; finer meshes are not searched


cdef inline void mark(const WallMarker* marker, double x, double y, int bit) noexcept nogil:
    cdef double column, row
    cdef int i, stride = marker.map.width >> PR_WALL_CELL_BITS
    for i in range(4):
        column, row = x + (WALL_REACH if i & 1 else -WALL_REACH), y + (WALL_REACH if i & 2 else -WALL_REACH)
        if 0 <= column < marker.map.width and 0 <= row < marker.map.height:
            marker.cells[(<int>row >> PR_WALL_CELL_BITS) * stride + (<int>column >> PR_WALL_CELL_BITS)] |= bit


cdef void mark_line(const WallMarker* marker, const double* start, const double* end, int bits) noexcept nogil:
    cdef int[2] size = [marker.map.width, marker.map.height]
    cdef double first = 0, last = 1, enter, leave, length = 0, share
    cdef int i, step
    for i in range(2):
        enter, leave = -WALL_REACH - start[i], size[i] + WALL_REACH - start[i]
        if end[i] != start[i]:
            enter, leave = enter / (end[i] - start[i]), leave / (end[i] - start[i])
            first, last = max(min(enter, leave), first), min(max(enter, leave), last)
        elif enter > 0 or leave < 0:
            return
        length += fabs(end[i] - start[i])
    if not (first <= last and length < 1e12):
        return
    cdef int steps = <int>((last - first) * length / 2) + 1
    for step in range(steps + 1):
        share = first + (last - first) * step / steps
        mark(marker, start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share, bits)


cdef double width_of(const double* corners) noexcept nogil:
    """A triangle's height over its longest edge."""
    cdef double[3] vector
    cdef double most = 0
    cdef int i, k
    for i in range(3):
        for k in range(3):
            vector[k] = corners[3 * ((i + 1) % 3) + k] - corners[3 * i + k]
        most = max(dot(vector, vector), most)
    return sqrt(area_vector(corners, corners + 3, corners + 6, vector) / most)


cdef bint is_rounded(const double* m, const PrCluster* cluster, int index, Attribute normals) noexcept nogil:
    """Whether a triangle's normals turn toward or away from the light across it, as on the outline of a ball."""
    cdef double[3] origin = [0, 0, 0], ray, turn
    cdef const float* first
    cdef const float* other
    cdef int i, k
    if not normals.values:
        return False
    cdef double squared = area_vector(origin, m, m + 4, ray)
    first = normals.values + <size_t>cluster.vertices[cluster.corners[4 * index]] * normals.width
    for i in range(1, 3):
        other = normals.values + <size_t>cluster.vertices[cluster.corners[4 * index + i]] * normals.width
        for k in range(3):
            turn[k] = other[k] - first[k]
        if dot(turn, ray) * dot(turn, ray) > 1e-4 * squared:
            return True
    return False


cdef bint mark_triangle(const WallMarker* marker, const double* m, const PrCluster* cluster, int index) noexcept nogil:
    cdef double[9] flat, solid  # x and y in the map; and the same with the depth, in texels too
    cdef double[3] position
    cdef double w, farthest = 0
    cdef int i, k, vertex
    for i in range(3):
        vertex = cluster.corners[4 * index + i]
        for k in range(3):
            position[k] = cluster.positions[vertex // 8 * 24 + vertex % 8 + 8 * k]
        for k in range(3):
            solid[3 * i + k] = dot(m + 4 * k, position) + m[4 * k + 3]
        w = solid[3 * i + 2] if marker.map.is_perspective else 1
        if not w > 0:
            return False
        flat[3 * i], flat[3 * i + 1], flat[3 * i + 2] = solid[3 * i] / w, solid[3 * i + 1] / w, 0
        farthest = max(w, farthest)
    for i in range(3):
        solid[3 * i], solid[3 * i + 1] = flat[3 * i], flat[3 * i + 1]
        solid[3 * i + 2] /= marker.map.texel * farthest
    cdef double width = width_of(solid)
    if not width > LEAST_WIDTH:
        return False
    cdef double seen_width = width_of(flat)
    cdef int bits = PR_WALL_CORNER | (PR_WALL_EDGE_ON if seen_width < min(width / 8, EDGE_ON) else 0)
    for i in range(3):
        mark(marker, flat[3 * i], flat[3 * i + 1], PR_WALL_CORNER)
        if seen_width < width / 2:  # its corners look sharp, and stay too narrow far along its edges
            mark_line(marker, flat + 3 * i, flat + 3 * ((i + 1) % 3), bits)
    return True


cdef double size_in_texels(
    const WallMarker* marker, const double* m, const double* scales, const PrClusterBounds* box, int lane,
) noexcept nogil:
    cdef double size = 0, depth = m[11]
    cdef int k
    for k in range(3):
        size, depth = size + 2 * scales[k] * box.extent[k][lane], depth + m[8 + k] * box.centre[k][lane]
    return size / (marker.map.texel * (depth if marker.map.is_perspective else 1))


cdef bint mark_walls(const WallMarker* marker, const Item* item, const Part* part) noexcept nogil:
    """Returns whether the item has any."""
    cdef double[12] model = (<Item*>item).m, m
    cdef double[3] scales
    cdef const PrCluster* cluster
    cdef double size
    cdef Py_ssize_t number
    cdef int i
    cdef bint has_walls = False
    for i in range(3):
        scales[i] = sqrt(model[i] * model[i] + model[4 + i] * model[4 + i] + model[8 + i] * model[8 + i])
        model[4 * i + 3] += dot(model + 4 * i, part.mesh.origin) - marker.origin[i]
    pr_affine_multiply(marker.matrix, model, m)
    for number in range(part.mesh.cluster_count):
        cluster = part.mesh.clusters + number
        size = size_in_texels(marker, m, scales, part.mesh.bounds + number // 8, number % 8)
        for i in range(cluster.primitive_count if size * size > LEAST_SHARE * cluster.primitive_count else 0):
            has_walls |= not is_rounded(m, cluster, i, part.mesh.normals) and mark_triangle(marker, m, cluster, i)
    return has_walls
