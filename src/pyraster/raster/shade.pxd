from libc.stdint cimport uint32_t

from pyraster._native.accumulation cimport PrBatch, PrRecords, PrWindow
from pyraster.raster.state cimport Pass, Worker


cdef bint open_queues(const Pass* p, Worker* worker) noexcept nogil
cdef PrBatch* next_batch(Worker* worker) noexcept nogil
cdef bint order_layers(const Pass* p, Worker* worker, size_t* firsts, int* depths) noexcept nogil
cdef bint shade_layers(const Pass* p, Worker* worker) noexcept nogil
cdef bint shade_opaque(const Pass* p, Worker* worker, const PrWindow* direct) noexcept nogil
cdef void shade_backdrop(const Pass* p, Worker* worker) noexcept nogil


cdef inline PrRecords records_of(const Worker* worker) noexcept nogil:
    return PrRecords(<float*>worker.records.data, <uint32_t*>worker.record_of.data)
