from pyraster._native.lighting cimport PrEnvironment


cdef class Surroundings:
    cdef PrEnvironment data
    cdef tuple owners
