# cython: boundscheck=False, wraparound=False
"""Cuts polygons into triangles: a fan where that is right, and ear clipping for concave ones."""

from libc.math cimport fabs
from libc.stdint cimport int32_t

import numpy as np

from pyraster.io.limits import MAX_CONCAVE_CORNERS, check_limit

ctypedef fused real:
    float
    double


cdef inline void fan_normal(const real* points, const int32_t* ring, int apex, int b, int c, double* out) noexcept:
    cdef double[3] u, v
    cdef int axis
    for axis in range(3):
        u[axis] = <double>points[3 * <Py_ssize_t>ring[b] + axis] - points[3 * <Py_ssize_t>ring[apex] + axis]
        v[axis] = <double>points[3 * <Py_ssize_t>ring[c] + axis] - points[3 * <Py_ssize_t>ring[apex] + axis]
    out[0], out[1], out[2] = u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


cdef bint fan_fits(const real* points, const int32_t* ring, int size, double* normal) noexcept:
    """Whether every triangle of the fan from corner 0 faces as the polygon does. Writes the polygon's normal."""
    cdef double[3] part
    cdef int i, axis
    normal[0] = normal[1] = normal[2] = 0
    for i in range(1, size - 1):
        fan_normal(points, ring, 0, i, i + 1, part)
        for axis in range(3):
            normal[axis] += part[axis]
    for i in range(1, size - 1):
        fan_normal(points, ring, 0, i, i + 1, part)
        if part[0] * normal[0] + part[1] * normal[1] + part[2] * normal[2] < 0:
            return False
    return True


cdef ears_of(points, sizes, const double* normal):
    """Triangles that cover an outline less its holes, seen along the axis nearest to `normal`."""
    from mapbox_earcut import triangulate_float64

    check_limit("corners of a concave polygon", len(points), MAX_CONCAVE_CORNERS)
    cdef int axis = 0 if fabs(normal[0]) > fabs(normal[1]) else 1
    axis = axis if fabs(normal[axis]) > fabs(normal[2]) else 2
    flat = np.ascontiguousarray((points.astype(np.float64) - points[0])[:, [(axis + 1) % 3, (axis + 2) % 3]])
    return triangulate_float64(flat, np.cumsum(sizes).astype(np.uint32)).reshape(-1, 3)


cdef clip_ears(points, const double* normal):
    """Exactly len(points) - 2 triangles, wound as the polygon is."""
    size = len(points)
    # Corners in rising order run the same way round as the polygon.
    triangles = np.sort(ears_of(points, [size], normal)).tolist()
    # Corners that look collinear from this side are dropped, yet a neighbour or the third dimension needs them.
    used = sorted({corner for triangle in triangles for corner in triangle}) or [0, size - 1]
    for start, stop in zip(used, [*used[1:], used[0] + size]):
        triangles += [(start, corner % size, (corner + 1) % size) for corner in range(start + 1, stop)]
    return np.array((triangles + [(0, 0, 0)] * size)[:size - 2], np.int32)


def _cut(const real[:, ::1] positions, const int32_t[::1] corners, const int32_t[::1] sizes, int32_t[:, ::1] out):
    cdef Py_ssize_t face, start = 0, row = 0
    cdef int i, apex, size
    cdef double[3] normal
    for face in range(sizes.shape[0]):
        size = sizes[face]
        apex = size > 3 and not fan_fits(&positions[0, 0], &corners[start], size, normal)
        if apex and size > 4:
            points = np.asarray(positions)[np.asarray(corners[start:start + size])]
            np.asarray(out)[row:row + size - 2] = start + clip_ears(points, normal)
            row += size - 2
        else:  # a quadrilateral that one diagonal does not fit takes the other
            for i in range(1, size - 1):
                out[row, 0], out[row, 1], out[row, 2] = start + apex, start + apex + i, start + (apex + i + 1) % size
                row += 1
        start += size


def triangulate(positions, corners, sizes):
    """Cuts polygons of `sizes` corners each into `size - 2` triangles, in order.

    `corners` holds rows of `positions`, which must be in range. The result indexes `corners`, flat, so that it serves
    for everything else that is stored by corner. It is a slice of everything where all faces are triangles.
    """
    if len(corners) == 3 * len(sizes) and sizes.max(initial=3) == 3:
        return slice(None)
    check_limit("corners", len(corners), np.iinfo(np.int32).max)
    out = np.empty((np.maximum(sizes - 2, 0).sum(dtype=np.int64), 3), np.int32)
    _cut(positions, corners, sizes, out)
    return out.reshape(-1)


def triangulate_with_holes(points, sizes):
    """`points` holds an outline and then its holes, of `sizes` corners each. The result indexes it, flat."""
    points = np.asarray(points, np.float64)
    outline = points[:sizes[0]] - points[0]
    cdef double[::1] normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    triangles = ears_of(points, sizes, &normal[0])
    a, b, c = points[triangles.T]
    is_reversed = (np.cross(b - a, c - a) * normal).sum() < 0
    return (np.flip(triangles, axis=1) if is_reversed else triangles).reshape(-1)
