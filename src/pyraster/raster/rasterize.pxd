from pyraster.raster.state cimport Pass, Worker


cdef void open_tile(const Pass* p, Worker* worker, int index) noexcept nogil
cdef bint rasterize(const Pass* p, Worker* worker) noexcept nogil
cdef bint rasterize_flat_layers(const Pass* p, Worker* worker) noexcept nogil
