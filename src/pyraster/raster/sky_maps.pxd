from libc.stdint cimport uint32_t


cdef class SkyMaps:
    cdef uint32_t[:, :, ::1] texels
    cdef double[:, :, ::1] axes  # for each map: right, down, and toward its patch
    cdef double centre[3]
    cdef double radius
