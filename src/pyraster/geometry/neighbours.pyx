"""Finds the triangle across each edge of a mesh, with a hash table of the edges' vertices."""

cimport cython
from libc.stdint cimport uint64_t

import numpy as np


cdef inline uint64_t key_of(const int32_t* indices, int32_t edge) noexcept nogil:
    """The same for both directions. `edge` counts through all the triangles."""
    cdef const int32_t* corners = indices + edge // 3 * 3
    cdef uint32_t start = corners[edge_start(edge % 3)], end = corners[edge_end(edge % 3)]
    return <uint64_t>min(start, end) << 32 | max(start, end)


cdef inline int32_t first_vertex(const int32_t* indices, int32_t edge) noexcept nogil:
    return indices[edge // 3 * 3 + edge_start(edge % 3)]


@cython.boundscheck(False)
@cython.wraparound(False)
def find_neighbours(const int32_t[::1] indices not None):
    """The table that neighbours.pxd describes. Where more than two triangles share an edge, they pair up in order."""
    cdef int32_t edge, other, count = indices.shape[0]
    cdef int bits = int(count).bit_length() + 1
    table = np.full(count, NO_NEIGHBOUR, np.int32)
    cdef int32_t[::1] neighbours = table, slots = np.full(1 << bits, -1, np.int32)
    cdef const int32_t* corners
    cdef uint64_t key, slot, last_slot = (1 << bits) - 1
    cdef bint is_against
    with nogil:
        for edge in range(count):
            corners = &indices[edge // 3 * 3]
            if corners[0] == corners[1] or corners[1] == corners[2] or corners[2] == corners[0]:
                continue  # it has no area, and would come between two real neighbours
            key = key_of(&indices[0], edge)
            slot = key * 0x9E3779B97F4A7C15ULL >> 64 - bits  # Fibonacci hashing
            while slots[slot] >= 0 and key_of(&indices[0], slots[slot]) != key:
                slot = slot + 1 & last_slot
            other, slots[slot] = slots[slot], edge
            if other >= 0 and neighbours[other] == NO_NEIGHBOUR:
                is_against = first_vertex(&indices[0], edge) == first_vertex(&indices[0], other)
                neighbours[edge], neighbours[other] = other // 3 * 2 + is_against, edge // 3 * 2 + is_against
    return table
