from libc.stdint cimport int64_t

from pyraster._native.cluster cimport PrFootprints
from pyraster.raster.state cimport Draw, Pass


cdef unsigned cull_octet(
    const Pass* p, const Draw* draw, const float* eye, int64_t octet, PrFootprints* footprints,
) noexcept nogil
cdef void cull_and_bin(void* context, int64_t run, int worker) noexcept nogil
