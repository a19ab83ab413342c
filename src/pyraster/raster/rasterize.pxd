from pyraster.raster.state cimport Pass, Worker


cdef void open_tile(const Pass* p, Worker* worker, int index) noexcept nogil
cdef bint rasterize(const Pass* p, Worker* worker) noexcept nogil
cdef bint give_up_sheets(const Pass* p, Worker* worker) noexcept nogil
