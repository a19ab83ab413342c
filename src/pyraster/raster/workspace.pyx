"""The memory that a pass works in. A renderer keeps it between frames, so a frame allocates only its arrays."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.flat_layers cimport PR_MAX_FLAT_LAYERS, PrFlatLayer
from pyraster._native.packet cimport PR_PACKET_BLOCKS, PrPacket
from pyraster._native.shader cimport PR_PACKET
from pyraster._native.tile cimport PR_BLOCKS, PrSamples
from pyraster.raster.state cimport SCRATCH_REGION, Bins, BoundStage, Draw, Worker

ctypedef size_t (*BufferAction)(PrBuffer* buffer) noexcept nogil


cdef size_t capacity_of(PrBuffer* buffer) noexcept nogil:
    return buffer.capacity


cdef size_t release(PrBuffer* buffer) noexcept nogil:
    pr_release(buffer)
    return 0


cdef inline size_t for_worker_buffers(Worker* w, BufferAction act) noexcept nogil:
    return (
        act(&w.vertex.registers) + act(&w.fragment.registers) + act(&w.samples) + act(&w.accumulation)
        + act(&w.packets) + act(&w.heads) + act(&w.used) + act(&w.scratch) + act(&w.flat_layers) + act(&w.entries)
        + act(&w.order) + act(&w.drawn) + act(&w.shader_of) + act(&w.seen) + act(&w.record_of) + act(&w.records)
        + act(&w.fragments) + act(&w.layers) + act(&w.sort_keys) + act(&w.lookup) + act(&w.spare_samples)
        + act(&w.placements) + act(&w.contour_flags)
    )


cdef inline size_t for_all_buffers(Scratch* scratch, BufferAction act) noexcept nogil:
    """Adds up what `act` returns. A buffer comes after those that are stored inside it."""
    cdef size_t total = 0
    cdef Bins* bins
    cdef int i
    for i in range(scratch.bins_count):
        bins = <Bins*>scratch.bins.data + i
        total += act(&bins.found) + act(&bins.by_tile) + act(&bins.ends)
    for i in range(scratch.worker_count):
        total += for_worker_buffers((<Worker**>scratch.workers.data)[i], act)
        total += act(<PrBuffer*>scratch.worker_memory.data + i)
    total += act(&scratch.backdrop_memory)
    return total + act(&scratch.draws) + act(&scratch.bins) + act(&scratch.workers) + act(&scratch.worker_memory)


cdef class Workspace:
    """It serves one pass at a time, and no pass reads what an earlier one left in it."""

    @property
    def nbytes(self):
        return for_all_buffers(&self.data, capacity_of)

    def __dealloc__(self):
        for_all_buffers(&self.data, release)


cdef bint add_worker(Scratch* scratch) noexcept nogil:
    cdef int count = scratch.worker_count
    cdef Worker** workers = <Worker**>pr_reserve(&scratch.workers, (count + 1) * sizeof(Worker*))
    cdef PrBuffer* memory = <PrBuffer*>pr_reserve(&scratch.worker_memory, (count + 1) * sizeof(PrBuffer))
    if not workers or not memory:
        return False
    memset(memory + count, 0, sizeof(PrBuffer))
    workers[count] = <Worker*>pr_reserve(memory + count, sizeof(Worker))
    if not workers[count]:
        return False
    memset(workers[count], 0, sizeof(Worker))
    scratch.worker_count += 1
    return True


cdef bint unbind(const Pass* p, BoundStage* bound) noexcept nogil:
    cdef size_t before = bound.registers.capacity
    bound.stage, bound.draw = NULL, -1
    if not pr_reserve(&bound.registers, p.scene.register_count * PR_PACKET * sizeof(float)):
        return False
    if bound.registers.capacity != before:  # idle lanes are computed too, and stray subnormals are slow
        memset(bound.registers.data, 0, bound.registers.capacity)
    return True


cdef bint reserve_worker_memory(const Pass* p, Worker* worker) noexcept nogil:
    cdef size_t samples = PR_BLOCKS * p.pattern.sample_count
    cdef size_t queues = 2 * (p.scene.slot_count + <size_t>(p.scene.count if p.scene.any_uses_draw else 0))
    worker.tile.pattern, worker.tile.far_key = &p.pattern, p.view.frustum.far_key
    worker.tile.samples = <PrSamples*>pr_reserve(&worker.samples, samples * sizeof(PrSamples))
    cdef size_t packets = 8 * samples // PR_PACKET_BLOCKS + min(queues, 8 * samples)
    worker.queues.packets = <PrPacket*>pr_reserve(&worker.packets, packets * sizeof(PrPacket))
    worker.queues.heads = <int32_t*>pr_reserve(&worker.heads, queues * sizeof(int32_t))
    worker.queues.used = <int32_t*>pr_reserve(&worker.used, queues * sizeof(int32_t))
    worker.queues.used_count = worker.queues.packet_count = worker.rasterized = worker.flat_tiles = 0
    if not (worker.tile.samples and worker.queues.packets and worker.queues.heads and worker.queues.used):
        return False
    memset(worker.queues.heads, 0xFF, queues * sizeof(int32_t))
    if not pr_reserve(&worker.accumulation, sizeof(PrAccumulation)):
        return False
    if not pr_reserve(&worker.scratch, max(p.surface_output_count, 2) * SCRATCH_REGION):
        return False
    if not pr_reserve(&worker.flat_layers, PR_MAX_FLAT_LAYERS * sizeof(PrFlatLayer)):
        return False
    return unbind(p, &worker.vertex) and unbind(p, &worker.fragment)


cdef bint reserve_memory(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil:
    """Lends a pass the memory for `threads` workers and its `bins_count` bins. False if there is none."""
    cdef int i
    p.draws = <Draw*>pr_reserve(&scratch.draws, p.scene.count * sizeof(Draw))
    p.bins = <Bins*>pr_reserve(&scratch.bins, p.bins_count * sizeof(Bins))
    if not p.draws or not p.bins:
        return False
    if scratch.bins_count < p.bins_count:
        memset(p.bins + scratch.bins_count, 0, (p.bins_count - scratch.bins_count) * sizeof(Bins))
        scratch.bins_count = p.bins_count
    while scratch.worker_count < threads:
        if not add_worker(scratch):
            return False
    p.workers = <Worker**>scratch.workers.data
    for i in range(threads):
        p.workers[i].polls = polls and i == 0
        if not reserve_worker_memory(p, p.workers[i]):
            return False
    return True
