"""The shading stage: runs the fragment shaders, once for each primitive in each pixel where it shows.

Takes the visibility buffer and the fragments from rasterize.pyx, and sorts the fragments into layers. Gathers what
shows into packets (csrc/shade/queue.c), has interpolate.pyx prepare their varyings, and runs csrc/shade/interpreter.c.
Sums the light from front to back, for tile_loop.pyx to encode. With no layers and one sample, it writes bytes itself.
"""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE
from pyraster._native.packet cimport PR_PACKET_BLOCKS, PR_PACKET_CONSTANT, PR_PACKET_SINGLE, PrQueues
from pyraster._native.shader cimport PR_ALPHA_ADD, PR_PACKET, PrShader
from pyraster._native.tile cimport PR_BLOCK_ROWS, PR_BLOCKS, PR_DEPTH_CUTOUT, PR_MAX_SAMPLES, PrSamples
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport NO_MEMORY, BinEntry, fail
from pyraster.raster.vertex cimport bind

cdef enum:
    NEVER_SOLID = 2  # an alpha that no fragment reaches
    FRAGMENTS_A_POLL = 1 << 16
    PACKETS_A_POLL = 256


cdef bint open_queues(const Pass* p, Worker* worker) noexcept nogil:
    """Numbers each drawn entry's shader. Entries with the same number can share a packet."""
    cdef PrQueues* queues = &worker.queues
    cdef size_t ids = <size_t>worker.entry_count << PR_CLUSTER_BITS
    cdef int32_t* shader_of = <int32_t*>pr_reserve(&worker.shader_of, worker.entry_count * sizeof(int32_t))
    cdef const int32_t* drawn = <int32_t*>worker.drawn.data
    cdef int i, draw
    if not (shader_of and pr_reserve(&worker.seen, ids) and pr_reserve(&worker.record_of, ids * sizeof(uint32_t))):
        return fail(p, NO_MEMORY)
    queues.shader_of, queues.seen, queues.single_shader = shader_of, <uint8_t*>worker.seen.data, True
    for i in range(worker.drawn_count):
        draw = (<BinEntry*>worker.entries.data)[drawn[i]].draw
        part = p.draws[draw].part
        shader_of[drawn[i]] = p.scene.slot_count + draw if part.shader.fragment.uses_draw else part.slot
        queues.single_shader &= shader_of[drawn[i]] == shader_of[drawn[0]]
        memset(queues.seen + (drawn[i] << PR_CLUSTER_BITS), 0, PR_CLUSTER_SIZE)
    return True


cdef PrPacket* next_packet(Worker* worker) noexcept nogil:
    """Takes a packet off one of the queues; NULL once all are empty."""
    cdef PrQueues* queues = &worker.queues
    if not queues.used_count:
        queues.packet_count = 0
        return NULL
    cdef int queue = queues.used[queues.used_count - 1]
    cdef PrPacket* packet = queues.packets + queues.heads[queue]
    queues.heads[queue] = packet.next
    queues.used_count -= packet.next < 0
    return packet


cdef float* run_fragment_stage(
    const Pass* p, Worker* worker, const PrStage* stage, int draw, const PrPacket* packet, int sample_count,
) noexcept nogil:
    """Interpolates a packet's inputs, runs a stage of the draw's shader on them, and returns its registers."""
    cdef const PrShader* shader = p.draws[draw].part.shader
    cdef PrRecords records = records_of(worker)
    cdef float* registers = bind(p, &worker.fragment, stage, p.draws + draw, draw)
    if shader.varying_count:
        p.kernels.interpolate(&worker.tile, packet, &records, shader.varyings, shader.varying_count, registers)
    if shader.coord >= 0:
        write_coord(p, worker, packet, sample_count, registers + shader.coord * PR_PACKET)
    p.kernels.run_stage(
        stage, &worker.fragment.binding, registers, 8 if packet.kind == PR_PACKET_CONSTANT else 8 * packet.count,
    )
    return registers


cdef void write_coord(
    const Pass* p, const Worker* worker, const PrPacket* packet, int sample_count, float* coord,
) noexcept nogil:
    cdef double half = 0.5 / p.view.frustum.key_z
    cdef const double* to_world = &p.view.unprojection.to_world[0]
    cdef float[4] ranges = [half, 0.5 - half * p.view.frustum.key_w, to_world[14], to_world[15]]
    p.kernels.write_coord(packet, sample_count, worker.left, worker.top, ranges, coord)


