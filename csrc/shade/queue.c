/* Turns visible samples into spots, queued by shader. Each primitive is shaded once in each pixel where it shows. */
#include "shade/queue.h"

PR_INLINE void put(PrBatch *batch, int spot, vi ids, const PrCell *cells, unsigned block, unsigned lanes) {
    vi_store(batch->id[spot], ids);
    batch->cells[spot] = cells, batch->block[spot] = (int32_t)block, batch->lanes[spot] = (uint8_t)lanes;
}

PR_INLINE PrBatch *batch_with_room(PrQueues *queues, int queue) {
    int32_t head = queues->heads[queue];
    return head < 0 || queues->batches[head].count == PR_SPOTS ? open_batch(queues, queue) : queues->batches + head;
}

PR_INLINE void push(PrQueues *queues, int queue, vi ids, const PrCell *cells, unsigned block, unsigned lanes) {
    PrBatch *batch = batch_with_room(queues, queue);
    put(batch, batch->count++, ids, cells, block, lanes);
    if (!(queue & 1) && ids[0] != batch->id[0][0])
        batch->kind = PR_BATCH_UNIFORM;
}

/* A whole row of blocks that one primitive covers is a batch by itself. */
PR_INLINE void push_row(PrQueues *queues, int32_t id, const PrCell *cells, int stride, unsigned first) {
    PrBatch *batch = open_batch(queues, 2 * queues->group_of[id >> PR_CLUSTER_BITS]);
    batch->count = PR_SPOTS, queues->seen[id] = 1;
    for (int i = 0; i < PR_SPOTS; i++)
        vi_store(batch->id[i], vi_all(id)), batch->cells[i] = cells + i * stride;
    vi_store(batch->block, vi_lanes() + (int32_t)first), vi_store(batch->block + 8, vi_lanes() + (int32_t)first + 8);
    memset(batch->lanes, 0xFF, PR_SPOTS);
}

typedef struct {
    Spots found;
    uint8_t lanes[PR_BLOCKS]; /* by block */
} Round;

/* The cells of a layer, or of the tile itself where `first` is NULL. */
typedef struct {
    const PrCell *cells;
    const size_t *first;
    const PrCanvas *canvas; /* NULL where nothing lies in front */
    int stride, samples, centre;
} Source;

PR_INLINE const PrCell *cells_of(Source source, size_t block) {
    return source.cells + (source.first ? source.first[block] : block * (size_t)source.stride);
}

PR_INLINE vi shows_through(const PrCanvas *canvas, unsigned block, int samples, int s) {
    return vf_gt(vf_load(canvas->clear[block * (unsigned)samples + (unsigned)s]), vf_all(0));
}

/* A sample's id, or -1 where it needs no shading. */
PR_INLINE vi wanted_ids(Source source, const PrCell *cells, unsigned block, int s) {
    if (!source.canvas)
        return vi_load(cells[s].id);
    vi matters = s < source.samples ? shows_through(source.canvas, block, source.samples, s) : vi_all(0);
    if (s == source.centre)
        matters |= vf_ge(vf_load(cells[s].depth), vf_load(source.canvas->surface[block].depth));
    return vi_load(cells[s].id) | ~matters;
}

/* Takes each pixel's largest id that no earlier round took. Leaves the blocks that have more, and returns their count.
 */
PR_INLINE int take_round(Source source, int cell_count, uint16_t *blocks, int count, int is_first, Round *round) {
    int left = 0, uniform_count = 0, mixed_count = 0;
    for (int i = 0; i < count; i++) {
        unsigned block = blocks[i];
        const PrCell *cells = cells_of(source, block);
        vi ids = vi_all(-1), least = vi_all(INT32_MAX);
        vi taken = is_first ? least : vi_load(round->found.ids[block]) & vi_from_bits(round->lanes[block]);
        for (int s = 0; s < cell_count; s++) {
            vi wanted = wanted_ids(source, cells, block, s);
            if (!is_first)
                wanted |= ~vi_gt(taken, wanted);
            ids = s ? vi_max(ids, wanted) : wanted, least = vi_min(least, wanted & INT32_MAX);
        }
        if (cell_count > 1)
            blocks[left] = (uint16_t)block, left += vi_bits(vi_gt(ids, least)) != 0;
        unsigned lanes = vi_bits(ids) ^ 0xFF;
        vi lead = fold_max(ids);
        ids = vi_select(ids >> 31, lead, ids);
        int is_mixed = vi_bits(vi_eq(ids, lead)) != 0xFF;
        vi_store(round->found.ids[block], ids), round->lanes[block] = (uint8_t)lanes;
        round->found.spots[0][uniform_count] = round->found.spots[1][mixed_count] = (int32_t)(lanes << 16 | block);
        uniform_count += (lanes != 0) - is_mixed, mixed_count += is_mixed;
    }
    round->found.counts[0] = uniform_count, round->found.counts[1] = mixed_count;
    return left;
}

