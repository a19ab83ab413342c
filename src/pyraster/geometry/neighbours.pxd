from libc.stdint cimport int32_t, uint32_t

# Edge i of a triangle is the one opposite its corner i. The table of neighbours has an entry for each edge: the other
# triangle there, times two, plus one if the two are wound against each other.
cdef enum:
    NO_NEIGHBOUR = -1


cdef inline int edge_start(int edge) noexcept nogil:
    return (edge + 1) % 3


cdef inline int edge_end(int edge) noexcept nogil:
    return (edge + 2) % 3


cdef inline bint is_silhouette(const signed char* facing, uint32_t triangle, int32_t neighbour) noexcept nogil:
    """Whether the surface ends or folds back at an edge. `facing` is 1 or -1, or 0 if a triangle shows no area."""
    if neighbour == NO_NEIGHBOUR:
        return True
    return facing[triangle] * facing[neighbour >> 1] * (1 - 2 * (neighbour & 1)) <= 0
