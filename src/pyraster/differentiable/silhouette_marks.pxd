from libc.stdint cimport int32_t, uint8_t

from pyraster._native.operations cimport PrRasterArguments


cdef struct Outlines:
    PrRasterArguments args
    const int32_t* neighbours
    size_t poses  # sets of positions: one for each image, or one for all
    signed char* facing  # by pose and triangle
    uint8_t* marks  # by pose, pixel and axis: a silhouette may pass between this pixel and the next along the axis


cdef object mark_silhouettes(Outlines* outlines, int threads)