PR_INLINE int queue_of(const PrQueues *queues, int32_t id, int is_mixed) {
    return 2 * queues->group_of[id >> PR_CLUSTER_BITS] + is_mixed;
}

PR_INLINE void push_by_group(PrQueues *queues, const int32_t id[8], const PrCell *cells, unsigned block,
                             unsigned lanes) {
    vi ids = vi_load(id), groups;
    if (vi_bits(vi_eq(ids >> PR_CLUSTER_BITS, vi_all(id[0] >> PR_CLUSTER_BITS))) == 0xFF) {
        push(queues, queue_of(queues, id[0], 1), ids, cells, block, lanes);
        return;
    }
    for (int lane = 0; lane < 8; lane++)
        groups[lane] = queues->group_of[id[lane] >> PR_CLUSTER_BITS];
    while (lanes) {
        int32_t lead = id[__builtin_ctz(lanes)];
        vi members = vi_eq(groups, vi_all(queues->group_of[lead >> PR_CLUSTER_BITS]));
        push(queues, queue_of(queues, lead, 1), vi_select(members, ids, vi_all(lead)), cells, block,
             lanes & vi_bits(members));
        lanes &= ~vi_bits(members);
    }
}

PR_INLINE void push_spots(Source source, const Spots *found, int is_mixed, int marks, PrQueues *queues) {
    const int32_t *spots = found->spots[is_mixed];
    int count = found->counts[is_mixed];
    uint8_t *seen = queues->seen;
    for (int i = 0; i < count && marks; i++)
        for (int lane = 0; lane < (is_mixed ? 8 : 1); lane++)
            seen[(uint32_t)found->ids[(uint16_t)spots[i]][lane]] = 1;
    for (int i = 0; i < count && !queues->one_group; i++) {
        unsigned block = (uint16_t)spots[i], lanes = (unsigned)spots[i] >> 16;
        const int32_t *id = found->ids[block];
        if (is_mixed)
            push_by_group(queues, id, cells_of(source, block), block, lanes);
        else
            push(queues, queue_of(queues, id[0], 0), vi_load(id), cells_of(source, block), block, lanes);
    }
    for (int i = 0; i < count && queues->one_group;) {
        PrBatch *batch = batch_with_room(queues, queue_of(queues, found->ids[(uint16_t)spots[0]][0], is_mixed));
        int spot = batch->count, differs = 0;
        for (int32_t lead = spot ? batch->id[0][0] : found->ids[(uint16_t)spots[i]][0]; spot < PR_SPOTS && i < count;
             spot++, i++) {
            unsigned block = (uint16_t)spots[i], lanes = (unsigned)spots[i] >> 16;
            put(batch, spot, vi_load(found->ids[block]), cells_of(source, block), block, lanes);
            differs |= found->ids[block][0] ^ lead;
        }
        batch->count = spot;
        if (!is_mixed && differs)
            batch->kind = PR_BATCH_UNIFORM;
    }
}

PR_INLINE void queue_blocks(Source source, int cell_count, uint16_t *blocks, int count, int marks, PrQueues *shared) {
    Round round;
    PrQueues queues = *shared;
    count = take_round(source, cell_count, blocks, count, 1, &round);
    for (;; count = take_round(source, cell_count, blocks, count, 0, &round)) {
        push_spots(source, &round.found, 0, marks, &queues), push_spots(source, &round.found, 1, marks, &queues);
        if (cell_count == 1 || !count)
            break;
    }
    *shared = queues;
}

