/* Queueing. Takes the ids of a tile's visibility buffer, or of one layer, and gathers the pixels into packets by
 * shader (packet.h), for interpolate.c. It also marks each primitive that shows, so that records.c prepares only
 * those.
 *
 * A primitive is shaded once in each pixel where it shows. A multisampled pixel can show several, so the blocks are
 * gone through in rounds, each of which takes one more primitive from every pixel. */
#include "shade/queue.h"

PR_INLINE void put(PrPacket *packet, int slot, vi ids, const PrSamples *samples, unsigned block, unsigned lanes) {
    PR_ASSERT(0 <= slot && slot < PR_PACKET_BLOCKS && block < PR_BLOCKS && lanes <= 0xFF);
    vi_store(packet->id[slot], ids);
    packet->samples[slot] = samples, packet->block[slot] = (int32_t)block, packet->lanes[slot] = (uint8_t)lanes;
}

PR_INLINE PrPacket *packet_with_room(PrQueues *queues, int queue) {
    int32_t head = queues->heads[queue];
    return head < 0 || queues->packets[head].count == PR_PACKET_BLOCKS ? open_packet(queues, queue)
                                                                       : queues->packets + head;
}

PR_INLINE void push(PrQueues *queues, int queue, vi ids, const PrSamples *samples, unsigned block, unsigned lanes) {
    PrPacket *packet = packet_with_room(queues, queue);
    put(packet, packet->count++, ids, samples, block, lanes);
    if (!(queue & 1) && ids[0] != packet->id[0][0])
        packet->kind = PR_PACKET_UNIFORM;
}

/* A whole row of blocks that one primitive covers is a packet by itself. */
PR_INLINE void push_row(PrQueues *queues, int32_t id, const PrSamples *samples, int stride, unsigned first) {
    PrPacket *packet = open_packet(queues, 2 * queues->shader_of[id >> PR_CLUSTER_BITS]);
    packet->count = PR_PACKET_BLOCKS, queues->seen[id] = 1;
    for (int i = 0; i < PR_PACKET_BLOCKS; i++)
        vi_store(packet->id[i], vi_all(id)), packet->samples[i] = samples + i * stride;
    vi_store(packet->block, vi_lanes() + (int32_t)first), vi_store(packet->block + 8, vi_lanes() + (int32_t)first + 8);
    memset(packet->lanes, 0xFF, PR_PACKET_BLOCKS);
}

typedef struct {
    MaskedBlocks found;
    uint8_t lanes[PR_BLOCKS]; /* by block */
} Round;

/* The samples to be queued. In a layer, each block's start at first[block]. Otherwise `first` is NULL, and the blocks
 * are `stride` apart. */
typedef struct {
    const PrSamples *samples;
    const size_t *first;
    const PrAccumulation *accumulation; /* NULL where nothing lies in front */
    int stride, color_samples, centre;
    int is_centre_alone; /* queue only what the centre sample shows and no colour sample does */
} Source;

PR_INLINE const PrSamples *samples_of(Source source, size_t block) {
    return source.samples + (source.first ? source.first[block] : block * (size_t)source.stride);
}

PR_INLINE vi shows_through(const PrAccumulation *accumulation, unsigned block, int color_samples, int s) {
    return vf_gt(vf_load(accumulation->transmittance[block * (unsigned)color_samples + (unsigned)s]), vf_all(0));
}

/* A sample's id, or -1 where it needs no shading. */
PR_INLINE vi wanted_ids(Source source, const PrSamples *samples, unsigned block, int s) {
    if (!source.accumulation)
        return vi_load(samples[s].id);
    vi matters =
        s < source.color_samples ? shows_through(source.accumulation, block, source.color_samples, s) : vi_all(0);
    if (s == source.centre)
        matters |= vf_ge(vf_load(samples[s].depth_key), vf_load(source.accumulation->surface[block].depth_key));
    return vi_load(samples[s].id) | ~matters;
}

PR_INLINE vi ids_at_centre_alone(Source source, const PrSamples *samples, unsigned block) {
    vi ids = wanted_ids(source, samples, block, source.centre), is_queued = vi_all(0);
    for (int s = 0; s < source.color_samples; s++)
        is_queued |= vi_eq(wanted_ids(source, samples, block, s), ids);
    return ids | is_queued;
}

/* Takes each pixel's largest id that no earlier round took. The blocks that need another round stay in `blocks`, and
 * their count is returned. */
PR_INLINE int take_round(Source source, int sample_count, uint16_t *blocks, int count, int is_first, Round *round) {
    int left = 0, uniform_count = 0, mixed_count = 0;
    for (int i = 0; i < count; i++) {
        unsigned block = blocks[i];
        const PrSamples *samples = samples_of(source, block);
        vi ids = vi_all(-1), least = vi_all(INT32_MAX);
        vi taken = is_first ? least : vi_load(round->found.ids[block]) & vi_from_bits(round->lanes[block]);
        for (int s = 0; s < sample_count; s++) {
            vi wanted = source.is_centre_alone ? ids_at_centre_alone(source, samples, block)
                                               : wanted_ids(source, samples, block, s);
            if (!is_first)
                wanted |= ~vi_gt(taken, wanted);
            ids = s ? vi_max(ids, wanted) : wanted, least = vi_min(least, wanted & INT32_MAX);
        }
        if (sample_count > 1)
            blocks[left] = (uint16_t)block, left += vi_bits(vi_gt(ids, least)) != 0;
        unsigned lanes = vi_bits(ids) ^ 0xFF;
        vi lead = fold_max(ids);
        ids = vi_select(ids >> 31, lead, ids);
        int is_mixed = vi_bits(vi_eq(ids, lead)) != 0xFF;
        vi_store(round->found.ids[block], ids), round->lanes[block] = (uint8_t)lanes;
        round->found.masked[0][uniform_count] = round->found.masked[1][mixed_count] = (int32_t)(lanes << 16 | block);
        uniform_count += (lanes != 0) - is_mixed, mixed_count += is_mixed;
    }
    round->found.counts[0] = uniform_count, round->found.counts[1] = mixed_count;
    return left;
}

PR_INLINE int queue_of(const PrQueues *queues, int32_t id, int is_mixed) {
    return 2 * queues->shader_of[id >> PR_CLUSTER_BITS] + is_mixed;
}

/* Splits a mixed block into one masked block for each shader in it. */
PR_INLINE void push_by_shader(PrQueues *queues, const int32_t id[8], const PrSamples *samples, unsigned block,
                              unsigned lanes) {
    vi ids = vi_load(id), shaders;
    if (vi_bits(vi_eq(ids >> PR_CLUSTER_BITS, vi_all(id[0] >> PR_CLUSTER_BITS))) == 0xFF) {
        push(queues, queue_of(queues, id[0], 1), ids, samples, block, lanes);
        return;
    }
    for (int lane = 0; lane < 8; lane++)
        shaders[lane] = queues->shader_of[id[lane] >> PR_CLUSTER_BITS];
    while (lanes) {
        int32_t lead = id[__builtin_ctz(lanes)];
        vi members = vi_eq(shaders, vi_all(queues->shader_of[lead >> PR_CLUSTER_BITS]));
        push(queues, queue_of(queues, lead, 1), vi_select(members, ids, vi_all(lead)), samples, block,
             lanes & vi_bits(members));
        lanes &= ~vi_bits(members);
    }
}

