# cython: boundscheck=False, wraparound=False
"""MikkTSpace: the tangents that normal maps are baked against, and that glTF prescribes for a mesh that has none.

From Mikkelsen 2008, "Simulation of wrinkled surfaces revisited". Around a vertex, the faces that share edges and lie
the same way up in the texture form a fan. A fan's tangent is the mean of its faces', weighted by their angles.
"""

from libc.math cimport M_PI, fabs, sqrt
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp

from pyraster.math.vectors cimport add_scaled, dot

import numpy as np


cdef int64_t[::1] weld(const uint32_t[:, ::1] rows):
    """For each row, the first that equals it."""
    cdef size_t mask = (1 << int(2 * rows.shape[0]).bit_length()) - 1, at, size = 4 * rows.shape[1]
    cdef int64_t[::1] table = np.full(mask + 1, -1, np.int64), first = np.empty(rows.shape[0], np.int64)
    cdef uint64_t code
    cdef Py_ssize_t i, k
    for i in range(rows.shape[0]):
        code = 0
        for k in range(rows.shape[1]):
            code = (code ^ code >> 29 ^ rows[i, k]) * 0x9E3779B97F4A7C15ULL
        at = code >> 32 & mask
        while table[at] >= 0 and memcmp(&rows[table[at], 0], &rows[i, 0], size):
            at = (at + 1) & mask
        if table[at] < 0:
            table[at] = i
        first[i] = table[at]
    return first


cdef inline int64_t corner_after(int64_t corner, int steps) noexcept nogil:
    return corner - corner % 3 + (corner + steps) % 3


cdef inline int64_t root_of(int64_t* parents, int64_t corner) noexcept nogil:
    while parents[corner] != corner:
        parents[corner] = parents[parents[corner]]
        corner = parents[corner]
    return corner


