from pyraster.raster.state cimport Pass, Worker


cdef bint write_surface_outputs(const Pass* p, Worker* worker) noexcept nogil
