"""Where a scene can block the environment's light: a sphere around its casters, and the floor that they stand on."""

from libc.math cimport sqrt

from pyraster._native.cluster cimport PrCluster
from pyraster.raster.casters cimport SOLID_MAPS, Caster, Casters, area_vector, dot
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.shadow_bounds cimport Bounds, corner_at, enclose, find_ground, no_bounds
from pyraster.raster.state cimport Part

import numpy as np

cdef enum:
    MOST_FLOOR_CLUSTERS = 256


cdef inline void corner_of(const Caster* caster, int corner, double* out) noexcept nogil:
    cdef int axis, k
    for axis in range(3):
        out[axis] = caster.box.centre[axis]
        for k in range(3):
            out[axis] += caster.box.half_edges[k][axis] * (1 if corner >> k & 1 else -1)


cdef bint fills_its_box(const Part* part) noexcept nogil:
    """Whether a flat mesh or a slab covers at least as much of its rectangle as a disc does."""
    cdef double x = part.mesh.whole.extent[0][0], y = part.mesh.whole.extent[1][0], z = part.mesh.whole.extent[2][0]
    cdef double[3][3] corners
    cdef double[3] normal
    cdef double area = 0
    cdef const PrCluster* cluster
    cdef int i, face, k
    for i in range(part.mesh.cluster_count if part.mesh.cluster_count <= MOST_FLOOR_CLUSTERS else 0):
        cluster = part.mesh.clusters + i
        for face in range(cluster.primitive_count):
            for k in range(3):
                corner_at(cluster, face, k, corners[k])
            area += sqrt(area_vector(corners[0], corners[1], corners[2], normal)) / 2
    return area > 0.75 * 4 * (x * y + y * z + z * x) * (1 if min(x, y, z) <= 1e-9 * (x + y + z) else 2)


cdef tuple floor_of(Caster* caster, const Part* part):
    """Its box's centre, and its half edges from the shortest on. None unless it is a thin, opaque rectangle."""
    if caster.maps != SOLID_MAPS or caster.shader_revision or not fills_its_box(part):
        return None
    order = sorted([(dot(caster.box.half_edges[k], caster.box.half_edges[k]), k) for k in range(3)])
    if not 100 * order[0][0] < order[1][0]:
        return None
    return np.array(caster.box.centre), np.array(caster.box.half_edges)[[k for _, k in order]]


def find_blockers(DrawList scene not None):
    """The sphere's centre and radius, the floor's item or -1, and its box or None. None if nothing can be blocked."""
    cdef Casters casters = Casters(scene)
    cdef Caster* records = <Caster*>casters.records.data
    cdef int i, corner, k, ground = find_ground(&scene.data, scene.camera.pose.position)
    cdef Bounds bounds = no_bounds()
    cdef double[3] point, centre
    cdef double squared = 0
    for i in range(casters.count):
        for corner in range(8 if records[i].maps and i != ground else 0):
            corner_of(records + i, corner, point)
            enclose(&bounds, point)
    for k in range(3):
        centre[k] = (bounds.low[k] + bounds.high[k]) / 2
    for i in range(casters.count):
        for corner in range(8 if records[i].maps and i != ground else 0):
            corner_of(records + i, corner, point)
            for k in range(3):
                point[k] -= centre[k]
            squared = max(dot(point, point), squared)
    if not 1e-50 < squared < 1e60:
        return None
    floor = None if ground < 0 else floor_of(records + ground, scene.data.parts + scene.data.items[ground].part)
    return (centre[0], centre[1], centre[2]), sqrt(squared), -1 if floor is None else ground, floor
