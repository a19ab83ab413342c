from pyraster._native.backdrop cimport PrBackdrop
from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport Pass


cdef struct Scratch:
    PrBuffer draws, bins, workers, worker_memory  # the last holds a PrBuffer for each worker
    int bins_count, worker_count
    PrBackdrop backdrop
    PrBuffer backdrop_memory


cdef class Workspace:
    cdef Scratch data


cdef bint reserve_memory(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil
