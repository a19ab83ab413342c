from pyraster._native.tile cimport PrSamples


cdef extern from "shade/accumulation.h" nogil:
    ctypedef struct PrAccumulation:
        PrSamples surface[512]