cdef float split_shadow(const Pass* p, float* alphas, int count) noexcept nogil:
    """A light's depth map takes the nearly solid texels of blended surfaces, and its glass map takes the others.

    Returns the least alpha that counts as a surface in the map that this pass draws.
    """
    cdef float solid = 0.99
    cdef int i
    if not p.pattern.color_samples:
        return solid
    for i in range(count):
        alphas[i] = 0 if alphas[i] >= solid else alphas[i]
    return 1 / 510.


cdef void note_glass(
    const Pass* p, Worker* worker, const PrPacket* packet, const PrShader* shader, const float* registers,
) noexcept nogil:
    cdef PrAccumulation* accumulation = <PrAccumulation*>worker.accumulation.data
    if not worker.has_glass:
        worker.has_glass = True
        memset(accumulation.through_glass, 0, sizeof(accumulation.through_glass))
    p.kernels.note_glass(
        &worker.tile, packet, registers + shader.fragment.output * PR_PACKET,
        registers + shader.discard * PR_PACKET if shader.discard >= 0 else NULL, registers + shader.glass * PR_PACKET,
        not p.peels, accumulation,
    )


cdef bint peel_glass(const Pass* p, Worker* worker) noexcept nogil:
    """In a backdrop, takes the nearest layers of glass out of the tile's fragments."""
    cdef const BinEntry* entries = <BinEntry*>worker.entries.data
    cdef uint8_t* is_glass = <uint8_t*>pr_reserve(&worker.lookup, worker.entry_count)
    cdef float* scratch = <float*>pr_reserve(&worker.sort_keys, PR_BLOCKS * p.pattern.sample_count * 16 * sizeof(float))
    cdef int i
    if not is_glass or not scratch:
        return fail(p, NO_MEMORY)
    for i in range(worker.entry_count):
        is_glass[i] = p.draws[entries[i].draw].part.shader.glass >= 0
    worker.peeled = p.kernels.peel_glass(&worker.tile, is_glass, p.peels, scratch)
    return True


cdef inline void shade_packet(
    const Pass* p, Worker* worker, PrPacket* packet, bint is_layer, const PrRegion* direct, int* constant_id,
) noexcept nogil:
    """If the registers still hold the colour of a one-colour primitive, `constant_id` is its id; otherwise it is -1."""
    cdef int lead = packet.id[0][0], index = (<BinEntry*>worker.entries.data)[lead >> PR_CLUSTER_BITS].draw
    cdef const PrShader* shader = p.draws[index].part.shader
    cdef PrRecords records = records_of(worker)
    cdef float* registers = <float*>worker.fragment.registers.data
    cdef float solid_from = 0
    cdef bint may_discard = shader.discard >= 0 and not (
        worker.cutouts_are_tested and p.draws[index].depth_mode == PR_DEPTH_CUTOUT
    )
    if packet.kind == PR_PACKET_SINGLE and lead == constant_id[0]:
        packet.kind = PR_PACKET_CONSTANT
    else:
        constant_id[0] = -1
        if packet.kind == PR_PACKET_SINGLE and shader.coord < 0 and p.kernels.is_constant(
            records.floats + records.first_of[lead], shader.varyings, shader.varying_count,
        ):
            packet.kind, constant_id[0] = PR_PACKET_CONSTANT, lead
        elif not shader.varying_count and shader.coord < 0:  # all its primitives have one colour
            packet.kind = PR_PACKET_CONSTANT
        run_fragment_stage(p, worker, &shader.fragment, index, packet, p.pattern.sample_count)
    if direct:
        p.kernels.encode_packet(packet, registers + shader.fragment.output * PR_PACKET, &p.tone, direct)
        return
    if not is_layer or not shader.depth_write or shader.alpha_mode == PR_ALPHA_ADD:
        solid_from = NEVER_SOLID
    elif p.is_shadow:
        solid_from = split_shadow(p, registers + (shader.fragment.output + 3) * PR_PACKET, 8 * packet.count)
    if shader.glass >= 0 and p.backdrop:
        note_glass(p, worker, packet, shader, registers)
    p.kernels.blend(
        &worker.tile, packet, registers + shader.fragment.output * PR_PACKET,
        registers + shader.discard * PR_PACKET if may_discard else NULL, shader.alpha_mode, solid_from,
        <PrAccumulation*>worker.accumulation.data,
    )


