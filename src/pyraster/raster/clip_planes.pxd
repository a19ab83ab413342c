from pyraster._native.fragment_filter cimport PrFragmentFilter
from pyraster.raster.state cimport BinEntry, Pass, Worker


cdef bint find_planes(const Pass* p, const Worker* worker, const BinEntry* entry, PrFragmentFilter* out) noexcept nogil
cdef void drop_points(Worker* worker, int count, PrFragmentFilter* planes) noexcept nogil
