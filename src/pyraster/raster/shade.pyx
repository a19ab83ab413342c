"""Runs the fragment shaders, once for each primitive in each pixel where it shows, from the front layer to the back."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from pyraster._native.accumulation cimport PR_BATCH_CONSTANT, PR_BATCH_SINGLE, PR_SPOTS, PrCanvas, PrQueues
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE
from pyraster._native.shader cimport PR_ALPHA_ADD, PR_BATCH, PrShader
from pyraster._native.tile cimport PR_BLOCKS, PR_MAX_CELLS, PrCell
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.interrupt cimport may_go_on
from pyraster.raster.state cimport NO_MEMORY, Draw, Entry, fail
from pyraster.raster.vertex cimport bind

cdef enum:
    NEVER_SOLID = 2  # an alpha that no fragment reaches
    FRAGMENTS_A_POLL = 4096  # each may sink through thousands of layers
    BATCHES_A_POLL = 256


cdef bint open_queues(const Pass* p, Worker* worker) noexcept nogil:
    """Gives each drawn entry a group: those of one group can share a batch."""
    cdef PrQueues* queues = &worker.queues
    cdef size_t ids = <size_t>worker.entry_count << PR_CLUSTER_BITS
    cdef int32_t* group_of = <int32_t*>pr_reserve(&worker.group_of, worker.entry_count * sizeof(int32_t))
    cdef const int32_t* drawn = <int32_t*>worker.drawn.data
    cdef int i, draw
    if not (group_of and pr_reserve(&worker.seen, ids) and pr_reserve(&worker.record_of, ids * sizeof(uint32_t))):
        return fail(p, NO_MEMORY)
    queues.group_of, queues.seen, queues.one_group = group_of, <uint8_t*>worker.seen.data, True
    for i in range(worker.drawn_count):
        draw = (<Entry*>worker.entries.data)[drawn[i]].draw
        part = p.draws[draw].part
        group_of[drawn[i]] = p.scene.slot_count + draw if part.shader.fragment.uses_draw else part.slot
        queues.one_group &= group_of[drawn[i]] == group_of[drawn[0]]
        memset(queues.seen + (drawn[i] << PR_CLUSTER_BITS), 0, PR_CLUSTER_SIZE)
    return True


cdef PrBatch* next_batch(Worker* worker) noexcept nogil:
    """Takes a batch off one of the queues; NULL once all are empty."""
    cdef PrQueues* queues = &worker.queues
    if not queues.used_count:
        queues.batch_count = 0
        return NULL
    cdef int queue = queues.used[queues.used_count - 1]
    cdef PrBatch* batch = queues.batches + queues.heads[queue]
    queues.heads[queue] = batch.next
    queues.used_count -= batch.next < 0
    return batch


cdef void write_coord(const Pass* p, const Worker* worker, const PrBatch* batch, float* coord) noexcept nogil:
    cdef double half = 0.5 / p.view.frustum.key_z
    cdef float[4] ranges = [half, 0.5 - half * p.view.frustum.key_w, p.view.back.to_world[14], p.view.back.to_world[15]]
    p.kernels.write_coord(&worker.tile, batch, worker.left, worker.top, ranges, coord)


cdef float split_shadow(const Pass* p, float* alphas, int count) noexcept nogil:
    """Solid texels go to a light's depth map and the others to its glass map. Returns the least alpha of this one's."""
    cdef float solid = 0.99
    cdef int i
    if not p.pattern.color_samples:
        return solid
    for i in range(count):
        alphas[i] = 0 if alphas[i] >= solid else alphas[i]
    return 1 / 510.


cdef inline void shade_batch(
    const Pass* p, Worker* worker, PrBatch* batch, bint is_layer, const PrWindow* direct, int* constant_id,
) noexcept nogil:
    """`constant_id` is the primitive of one colour whose colour the registers hold, or -1."""
    cdef int lead = batch.id[0][0], index = (<Entry*>worker.entries.data)[lead >> PR_CLUSTER_BITS].draw
    cdef const Draw* draw = p.draws + index
    cdef const PrShader* shader = draw.part.shader
    cdef PrRecords records = records_of(worker)
    cdef float* registers = <float*>worker.fragment.registers.data
    cdef float solid_from = 0
    if batch.kind == PR_BATCH_SINGLE and lead == constant_id[0]:
        batch.kind = PR_BATCH_CONSTANT
    else:
        constant_id[0] = -1
        if batch.kind == PR_BATCH_SINGLE and shader.coord < 0 and p.kernels.is_constant(
            records.floats + records.first_of[lead], shader.varyings, shader.varying_count,
        ):
            batch.kind, constant_id[0] = PR_BATCH_CONSTANT, lead
        bind(p, &worker.fragment, &shader.fragment, draw, index)
        if shader.varying_count:
            p.kernels.interpolate(&worker.tile, batch, &records, shader.varyings, shader.varying_count, registers)
        if shader.coord >= 0:
            write_coord(p, worker, batch, registers + shader.coord * PR_BATCH)
        p.kernels.run_stage(
            &shader.fragment, &worker.fragment.binding, registers, 8 * batch.count if constant_id[0] < 0 else 8,
        )
    if direct:
        p.kernels.develop_batch(batch, registers + shader.fragment.output * PR_BATCH, &p.film, direct)
        return
    if not is_layer or not shader.depth_write or shader.alpha_mode == PR_ALPHA_ADD:
        solid_from = NEVER_SOLID
    elif p.is_shadow:
        solid_from = split_shadow(p, registers + (shader.fragment.output + 3) * PR_BATCH, 8 * batch.count)
    p.kernels.blend(
        &worker.tile, batch, registers + shader.fragment.output * PR_BATCH,
        registers + shader.discard * PR_BATCH if shader.discard >= 0 else NULL, shader.alpha_mode, solid_from,
        <PrCanvas*>worker.canvas.data,
    )


cdef bint shade_queues(const Pass* p, Worker* worker, bint is_layer, const PrWindow* direct) noexcept nogil:
    cdef PrBatch* batch = next_batch(worker)
    cdef int batches = 0, constant_id = -1
    while batch:
        shade_batch(p, worker, batch, is_layer, direct, &constant_id)
        batch, batches = next_batch(worker), batches + 1
        if batches % BATCHES_A_POLL == 0 and not may_go_on(p, worker):
            return False
    return True


cdef bint shade_in_order(const Pass* p, Worker* worker) noexcept nogil:
    """Where large surfaces lie one behind another and do not cross, their fragments need no sorting."""
    cdef PrBatch* batch = worker.queues.batches
    cdef size_t done = 0
    cdef int batches = 0, constant_id = -1
    while p.kernels.next_in_order(&worker.tile, <PrCanvas*>worker.canvas.data, &done, batch):
        shade_batch(p, worker, batch, True, NULL, &constant_id)
        batches += 1
        if batches % BATCHES_A_POLL == 0 and not may_go_on(p, worker):
            return False
    return True


cdef bint order_layers(const Pass* p, Worker* worker, size_t* firsts, int* depths) noexcept nogil:
    """Sorts the tile's fragments into `worker.layers`, and marks them as seen."""
    cdef uint32_t[PR_BLOCKS * PR_MAX_CELLS] counts
    cdef size_t start = 0, count, cells = p.kernels.count_layers(&worker.tile, firsts, counts)
    if not pr_reserve(&worker.layers, cells * sizeof(PrCell)) or (
        worker.any_reordered and not pr_reserve(&worker.ranks, cells * 8 * sizeof(float))
    ):
        return fail(p, NO_MEMORY)
    while start < worker.tile.fragment_count:
        count = min(worker.tile.fragment_count - start, <size_t>FRAGMENTS_A_POLL)
        p.kernels.insert_fragments(
            &worker.tile, start, count, firsts, <PrCell*>worker.layers.data,
            <float*>worker.ranks.data if worker.any_reordered else NULL, counts, worker.queues.seen,
        )
        start += count
        if not may_go_on(p, worker):
            return False
    p.kernels.close_layers(&worker.tile, firsts, counts, <PrCell*>worker.layers.data, depths)
    return True


