from pyraster._native.buffer cimport PrBuffer
from pyraster._native.lighting cimport PrEnvironment, PrLighting


cdef class Lighting:
    cdef PrLighting data
    cdef PrEnvironment environment
    cdef PrBuffer lights, bounds, maps
    cdef object owners
    cdef bint shows_environment
