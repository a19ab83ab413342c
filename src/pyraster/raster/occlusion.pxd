from pyraster._native.buffer cimport PrBuffer
from pyraster._native.occlusion cimport PrOcclusion


cdef class Occlusion:
    cdef PrOcclusion data
    cdef PrBuffer patches
    cdef double eye[3]
    cdef list owners
