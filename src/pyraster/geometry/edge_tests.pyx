# cython: boundscheck=False, wraparound=False
"""The loops over a mesh's triangles that find its creases and its contours, for feature_edges.py.

An edge belongs to the later of its two triangles. Each result has a byte for each triangle, with a bit for each edge.
"""

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t

from pyraster._native.runtime cimport parallel_for
from pyraster.geometry.neighbours cimport NO_NEIGHBOUR

import numpy as np

cdef enum:
    BLOCK = 32  # neighbouring triangles whose planes share one range
    BLOCKS_A_TASK = 256


cdef struct Plane:  # a unit normal, or 0 without an area, and then the offset: v . (x, y, z, 1) is 0 on it
    float v[4]


cdef struct Range:  # of the planes that a block's smooth edges lie between
    Plane low, high


cdef struct Mesh:
    const void* positions
    bint is_double
    const int32_t* triangles
    const int32_t* neighbours
    int64_t count
    double centre[3]  # the planes are measured from it
    float least_cosine
    Plane* planes
    Range* ranges
    uint8_t* creases
    uint8_t* smooth  # the other edges between two triangles with an area
    float eye[4]
    uint8_t* contours


cdef inline int64_t task_end(const Mesh* mesh, int64_t task) noexcept nogil:
    return min((task + 1) * BLOCK * BLOCKS_A_TASK, mesh.count)


cdef void find_planes(void* context, int64_t task, int worker) noexcept nogil:
    cdef Mesh mesh = (<Mesh*>context)[0]
    cdef double[3][3] p
    cdef double[3] u, v, normal
    cdef double length, scale
    cdef int64_t triangle, at
    cdef int corner, axis
    for triangle in range(task * BLOCK * BLOCKS_A_TASK, task_end(&mesh, task)):
        for corner in range(3):
            for axis in range(3):
                at = 3 * <int64_t>mesh.triangles[3 * triangle + corner] + axis
                p[corner][axis] = (<double*>mesh.positions)[at] if mesh.is_double else (<float*>mesh.positions)[at]
        for axis in range(3):
            u[axis], v[axis] = p[1][axis] - p[0][axis], p[2][axis] - p[0][axis]
        normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
        length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
        # The normal of a triangle whose corners lie on a line, to within float32's rounding, means nothing.
        scale = 1 / length if length > 1e-7 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]) else 0
        length = 0
        for axis in range(3):
            mesh.planes[triangle].v[axis] = normal[axis] * scale
            length -= normal[axis] * scale * (p[0][axis] - mesh.centre[axis])
        mesh.planes[triangle].v[3] = length


cdef inline float cosine_of(const Plane* a, const Plane* b) noexcept nogil:
    return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2]


cdef inline Plane plane_across(const Mesh* mesh, int32_t neighbour) noexcept nogil:
    """Turned to the same side of the surface, if the two triangles are wound against each other."""
    cdef Plane plane = mesh.planes[neighbour >> 1]
    cdef int i
    for i in range(4):
        plane.v[i] *= 1 - 2 * (neighbour & 1)
    return plane


cdef inline void widen(Range* bounds, const Plane* plane) noexcept nogil:
    cdef int i
    for i in range(4):
        bounds.low.v[i], bounds.high.v[i] = min(bounds.low.v[i], plane.v[i]), max(bounds.high.v[i], plane.v[i])


