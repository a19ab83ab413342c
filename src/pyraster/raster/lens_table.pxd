from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport LensTiles


cdef class LensTable:
    cdef LensTiles data
    cdef PrBuffer tiles
    cdef list positions  # an array for each run of tiles in which the view draws
    cdef float[4] sample_box
    cdef int width, height, columns, sample_count
    cdef readonly size_t nbytes

    cdef int add_run(self, lens, offsets, int row, int first_column) except -1
    cdef void note_tile(self, int row, int column, const float* box) noexcept
