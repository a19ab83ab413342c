from libc.stdint cimport int32_t


cdef extern from "shade/backdrop.h" nogil:
    enum:
        PR_DEPTH_CELL

    ctypedef struct PrPyramid:
        float* texels
        int levels
        float widths[16]
        float heights[16]
        int32_t starts[16]

    ctypedef struct PrBackdrop:
        bint is_drawn
        PrPyramid colors, depths
        float* keys
        float rows[16]
        float unit
        float background[3]
