from pyraster.raster.state cimport Control
from pyraster.raster.workspace cimport Scratch


cdef class Job:
    cdef void execute(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil


cdef int check(const Control* control) except -1
