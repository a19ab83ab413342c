cimport numpy as cnp

from pyraster._native.buffer cimport PrBuffer


cdef class Poses:
    cdef list nodes
    cdef cnp.ndarray positions, rotations, scales, shears
    cdef PrBuffer saved
    cdef dict vertices
    cdef list meshes, geometries  # the keys of `vertices`, and what each has in frame `shaped`
    cdef Py_ssize_t shaped

    cdef int factorize(self, cnp.ndarray matrices) except -1
    cdef int shape(self, Py_ssize_t frame) except -1
    cdef void swap_geometries(self) noexcept
    cdef int apply(self, Py_ssize_t frame) except -1
    cdef void restore(self) noexcept
