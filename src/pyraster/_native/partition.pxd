from libc.stdint cimport int32_t, int64_t, uint32_t

from pyraster._native.buffer cimport PrBuffer


cdef extern from "geometry/partition.h" nogil:
    ctypedef struct PrMesh:
        const void* positions
        const uint32_t* indices
        int64_t vertex_count, primitive_count
        int is_double, corners

    ctypedef struct PrSpan:
        int64_t first_vertex, first_group, first_row
        int32_t vertex_count, primitive_count

    ctypedef struct PrPartition:
        PrBuffer spans, vertices, corners, rows
        int64_t count, vertex_slots