PR_INLINE void push_blocks(Source source, const MaskedBlocks *found, int is_mixed, int marks_seen, PrQueues *queues) {
    const int32_t *masked = found->masked[is_mixed];
    int count = found->counts[is_mixed];
    uint8_t *seen = queues->seen;
    for (int i = 0; i < count && marks_seen; i++)
        for (int lane = 0; lane < (is_mixed ? 8 : 1); lane++)
            seen[(uint32_t)found->ids[(uint16_t)masked[i]][lane]] = 1;
    for (int i = 0; i < count && !queues->single_shader; i++) {
        unsigned block = (uint16_t)masked[i], lanes = (unsigned)masked[i] >> 16;
        const int32_t *id = found->ids[block];
        if (is_mixed)
            push_by_shader(queues, id, samples_of(source, block), block, lanes);
        else
            push(queues, queue_of(queues, id[0], 0), vi_load(id), samples_of(source, block), block, lanes);
    }
    for (int i = 0; i < count && queues->single_shader;) {
        PrPacket *packet = packet_with_room(queues, queue_of(queues, found->ids[(uint16_t)masked[0]][0], is_mixed));
        int slot = packet->count, differs = 0;
        for (int32_t lead = slot ? packet->id[0][0] : found->ids[(uint16_t)masked[i]][0];
             slot < PR_PACKET_BLOCKS && i < count; slot++, i++) {
            unsigned block = (uint16_t)masked[i], lanes = (unsigned)masked[i] >> 16;
            put(packet, slot, vi_load(found->ids[block]), samples_of(source, block), block, lanes);
            differs |= found->ids[block][0] ^ lead;
        }
        packet->count = slot;
        if (!is_mixed && differs)
            packet->kind = PR_PACKET_UNIFORM;
    }
}

PR_INLINE void queue_blocks(Source source, int sample_count, uint16_t *blocks, int count, int marks_seen,
                            PrQueues *shared) {
    Round round;
    PrQueues queues = *shared;
    count = take_round(source, sample_count, blocks, count, 1, &round);
    for (;; count = take_round(source, sample_count, blocks, count, 0, &round)) {
        push_blocks(source, &round.found, 0, marks_seen, &queues),
            push_blocks(source, &round.found, 1, marks_seen, &queues);
        if (sample_count == 1 || !count)
            break;
    }
    *shared = queues;
}

void PR_KERNEL(queue_layer)(const PrTile *tile, const PrAccumulation *accumulation, const PrSamples *layers,
                            const size_t *first, int layer, const uint16_t *blocks, int count, PrQueues *queues) {
    const PrPattern *pattern = tile->pattern;
    Source source = {.samples = layers + (size_t)layer * (size_t)pattern->sample_count,
                     .first = first,
                     .accumulation = accumulation,
                     .color_samples = pattern->color_samples,
                     .centre = pattern->centre};
    PR_ASSERT(layer >= 0 && count <= PR_BLOCKS);
    PR_ASSERT(pattern->sample_count == 1 || pattern->sample_count == pattern->color_samples + (pattern->centre >= 0));
    uint16_t own[PR_BLOCKS];
    memcpy(own, blocks, (size_t)count * sizeof *own);
    if (pattern->sample_count == 1) {
        queue_blocks(source, 1, own, count, 0, queues);
        return;
    }
    /* The order of the packets is the order in which a pixel's colours are summed. The centre sample, which is there
     * only for the other outputs, is queued last, so that it cannot change that order and with it the rounding. */
    queue_blocks(source, pattern->color_samples, own, count, 0, queues);
    if (pattern->centre >= 0) {
        source.is_centre_alone = 1;
        memcpy(own, blocks, (size_t)count * sizeof *own);
        queue_blocks(source, 1, own, count, 0, queues);
    }
}

int PR_KERNEL(next_in_order)(const PrTile *tile, const PrAccumulation *accumulation, size_t *next, PrPacket *packet) {
    PR_ASSERT(tile->pattern->sample_count == 1 && *next <= tile->fragment_count);
    const PrFragment *fragment = tile->fragments + *next, *end = tile->fragments + tile->fragment_count;
    int count = 0, color_samples = tile->pattern->color_samples, has_centre = tile->pattern->centre >= 0;
    for (int32_t id = -1; fragment < end && count < PR_PACKET_BLOCKS && (!count || fragment->id == id); fragment++) {
        vf depth = vf_load(fragment->depth_key);
        vi matters = color_samples ? shows_through(accumulation, fragment->sample, 1, 0) : vi_all(0);
        if (has_centre)
            matters |= vf_ge(depth, vf_load(accumulation->surface[fragment->sample].depth_key));
        unsigned lanes = vi_bits(matters & vf_gt(depth, vf_all(-PR_INFINITY)));
        id = fragment->id;
        put(packet, count, vi_all(id), (const PrSamples *)fragment, fragment->sample, lanes);
        count += lanes != 0;
    }
    *next = (size_t)(fragment - tile->fragments);
    packet->kind = PR_PACKET_SINGLE;
    return packet->count = count;
}

PR_INLINE int is_one_id(const PrSamples *row, int stride, int color_samples) {
    vi id = vi_all(row->id[0]), differs = {0};
    if (row[(PR_BLOCK_COLUMNS - 1) * stride].id[7] != row->id[0])
        return 0;
    for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
        for (int s = 0; s < color_samples; s++)
            differs |= vi_load(row[column * stride + s].id) ^ id;
    return vi_bits(vi_eq(differs, vi_all(0))) == 0xFF;
}

/* Whether the layers in front let some light through at every sample of the row of blocks from `first`. */
PR_INLINE int row_shows_through(const PrAccumulation *accumulation, unsigned first, int color_samples) {
    for (int i = 0; i < PR_BLOCK_COLUMNS * color_samples; i++)
        if (vi_bits(shows_through(accumulation, first, color_samples, i)) != 0xFF)
            return 0;
    return 1;
}

/* With several samples, layers that hide nothing must leave the packets as they would be with no layers. A fragment
 * at a centre sample alone makes such a layer, and the order of the packets decides how a pixel's sum is rounded. */
PR_INLINE void queue_samples(const PrSamples *buffer, unsigned block_count, int stride, int color_samples,
                             const PrAccumulation *accumulation, PrQueues *queues) {
    uint16_t blocks[PR_BLOCKS];
    int count = 0;
    for (unsigned first = 0; first < block_count; first += PR_BLOCK_COLUMNS) {
        const PrSamples *samples = buffer + first * (unsigned)stride;
        int may_be_hidden = accumulation && samples->id[0] >= 0;
        if ((may_be_hidden && color_samples == 1) || !is_one_id(samples, stride, color_samples) ||
            (may_be_hidden && !row_shows_through(accumulation, first, color_samples)))
            *(BlockRun *)(blocks + count) = BLOCK_STEPS + (uint16_t)first, count += PR_BLOCK_COLUMNS;
        else if (samples->id[0] >= 0)
            push_row(queues, samples->id[0], samples, stride, first);
    }
    const Source source = {buffer, NULL, accumulation, stride, color_samples, -1, 0};
    if (color_samples != 1 || accumulation) {
        queue_blocks(source, color_samples, blocks, count, 1, queues);
    } else if (queues->single_shader) {
        PR_KERNEL(queue_single_shader)(buffer, stride, blocks, count, queues);
    } else {
        MaskedBlocks found;
        PrQueues own = *queues;
        PR_KERNEL(list_masked_blocks)(buffer, stride, blocks, count, &found);
        push_blocks(source, &found, 0, 1, &own), push_blocks(source, &found, 1, 1, &own);
        *queues = own;
    }
}

void PR_KERNEL(queue_surface)(const PrSamples *surface, int stride, PrQueues *queues) {
    queue_samples(surface, PR_BLOCKS, stride, 1, NULL, queues);
}

void PR_KERNEL(queue_opaque)(const PrTile *tile, const PrAccumulation *accumulation, PrQueues *queues) {
    int color_samples = tile->pattern->color_samples, stride = tile->pattern->sample_count;
    unsigned block_count = (unsigned)(tile->height + 1) / 2 * PR_BLOCK_COLUMNS; /* the rows within the image */
    if (color_samples == 1 && !accumulation)
        queue_samples(tile->samples, block_count, stride, 1, NULL, queues);
    else if (color_samples == 4 && !accumulation)
        queue_samples(tile->samples, block_count, stride, 4, NULL, queues);
    else
        queue_samples(tile->samples, block_count, stride, color_samples, accumulation, queues);
}
