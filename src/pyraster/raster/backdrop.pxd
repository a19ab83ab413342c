from pyraster.raster.state cimport Pass
from pyraster.raster.workspace cimport Scratch


cdef bint draw_backdrop(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil
