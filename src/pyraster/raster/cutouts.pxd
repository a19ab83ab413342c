from pyraster.raster.state cimport BinEntry, Pass, Worker


cdef bint test_cutouts(const Pass* p, Worker* worker, const BinEntry* entry) noexcept nogil
