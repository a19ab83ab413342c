from pyraster._native.tile cimport PrSamples
from pyraster.raster.state cimport Pass, Worker


cdef bint shade_given_samples(const Pass* p, Worker* worker, int tile, const PrSamples* samples) noexcept nogil
