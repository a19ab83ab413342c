from libc.stdint cimport int64_t

from pyraster.raster.state cimport Pass, Worker


cdef bint write_color(const Pass* p, Worker* worker, bint accumulates) noexcept nogil
cdef void draw_tile(void* context, int64_t index, int worker_index) noexcept nogil
