cimport numpy as cnp

from pyraster._native.buffer cimport PrBuffer


cdef class Poses:
    cdef list nodes
    cdef cnp.ndarray positions, rotations, scales
    cdef PrBuffer saved
    cdef readonly object count  # of frames; None if there are no arrays

    cdef cnp.ndarray checked(self, str name, value, int width)
    cdef int apply(self, Py_ssize_t frame) except -1
    cdef void restore(self) noexcept
