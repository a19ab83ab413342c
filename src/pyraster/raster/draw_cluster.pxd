from pyraster._native.fragment_filter cimport PrFragmentFilter
from pyraster.raster.state cimport BinEntry, Pass, Worker

cdef enum:  # flags that the draw_ functions return
    NOTHING = 0
    SOMETHING = 1
    FAILED = 2


cdef bint make_room(const Pass* p, Worker* worker, int depth_mode, size_t blocks) noexcept nogil
cdef bint rasterize_flat_layers(const Pass* p, Worker* worker) noexcept nogil
cdef int draw_cluster(
    const Pass* p, Worker* worker, const BinEntry* entry, int place, int depth_mode, PrFragmentFilter* planes,
) noexcept nogil


cdef inline void clear_if_blank(const Pass* p, Worker* worker) noexcept nogil:
    if worker.is_blank:
        worker.is_blank = False
        p.kernels.clear_tile(&worker.tile)
