from pyraster.raster.state cimport Pass, Worker


cdef bint blend_flat_layers(const Pass* p, Worker* worker) noexcept nogil