cdef void sort_edges(void* context, int64_t task, int worker) noexcept nogil:
    cdef Mesh mesh = (<Mesh*>context)[0]
    cdef Range bounds
    cdef Plane own, other
    cdef int64_t triangle
    cdef int32_t neighbour
    cdef int edge, creases, smooth
    for triangle in range(task * BLOCK * BLOCKS_A_TASK, task_end(&mesh, task)):
        if triangle % BLOCK == 0:
            bounds.low = bounds.high = mesh.planes[triangle]
        own, creases, smooth = mesh.planes[triangle], 0, 0
        widen(&bounds, &own)
        for edge in range(3 if cosine_of(&own, &own) > 0 else 0):
            neighbour = mesh.neighbours[3 * triangle + edge]
            if neighbour == NO_NEIGHBOUR:
                creases |= 1 << edge
            elif neighbour >> 1 < triangle:
                other = plane_across(&mesh, neighbour)
                if cosine_of(&other, &other) == 0:
                    continue
                if cosine_of(&own, &other) < mesh.least_cosine:
                    creases |= 1 << edge
                else:
                    smooth |= 1 << edge
                    widen(&bounds, &other)
        mesh.creases[triangle], mesh.smooth[triangle], mesh.ranges[triangle // BLOCK] = creases, smooth, bounds


cdef inline bint faces(const Plane* plane, const float* eye) noexcept nogil:
    return (plane.v[0] * eye[0] + plane.v[1] * eye[1]) + (plane.v[2] * eye[2] + plane.v[3] * eye[3]) > 0


cdef inline bint may_fold(const Range* bounds, const float* eye) noexcept nogil:
    cdef float middle = 0, reach = 0
    cdef int i
    for i in range(4):
        middle += (bounds.high.v[i] + bounds.low.v[i]) * eye[i]
        reach += (bounds.high.v[i] - bounds.low.v[i] + <float>1e-5 * fabs(bounds.high.v[i])) * fabs(eye[i])
    return not fabs(middle) > reach


cdef void find_folds(void* context, int64_t task, int worker) noexcept nogil:
    cdef Mesh mesh = (<Mesh*>context)[0]
    cdef Plane other
    cdef int64_t block, triangle, end = task_end(&mesh, task)
    cdef int edge
    for block in range(task * BLOCKS_A_TASK, (end + BLOCK - 1) // BLOCK):
        if not may_fold(mesh.ranges + block, mesh.eye):
            continue
        for triangle in range(block * BLOCK, min((block + 1) * BLOCK, end)):
            for edge in range(3):
                if mesh.smooth[triangle] >> edge & 1:
                    other = plane_across(&mesh, mesh.neighbours[3 * triangle + edge])
                    if faces(&other, mesh.eye) != faces(mesh.planes + triangle, mesh.eye):
                        mesh.contours[triangle] |= 1 << edge


cdef void* address(array) except? NULL:
    return <void*><size_t>array.ctypes.data


cdef class EdgeTests:
    """Of C-contiguous positions, and triangles and their neighbours as int32. The caller has checked the indices."""

    cdef Mesh mesh
    cdef tuple owners
    cdef readonly object creases  # and borders
    cdef readonly size_t nbytes

    def __cinit__(self, positions, triangles, neighbours, centre, float least_cosine, int threads):
        mesh, count = &self.mesh, len(triangles)
        planes, ranges = np.empty((count, 4), np.float32), np.empty((count // BLOCK + 1, 8), np.float32)
        self.creases, smooth = np.empty(count, np.uint8), np.empty(count, np.uint8)
        self.owners, self.nbytes = (neighbours, planes, ranges, smooth), planes.nbytes + ranges.nbytes + 2 * count
        mesh.positions, mesh.is_double, mesh.count = address(positions), positions.dtype == np.float64, count
        mesh.triangles, mesh.neighbours = <int32_t*>address(triangles), <int32_t*>address(neighbours)
        mesh.planes, mesh.ranges = <Plane*>address(planes), <Range*>address(ranges)
        mesh.creases, mesh.smooth = <uint8_t*>address(self.creases), <uint8_t*>address(smooth)
        mesh.centre, mesh.least_cosine = centre, least_cosine
        with nogil:
            parallel_for(mesh.count // (BLOCK * BLOCKS_A_TASK) + 1, threads, find_planes, mesh)
            parallel_for(mesh.count // (BLOCK * BLOCKS_A_TASK) + 1, threads, sort_edges, mesh)

    def contours(self, eye, int threads):
        """The smooth edges where the surface turns away from an eye, which is homogeneous."""
        cdef Mesh mesh = self.mesh
        cdef int axis
        result = np.zeros(mesh.count, np.uint8)
        mesh.contours, mesh.eye[3] = <uint8_t*>address(result), eye[3]
        for axis in range(3):
            mesh.eye[axis] = eye[axis] - eye[3] * mesh.centre[axis]
        with nogil:
            parallel_for(mesh.count // (BLOCK * BLOCKS_A_TASK) + 1, threads, find_folds, &mesh)
        return result
