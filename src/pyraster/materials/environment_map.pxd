from pyraster._native.lighting cimport PrEnvironment


cdef class EnvironmentMap:
    cdef PrEnvironment data
    cdef tuple owners
