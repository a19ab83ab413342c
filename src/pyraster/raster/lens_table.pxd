from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport Warps


cdef class Warp:
    cdef Warps data
    cdef PrBuffer tiles, positions
    cdef float[4] window
    cdef int width, height, cell_count
