from pyraster.raster.state cimport BinEntry, Pass, Worker


cdef bint test_cutouts(const Pass* p, Worker* worker, const BinEntry* entry) noexcept nogil
cdef bint cut_holes_in_glass(const Pass* p, Worker* worker, const BinEntry* entry, size_t first) noexcept nogil
