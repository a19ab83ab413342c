from libc.stdint cimport int32_t


cdef extern from "raster/fragment_filter.h" nogil:
    enum:
        PR_MAX_CLIP_PLANES, PR_STEEPEST

    ctypedef struct PrLineTest:
        float unit_scale, unit_constant, reach
        const int32_t* is_contour

    ctypedef struct PrFragmentFilter:
        int plane_count
        float planes[8][4]
        float key_step
        const PrLineTest* lines
        bint tests_depth
