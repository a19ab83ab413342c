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


cdef extern from "output/screen_pass.h" nogil:
    ctypedef struct PrScreenPass:
        int width, height
        void* target
        const void* inputs[4]
        float parameters[8]
        const float* srgb_to_linear