void PR_KERNEL(queue_layer)(const PrTile *tile, const PrCanvas *canvas, const PrCell *layers, const size_t *first,
                            int layer, const uint16_t *blocks, int count, PrQueues *queues) {
    const PrPattern *pattern = tile->pattern;
    const Source source = {layers + (size_t)layer * (size_t)pattern->cell_count,
                           first,
                           canvas,
                           0,
                           pattern->color_samples,
                           pattern->centre};
    uint16_t own[PR_BLOCKS];
    memcpy(own, blocks, (size_t)count * sizeof *own);
    if (pattern->cell_count == 1)
        queue_blocks(source, 1, own, count, 0, queues);
    else
        queue_blocks(source, pattern->cell_count, own, count, 0, queues);
}

int PR_KERNEL(next_in_order)(const PrTile *tile, const PrCanvas *canvas, size_t *next, PrBatch *batch) {
    const PrFragment *fragment = tile->fragments + *next, *end = tile->fragments + tile->fragment_count;
    int count = 0, samples = tile->pattern->color_samples, has_centre = tile->pattern->centre >= 0;
    for (int32_t id = -1; fragment < end && count < PR_SPOTS && (!count || fragment->id == id); fragment++) {
        vf depth = vf_load(fragment->depth);
        vi matters = samples ? shows_through(canvas, fragment->cell, 1, 0) : vi_all(0);
        if (has_centre)
            matters |= vf_ge(depth, vf_load(canvas->surface[fragment->cell].depth));
        unsigned lanes = vi_bits(matters & vf_gt(depth, vf_all(-PR_INFINITY)));
        id = fragment->id;
        put(batch, count, vi_all(id), (const PrCell *)fragment, fragment->cell, lanes);
        count += lanes != 0;
    }
    *next = (size_t)(fragment - tile->fragments);
    batch->kind = PR_BATCH_SINGLE;
    return batch->count = count;
}

PR_INLINE int is_one_id(const PrCell *row, int stride, int samples) {
    vi id = vi_all(row->id[0]), differs = {0};
    if (row[(PR_BLOCK_COLUMNS - 1) * stride].id[7] != row->id[0])
        return 0;
    for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
        for (int s = 0; s < samples; s++)
            differs |= vi_load(row[column * stride + s].id) ^ id;
    return vi_bits(vi_eq(differs, vi_all(0))) == 0xFF;
}

PR_INLINE void queue_plane(const PrCell *plane, int stride, int samples, const PrCanvas *canvas, PrQueues *queues) {
    uint16_t blocks[PR_BLOCKS];
    int count = 0;
    for (unsigned first = 0; first < PR_BLOCKS; first += PR_BLOCK_COLUMNS) {
        const PrCell *cells = plane + first * (unsigned)stride;
        if ((canvas && cells->id[0] >= 0) || !is_one_id(cells, stride, samples))
            *(BlockRun *)(blocks + count) = BLOCK_STEPS + (uint16_t)first, count += PR_BLOCK_COLUMNS;
        else if (cells->id[0] >= 0)
            push_row(queues, cells->id[0], cells, stride, first);
    }
    const Source source = {plane, NULL, canvas, stride, samples, -1};
    if (samples != 1 || canvas) {
        queue_blocks(source, samples, blocks, count, 1, queues);
    } else if (queues->one_group) {
        PR_KERNEL(queue_one_group)(plane, stride, blocks, count, queues);
    } else {
        Spots found;
        PrQueues own = *queues;
        PR_KERNEL(list_spots)(plane, stride, blocks, count, &found);
        push_spots(source, &found, 0, 1, &own), push_spots(source, &found, 1, 1, &own);
        *queues = own;
    }
}

void PR_KERNEL(queue_surface)(const PrCell *surface, int stride, PrQueues *queues) {
    queue_plane(surface, stride, 1, NULL, queues);
}

void PR_KERNEL(queue_opaque)(const PrTile *tile, const PrCanvas *canvas, PrQueues *queues) {
    int samples = tile->pattern->color_samples, stride = tile->pattern->cell_count;
    if (samples == 1 && !canvas)
        PR_KERNEL(queue_surface)(tile->cells, stride, queues);
    else if (samples == 4 && !canvas)
        queue_plane(tile->cells, stride, 4, NULL, queues);
    else
        queue_plane(tile->cells, stride, samples, canvas, queues);
}
