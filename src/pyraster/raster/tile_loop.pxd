from libc.stdint cimport int64_t


cdef void draw_tile(void* context, int64_t index, int worker_index) noexcept nogil