cdef bint shade_layers(const Pass* p, Worker* worker) noexcept nogil:
    """Composites the fragments on the canvas, whose `surface` becomes the nearest of them and the opaque cells."""
    cdef PrCanvas* canvas = <PrCanvas*>worker.canvas.data
    cdef size_t[PR_BLOCKS] firsts
    cdef int[PR_BLOCKS] depths
    cdef uint16_t[PR_BLOCKS] blocks
    cdef int i, kept, count = PR_BLOCKS, layer = 0
    worker.has_layers = True
    cdef bint is_in_order = not worker.any_reordered and p.kernels.is_in_order(&worker.tile, worker.queues.seen)
    if not is_in_order and not order_layers(p, worker, firsts, depths):
        return False
    if not build_records(p, worker, worker.opaque_count, worker.drawn_count, NULL, 0):
        return False
    for i in range(PR_BLOCKS if p.pattern.centre >= 0 else 0):
        canvas.surface[i] = worker.tile.cells[i * p.pattern.cell_count + p.pattern.centre]
    if is_in_order:
        return shade_in_order(p, worker)
    for i in range(PR_BLOCKS):
        blocks[i] = i
    while True:
        kept = 0
        for i in range(count):
            blocks[kept] = blocks[i]
            kept += depths[blocks[i]] > layer
        count = kept
        if not count:
            return True
        p.kernels.queue_layer(
            &worker.tile, canvas, <PrCell*>worker.layers.data, firsts, layer, blocks, count, &worker.queues,
        )
        if not shade_queues(p, worker, True, NULL) or not may_go_on(p, worker):
            return False
        layer += 1


cdef bint shade_opaque(const Pass* p, Worker* worker, const PrWindow* direct) noexcept nogil:
    """Onto the canvas, or straight into `direct` as bytes."""
    p.kernels.queue_opaque(
        &worker.tile, <PrCanvas*>worker.canvas.data if worker.has_layers else NULL, &worker.queues,
    )
    return build_records(p, worker, 0, worker.opaque_count, NULL, 0) and shade_queues(p, worker, False, direct)


cdef void shade_backdrop(const Pass* p, Worker* worker) noexcept nogil:
    """Puts the environment behind all else."""
    cdef float[3 * PR_BATCH] directions, colors
    cdef int row
    for row in range((worker.tile.height + 1) // 2):
        p.kernels.view_rays(&worker.tile, &p.view.back, row * PR_SPOTS, PR_SPOTS, directions)
        p.kernels.look_around(p.backdrop, directions, colors, PR_BATCH)
        p.kernels.blend_backdrop(&worker.tile, colors, row * PR_SPOTS, PR_SPOTS, <PrCanvas*>worker.canvas.data)
