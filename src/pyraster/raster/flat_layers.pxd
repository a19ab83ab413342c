from pyraster.raster.state cimport Pass, Worker


cdef bint blend_sheets(const Pass* p, Worker* worker) noexcept nogil
