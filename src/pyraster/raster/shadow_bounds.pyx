"""Where in a scene a shadow can fall.

Most scenes stand on one large floor that cannot shadow itself. Seen from a light, shadows then lie only where the other
items do, so no map need cover the rest of the floor.
"""

from libc.math cimport fabs, sqrt

from pyraster._native.shader cimport PR_ALPHA_BLEND, PR_SIDE_BOTH, PR_SIDE_FRONT
from pyraster.raster.casters cimport Box, area_vector, box_of, dot
from pyraster.raster.state cimport Item, Part

cdef enum:
    MOST_FACES = 12  # of a ground that is not flat: a box has this many


cdef Bounds bounds_of_items(const Items* scene, const double* axes, int left_out) noexcept nogil:
    """Along the three rows of `axes`, of the boxes of all the items but one."""
    cdef Bounds bounds = no_bounds()
    cdef Box box
    cdef double middle, reach
    cdef int i, axis, k
    for i in range(scene.count):
        if i == left_out or not scene.parts[scene.items[i].part].mesh.cluster_count:
            continue
        box_of(scene.items + i, scene.parts + scene.items[i].part, &box)
        for axis in range(3):
            middle, reach = dot(axes + 3 * axis, box.centre), 0
            for k in range(3):
                reach += fabs(dot(axes + 3 * axis, box.half_edges[k]))
            bounds.low[axis] = min(middle - reach, bounds.low[axis])
            bounds.high[axis] = max(middle + reach, bounds.high[axis])
    return bounds


cdef bint is_slab_seen_from_outside(const Item* item, const Part* part, const double* eye) noexcept nogil:
    """Whether its box is much thinner than it is wide, unlike a room's, and the eye is not between its wide faces."""
    cdef Box box
    cdef double[3] origin = [0, 0, 0], normal
    cdef int i, j, k
    box_of(item, part, &box)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        if 100 * dot(box.half_edges[i], box.half_edges[i]) < min(
            dot(box.half_edges[j], box.half_edges[j]), dot(box.half_edges[k], box.half_edges[k]),
        ):
            area_vector(origin, box.half_edges[j], box.half_edges[k], normal)
            return fabs(dot(normal, eye) - dot(normal, box.centre)) > fabs(dot(normal, box.half_edges[i]))
    return False


cdef double convex_area(const PrCluster* cluster, double tolerance) noexcept nogil:
    """The area of its triangles if no corner is in front of any of them; else -1."""
    cdef double[3 * MOST_FACES][3] corners
    cdef double[3] normal
    cdef double length, area = 0
    cdef int face, i
    for i in range(3 * cluster.primitive_count):
        corner_at(cluster, i // 3, i % 3, corners[i])
    for face in range(cluster.primitive_count):
        length = sqrt(area_vector(corners[3 * face], corners[3 * face + 1], corners[3 * face + 2], normal))
        area += length / 2
        for i in range(3 * cluster.primitive_count):
            if not dot(normal, corners[i]) - dot(normal, corners[3 * face]) <= tolerance * length:
                return -1
    return area


cdef bint may_shadow_itself(const Item* item, const Part* part, const double* eye) noexcept nogil:
    """Not if it is flat, or if it is convex and only its outside can be seen."""
    cdef double x = part.mesh.whole.extent[0][0], y = part.mesh.whole.extent[1][0], z = part.mesh.whole.extent[2][0]
    cdef double tolerance = 1e-6 * (x + y + z)
    if min(x, y, z) <= 1e-9 * (x + y + z):
        return False
    if part.mesh.corners != 3 or part.mesh.cluster_count != 1 or part.mesh.primitive_count > MOST_FACES:
        return True
    cdef double area = convex_area(part.mesh.clusters, tolerance)
    if area < 0 or part.shader.side == PR_SIDE_FRONT:
        return area < 0
    if part.shader.side != PR_SIDE_BOTH or part.shader.discard >= 0 or part.shader.alpha_mode >= PR_ALPHA_BLEND:
        return True
    if part.shader.clip_plane_count:
        return True
    cdef bint fills_its_box = fabs(area - 8 * (x * y + y * z + z * x)) < 1e-5 * area
    return not (fills_its_box and is_slab_seen_from_outside(item, part, eye))


cdef int find_ground(const Items* scene, const double* eye) noexcept nogil:
    """The largest item, if only the others can shadow it and they keep to their boxes; else -1."""
    cdef Box box
    cdef const Part* part
    cdef double size, largest = 0
    cdef int i, k, ground = -1
    for i in range(scene.count):
        part = scene.parts + scene.items[i].part
        if part.shader.position.program:
            return -1
        box_of(scene.items + i, part, &box)
        size = 0
        for k in range(3 if part.mesh.cluster_count else 0):
            size += dot(box.half_edges[k], box.half_edges[k])
        if size > largest:
            ground, largest = i, size
    if ground < 0 or may_shadow_itself(scene.items + ground, scene.parts + scene.items[ground].part, eye):
        return -1
    return ground
