"""The memory that a pass works in. It is kept between frames, so that a frame allocates nothing but its arrays."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.flat_layers cimport PR_MAX_FLAT_LAYERS, PrFlatLayer
from pyraster._native.packet cimport PR_PACKET_BLOCKS, PrPacket
from pyraster._native.shader cimport PR_PACKET
from pyraster._native.tile cimport PR_BLOCKS, PrSamples
from pyraster.raster.state cimport SCRATCH_REGION, Bins, BoundStage, Draw, Worker

cdef size_t KEPT_BYTES = 64 << 20  # for each worker; one unusual frame must not hold its memory for ever
cdef list idle = []


cdef size_t visit(PrBuffer* first, PrBuffer* last, bint releases) noexcept nogil:
    cdef size_t total = 0
    while first <= last:
        total += first.capacity
        if releases:
            pr_release(first)
        first += 1
    return total


cdef size_t visit_all(Scratch* scratch, bint releases) noexcept nogil:
    """The bytes held."""
    cdef size_t total = 0
    cdef Worker* worker
    cdef Bins* bins
    cdef int i
    for i in range(scratch.bins_count):
        bins = <Bins*>scratch.bins.data + i
        total += visit(&bins.found, &bins.ends, releases)
    for i in range(scratch.worker_count):
        worker = (<Worker**>scratch.workers.data)[i]
        total += visit(&worker.samples, &worker.lookup, releases)
        total += visit(&worker.vertex.registers, &worker.vertex.registers, releases)
        total += visit(&worker.fragment.registers, &worker.fragment.registers, releases)
        total += visit(<PrBuffer*>scratch.worker_memory.data + i, <PrBuffer*>scratch.worker_memory.data + i, releases)
    return total + visit(&scratch.draws, &scratch.worker_memory, releases)


cdef class Workspace:
    def __dealloc__(self):
        visit_all(&self.data, True)


cdef Workspace borrow_workspace():
    return idle.pop() if idle else Workspace()


cdef int return_workspace(Workspace workspace) except -1:
    if visit_all(&workspace.data, False) <= KEPT_BYTES * workspace.data.worker_count:
        idle.append(workspace)
    return 0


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
    worker.queues.used_count = worker.queues.packet_count = worker.rasterized = 0
    if not (worker.tile.samples and worker.queues.packets and worker.queues.heads and worker.queues.used):
        return False
    memset(worker.queues.heads, 0xFF, queues * sizeof(int32_t))
    if not pr_reserve(
        &worker.accumulation, sizeof(PrAccumulation),
    ) or not pr_reserve(&worker.scratch, 3 * SCRATCH_REGION):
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
