from pyraster._native.tile cimport PrSamples


cdef extern from "shade/accumulation.h" nogil:
    ctypedef struct PrAccumulation:
        PrSamples surface[512]
        float through_glass[512][8]