cdef bint shade_queues(const Pass* p, Worker* worker, bint is_layer, const PrRegion* direct) noexcept nogil:
    cdef PrPacket* packet = next_packet(worker)
    cdef int packets = 0, constant_id = -1
    while packet:
        shade_packet(p, worker, packet, is_layer, direct, &constant_id)
        packet, packets = next_packet(worker), packets + 1
        if packets % PACKETS_A_POLL == 0 and not should_continue(p, worker):
            return False
    return True


cdef bint shade_in_order(const Pass* p, Worker* worker) noexcept nogil:
    """Where large surfaces lie one behind another and do not cross, their fragments need no sorting."""
    cdef PrPacket* packet = worker.queues.packets
    cdef size_t done = 0
    cdef int packets = 0, constant_id = -1
    while p.kernels.next_in_order(&worker.tile, <PrAccumulation*>worker.accumulation.data, &done, packet):
        shade_packet(p, worker, packet, True, NULL, &constant_id)
        packets += 1
        if packets % PACKETS_A_POLL == 0 and not should_continue(p, worker):
            return False
    return True


cdef bint order_layers(const Pass* p, Worker* worker, size_t* firsts, int* depths) noexcept nogil:
    """Sorts the tile's fragments into `worker.layers`, and marks them as seen."""
    cdef uint32_t[PR_BLOCKS * PR_MAX_SAMPLES] counts
    cdef size_t start = 0, count, samples = p.kernels.count_layers(&worker.tile, firsts, counts)
    if not pr_reserve(&worker.layers, samples * sizeof(PrSamples)) or (
        worker.any_reordered and not pr_reserve(&worker.sort_keys, samples * 8 * sizeof(float))
    ):
        return fail(p, NO_MEMORY)
    cdef PrSamples* layers = <PrSamples*>worker.layers.data
    cdef float* sort_keys = <float*>worker.sort_keys.data if worker.any_reordered else NULL
    cdef int row
    while start < worker.tile.fragment_count:
        count = min(worker.tile.fragment_count - start, <size_t>FRAGMENTS_A_POLL)
        p.kernels.insert_fragments(&worker.tile, start, count, firsts, layers, sort_keys, counts, worker.queues.seen)
        start += count
        if not should_continue(p, worker):
            return False
    for row in range(PR_BLOCK_ROWS):
        p.kernels.close_layers(&worker.tile, row, firsts, counts, layers, sort_keys, depths)
        if worker.tile.fragment_count > FRAGMENTS_A_POLL and not should_continue(p, worker):
            return False
    return True


cdef bint shade_layers(const Pass* p, Worker* worker) noexcept nogil:
    """Composites the fragments, and notes the nearest surface among them and the opaque samples."""
    cdef PrAccumulation* accumulation = <PrAccumulation*>worker.accumulation.data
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
        accumulation.surface[i] = worker.tile.samples[i * p.pattern.sample_count + p.pattern.centre]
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
            &worker.tile, accumulation, <PrSamples*>worker.layers.data, firsts, layer, blocks, count, &worker.queues,
        )
        if not worker.queues.used_count and not worker.any_reordered:  # all of it is hidden, and so is the rest
            return True
        if not shade_queues(p, worker, True, NULL) or not should_continue(p, worker):
            return False
        layer += 1


cdef bint shade_opaque(const Pass* p, Worker* worker, const PrRegion* direct) noexcept nogil:
    """Onto the accumulation buffer, or straight into `direct` as bytes."""
    p.kernels.queue_opaque(
        &worker.tile, <PrAccumulation*>worker.accumulation.data if worker.has_layers else NULL, &worker.queues,
    )
    return build_records(p, worker, 0, worker.opaque_count, NULL, 0) and shade_queues(p, worker, False, direct)


cdef void shade_skybox(const Pass* p, Worker* worker) noexcept nogil:
    """Puts the environment behind all else."""
    cdef float[3 * PR_PACKET] directions, colors
    cdef int row
    for row in range((worker.tile.height + 1) // 2):
        p.kernels.view_rays(&worker.tile, &p.view.unprojection, row * PR_PACKET_BLOCKS, PR_PACKET_BLOCKS, directions)
        p.kernels.sample_panorama(p.skybox, directions, colors, PR_PACKET)
        p.kernels.blend_skybox(
            &worker.tile, colors, row * PR_PACKET_BLOCKS, PR_PACKET_BLOCKS, <PrAccumulation*>worker.accumulation.data,
        )
