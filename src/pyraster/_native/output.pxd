from libc.stdint cimport uint32_t


cdef extern from "output/output.h" nogil:
    ctypedef struct PrToneSettings:
        int tone_mapping
        float exposure
        float background[4]
        uint32_t background_bytes
        const float* srgb_to_linear

    ctypedef struct PrRegion:
        char* data
        size_t stride
