from libc.stdint cimport int64_t

from pyraster._native.cluster cimport PrFootprints
from pyraster.raster.state cimport Draw, Pass
from pyraster.raster.workspace cimport Scratch


cdef unsigned cull_octet(
    const Pass* p, const Draw* draw, const float* eye, int64_t octet, PrFootprints* footprints,
) noexcept nogil
cdef bint bin_scene(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil
