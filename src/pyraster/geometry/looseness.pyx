# cython: boundscheck=False, wraparound=False
"""How well a layout suits a mesh's positions.

A cluster's looseness is its size as a multiple of its triangles' size. Moving, scaling or bending a mesh leaves that
much as it was, while triangles that drift apart raise it.
"""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from pyraster._native.partition cimport PrSpan
from pyraster.geometry.clusters cimport Layout

cdef enum:
    SAMPLES = 64  # clusters
    TRIANGLE_STEP = 16  # one in this many of a cluster's triangles is measured
    TIGHTEST = 8  # a full cluster of a regular grid is 8 by 8 squares; anything smaller counts as that
    LOOSEST = 1 << 30


cdef double size_of(const floating[:, ::1] positions, const uint32_t* vertices, int count) noexcept:
    """The longest side of the box of some vertices."""
    cdef double low, high, size = 0
    cdef int axis, i
    for axis in range(3):
        low, high = INFINITY, -INFINITY
        for i in range(count):
            low, high = min(low, positions[vertices[i], axis]), max(high, positions[vertices[i], axis])
        size = max(size, high - low)
    return size


cdef double looseness_of(Layout layout, const floating[:, ::1] positions, const PrSpan* span) noexcept:
    cdef const uint32_t* vertices = <uint32_t*>layout.partition.vertices.data + span.first_vertex
    cdef const uint8_t* corners = <uint8_t*>layout.partition.corners.data + 32 * span.first_group
    cdef uint32_t[3] triangle
    cdef double total = 0
    cdef int i, k, count = 0
    for i in range(0, span.primitive_count, TRIANGLE_STEP):
        for k in range(3):
            triangle[k] = vertices[corners[4 * i + k]]
        total += size_of(positions, triangle, 3)
        count += 1
    cdef double size = size_of(positions, vertices, span.vertex_count)
    return min(max(size * count / max(total, 1e-300), TIGHTEST), LOOSEST)


def sample_looseness(Layout layout not None, const floating[:, ::1] positions not None):
    """That of some of the layout's clusters, which are the same ones at every call."""
    if positions.shape[0] != layout.vertex_count or positions.shape[1] != 3:
        raise ValueError("a geometry's arrays were changed in place: call update() instead")
    cdef const PrSpan* spans = <PrSpan*>layout.partition.spans.data
    cdef uint64_t count = layout.partition.count, cluster
    cdef int64_t i
    found = []
    for i in range(<int64_t>min(count, <uint64_t>SAMPLES)):
        # Steps of the golden ratio, as a 32-bit fraction, fall in step with no pattern in the clusters.
        cluster = <uint64_t>i if count <= SAMPLES else <uint32_t>(i * 0x9E3779B9ULL) * count >> 32
        found.append(looseness_of(layout, positions, spans + cluster))
    return found
