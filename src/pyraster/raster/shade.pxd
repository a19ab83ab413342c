from libc.stdint cimport uint32_t

from pyraster._native.interpolation cimport PrRecords
from pyraster._native.output cimport PrRegion
from pyraster._native.packet cimport PrPacket
from pyraster._native.shader cimport PrStage
from pyraster.raster.state cimport Pass, Worker


cdef bint open_queues(const Pass* p, Worker* worker) noexcept nogil
cdef PrPacket* next_packet(Worker* worker) noexcept nogil
cdef float* run_fragment_stage(
    const Pass* p, Worker* worker, const PrStage* stage, int draw, const PrPacket* packet, int sample_count,
) noexcept nogil
cdef bint order_layers(const Pass* p, Worker* worker, size_t* firsts, int* depths) noexcept nogil
cdef bint peel_glass(const Pass* p, Worker* worker) noexcept nogil
cdef bint shade_layers(const Pass* p, Worker* worker) noexcept nogil
cdef bint shade_opaque(const Pass* p, Worker* worker, const PrRegion* direct) noexcept nogil
cdef void shade_skybox(const Pass* p, Worker* worker) noexcept nogil


cdef inline PrRecords records_of(const Worker* worker) noexcept nogil:
    return PrRecords(<float*>worker.records.data, <uint32_t*>worker.record_of.data)
