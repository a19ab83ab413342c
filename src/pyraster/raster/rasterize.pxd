from pyraster._native.tile cimport PrTile
from pyraster.raster.state cimport Pass, Worker


cdef void open_tile(const Pass* p, Worker* worker, int index) noexcept nogil
cdef void place_on_grid(PrTile* tile, int left, int top, int image_width, int image_height, int reach) noexcept nogil
cdef bint rasterize(const Pass* p, Worker* worker) noexcept nogil
