from pyraster.raster.state cimport Pass, Worker


cdef bint should_continue(const Pass* p, const Worker* worker) noexcept nogil
