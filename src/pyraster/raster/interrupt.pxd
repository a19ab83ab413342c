from pyraster.raster.state cimport Pass, Worker


cdef bint may_go_on(const Pass* p, const Worker* worker) noexcept nogil
