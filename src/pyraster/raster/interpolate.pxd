from libc.stdint cimport uint8_t, uint32_t

from pyraster._native.shader cimport PrVarying
from pyraster.raster.state cimport BinEntry, Pass, Worker


cdef bint build_records(
    const Pass* p, Worker* worker, int first, int end, const PrVarying* varyings, int count,
) noexcept nogil
cdef bint build_cluster_records(
    const Pass* p, Worker* worker, const BinEntry* entry, int count, uint8_t* seen, uint32_t* record_of,
) noexcept nogil
cdef void interpolate_at_centres(Worker* worker) noexcept nogil
