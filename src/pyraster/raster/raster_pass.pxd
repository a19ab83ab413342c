from pyraster.raster.jobs cimport Job
from pyraster.raster.state cimport Control, Pass
from pyraster.raster.workspace cimport Scratch


cdef class RasterPass(Job):
    cdef Pass data
    cdef list owners
    cdef readonly tuple offsets  # of the samples from their pixel's centre, in subpixels
    cdef readonly long long binned, rasterized  # clusters in tiles
    cdef readonly long long flat_tiles  # tiles that were blended as flat layers
    cdef readonly double bin_seconds, tile_seconds

    cdef int set_outputs(self, dict arrays) except -1
    cdef int set_pattern(self, int color_samples) except -1
    cdef bint bin(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil
