from pyraster._native.output cimport PrRegion
from pyraster.raster.state cimport Output, Pass, Worker


cdef PrRegion open_region(const Pass* p, const Worker* worker, const Output* output, int scratch) noexcept nogil
cdef void close_region(const Pass* p, const Worker* worker, const Output* output, PrRegion region) noexcept nogil
cdef void fill_background(const Pass* p, const Worker* worker, const Output* output, PrRegion region) noexcept nogil
cdef void write_background(const Pass* p, const Worker* worker, const Output* output) noexcept nogil