cdef int64_t[::1] find_fans(const int64_t[::1] places, const int8_t[::1] signs, Py_ssize_t vertex_count):
    """For each corner, the one that stands for its fan. `places` are the corners' welded vertices."""
    cdef int64_t[::1] fans = np.arange(places.shape[0], dtype=np.int64), following = np.empty_like(fans)
    cdef int64_t[::1] firsts = np.full(vertex_count, -1, np.int64)
    cdef int64_t[:, ::1] leaving = np.full((vertex_count, 2), -1, np.int64)  # by an edge's far end, and by sign
    cdef int64_t corner, other, vertex
    for corner in range(places.shape[0]):
        if signs[corner // 3]:
            following[corner], firsts[places[corner]] = firsts[places[corner]], corner
    for vertex in range(vertex_count):
        corner = firsts[vertex]
        while corner >= 0:
            leaving[places[corner_after(corner, 1)], <int>(signs[corner // 3] > 0)] = corner
            corner = following[corner]
        corner = firsts[vertex]
        while corner >= 0:
            other = leaving[places[corner_after(corner, 2)], <int>(signs[corner // 3] > 0)]
            if other >= 0 and places[other] == vertex:
                other = root_of(&fans[0], other)
                fans[root_of(&fans[0], corner)] = other
            corner = following[corner]
    for corner in range(places.shape[0]):
        fans[corner] = root_of(&fans[0], corner)
    return fans


cdef inline void flatten(double* vector, const double* normal) noexcept nogil:
    """Makes it a unit vector at right angles to the normal, or zero."""
    add_scaled(vector, -dot(vector, normal), normal)
    cdef double length = sqrt(dot(vector, vector)), scale = 1 / length if length > 0 else 0
    vector[0], vector[1], vector[2] = vector[0] * scale, vector[1] * scale, vector[2] * scale


cdef inline double arc_cosine(double cosine) noexcept nogil:
    """Within 7e-5, and the same on any CPU. Abramowitz and Stegun 1964, formula 4.4.45."""
    cdef double x = min(fabs(cosine), 1)
    cdef double angle = sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - x * 0.0187293)))
    return angle if cosine >= 0 else M_PI - angle


cdef void weigh_corners(
    const double[:, ::1] positions, const double[:, ::1] normals, const float[:, ::1] uvs,
    const uint32_t[:, ::1] indices, double[:, ::1] shares, int8_t[::1] signs,
) noexcept nogil:
    """Each corner's tangent times its angle, and each face's handedness, or 0 if it has no area in the texture."""
    cdef double[2][3] edges
    cdef double[2][2] steps
    cdef double[3] along, tangent
    cdef double area, angle
    cdef Py_ssize_t face, start, end
    cdef int corner, i, k
    for face in range(indices.shape[0]):
        for corner in range(3):
            for i in range(2):
                start, end = indices[face, corner], indices[face, (corner + i + 1) % 3]
                for k in range(3):
                    edges[i][k] = positions[end, k] - positions[start, k]
            if corner == 0:
                for i in range(2):
                    for k in range(2):
                        steps[i][k] = <double>uvs[indices[face, i + 1], k] - uvs[indices[face, 0], k]
                area = steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]
                signs[face] = (area < 0) - (area > 0)  # v runs down the image, and the bitangent up
                for k in range(3):
                    along[k] = (edges[1][k] * steps[0][1] - edges[0][k] * steps[1][1]) * signs[face]
            tangent = along
            flatten(tangent, &normals[indices[face, corner], 0])
            flatten(edges[0], &normals[indices[face, corner], 0])
            flatten(edges[1], &normals[indices[face, corner], 0])
            angle = arc_cosine(dot(edges[0], edges[1]))
            for k in range(3):
                shares[3 * face + corner, k] = tangent[k] * angle


def mikktspace(positions, unit_normals, uvs, indices):
    """Returns each new vertex's old row, the triangles over the new vertices, and (N, 4) tangents of any length.

    The old vertices come first. One that lies in several fans is repeated after them.
    """
    cdef Py_ssize_t count = len(positions), total = count, corner, fan, vertex, k
    cdef double[:, ::1] shares = np.empty((indices.size, 3))
    cdef int8_t[::1] signs = np.empty(len(indices), np.int8)
    weigh_corners(positions.astype(np.float64), unit_normals, uvs, indices, shares, signs)
    keys = np.hstack([(each + 0).view(np.uint32) for each in (positions, unit_normals.astype(np.float32), uvs)])
    cdef int64_t[::1] fans = find_fans(np.asarray(weld(keys))[indices.ravel()], signs, count)
    for corner in range(fans.shape[0]):
        if fans[corner] != corner:
            add_scaled(&shares[fans[corner], 0], 1, &shares[corner, 0])

    cdef uint32_t[::1] corners = indices.flatten(), rows = np.arange(count + indices.size, dtype=np.uint32)
    cdef int64_t[::1] fan_of = np.full(rows.shape[0], -1, np.int64), copy_of = np.full(fans.shape[0], -1, np.int64)
    for corner in range(fans.shape[0]):
        vertex, fan = corners[corner], fans[corner]
        if not signs[corner // 3] or fan_of[vertex] == fan:
            continue
        if fan_of[vertex] < 0:
            fan_of[vertex] = fan
            continue
        if copy_of[fan] < 0 or rows[copy_of[fan]] != vertex:
            copy_of[fan], rows[total], fan_of[total], total = total, vertex, fan, total + 1
        corners[corner] = copy_of[fan]

    cdef double[:, ::1] tangents = np.tile((1.0, 0.0, 0.0, 1.0), (total, 1))
    for vertex in range(total):
        if fan_of[vertex] >= 0:
            for k in range(3):
                tangents[vertex, k] = shares[fan_of[vertex], k]
            tangents[vertex, 3] = signs[fan_of[vertex] // 3]
    return np.array(rows[:total]), np.asarray(corners).reshape(-1, 3), np.asarray(tangents)
