from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport LensTiles


cdef class LensTable:
    cdef LensTiles data
    cdef PrBuffer tiles, positions
    cdef float[4] sample_box
    cdef int width, height, sample_count
