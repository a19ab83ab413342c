/* Orders the fragments of blended, cut-out and overlaid surfaces, for each sample on its own. */
#include "raster/blocks.h"

#include <float.h>

size_t PR_KERNEL(count_layers)(const PrTile *tile, size_t *first, uint32_t *counts) {
    size_t cells = (size_t)tile->pattern->cell_count, total = 0;
    memset(counts, 0, PR_BLOCKS * cells * sizeof *counts);
    for (size_t i = 0; i < tile->fragment_count; i++)
        counts[tile->fragments[i].cell]++;
    for (size_t block = 0; block < PR_BLOCKS; block++) {
        uint32_t deepest = 0;
        for (size_t s = 0; s < cells; s++)
            deepest = counts[block * cells + s] > deepest ? counts[block * cells + s] : deepest;
        first[block] = total, total += deepest * cells;
    }
    memset(counts, 0, PR_BLOCKS * cells * sizeof *counts);
    return total;
}

/* An insertion sort in each lane, from the back, because fragments arrive nearly front to back. Empty lanes rank
 * lowest, so small triangles side by side settle into one layer. Returns whether the stack grew. */
PR_INLINE int insert(const PrFragment *fragment, PrCell *stack, vf *ranks, size_t stride, size_t count, int by_depth) {
    vf depth = vf_load(fragment->depth), rank = depth;
    vi covered = vf_gt(depth, vf_all(-PR_INFINITY)), id = vi_all(fragment->id) | ~covered;
    if (!by_depth && fragment->rank != PR_RANK_SORTED)
        rank = vf_select(covered, vf_all(fragment->rank == PR_RANK_OVERLAY ? PR_INFINITY : -FLT_MAX), depth);
    size_t at = count * stride;
    for (; at; at -= stride) {
        vf other_depth = vf_load(stack[at - stride].depth), other_rank = by_depth ? other_depth : ranks[at - stride];
        vi other_id = vi_load(stack[at - stride].id);
        vi rises = vf_gt(rank, other_rank) | (vf_eq(rank, other_rank) & vi_gt(id, other_id));
        if (!vi_bits(rises))
            break;
        vf_store(stack[at].depth, vf_select(rises, other_depth, depth));
        vi_store(stack[at].id, vi_select(rises, other_id, id));
        if (!by_depth)
            ranks[at] = vf_select(rises, other_rank, rank);
        depth = vf_select(rises, depth, other_depth), id = vi_select(rises, id, other_id);
        rank = by_depth ? depth : vf_select(rises, rank, other_rank);
    }
    vf_store(stack[at].depth, depth), vi_store(stack[at].id, id);
    if (!by_depth)
        ranks[at] = rank;
    return vi_bits(vi_load(stack[count * stride].id)) != 0xFF;
}

PR_INLINE void insert_all(const PrFragment *fragment, size_t count, const size_t *first, PrCell *layers, vf *ranks,
                          uint32_t *counts, uint8_t *seen, unsigned cells, int by_depth) {
    for (const PrFragment *end = fragment + count; fragment < end; fragment++) {
        size_t at = first[fragment->cell / cells] + fragment->cell % cells;
        counts[fragment->cell] += (uint32_t)insert(fragment, layers + at, by_depth ? NULL : ranks + at, cells,
                                                   counts[fragment->cell], by_depth);
        seen[fragment->id] = 1;
    }
}

void PR_KERNEL(insert_fragments)(const PrTile *tile, size_t start, size_t count, const size_t *first, PrCell *layers,
                                 float *ranks, uint32_t *counts, uint8_t *seen) {
    unsigned cells = (unsigned)tile->pattern->cell_count;
    if (ranks)
        insert_all(tile->fragments + start, count, first, layers, (vf *)ranks, counts, seen, cells, 0);
    else if (cells == 1)
        insert_all(tile->fragments + start, count, first, layers, NULL, counts, seen, 1, 1);
    else
        insert_all(tile->fragments + start, count, first, layers, NULL, counts, seen, cells, 1);
}

void PR_KERNEL(close_layers)(const PrTile *tile, const size_t *first, const uint32_t *counts, PrCell *layers,
                             int *layer_counts) {
    size_t cells = (size_t)tile->pattern->cell_count;
    for (size_t block = 0; block < PR_BLOCKS; block++) {
        const uint32_t *count = counts + block * cells;
        uint32_t deepest = 0;
        for (size_t s = 0; s < cells; s++)
            deepest = count[s] > deepest ? count[s] : deepest;
        for (size_t s = 0; s < cells; s++)
            for (size_t layer = count[s]; layer < deepest; layer++) {
                PrCell *empty = layers + first[block] + layer * cells + s;
                vf_store(empty->depth, vf_all(-PR_INFINITY)), vi_store(empty->id, vi_all(-1));
            }
        layer_counts[block] = (int)deepest;
    }
}

int PR_KERNEL(is_in_order)(const PrTile *tile, uint8_t *seen) {
    if (tile->pattern->cell_count != 1)
        return 0;
    vf last[PR_BLOCKS];
    for (size_t block = 0; block < PR_BLOCKS; block++)
        last[block] = vf_all(PR_INFINITY);
    vi crossed = {0}, empty = {0};
    size_t count = tile->fragment_count;
    for (const PrFragment *fragment = tile->fragments, *end = fragment + count; fragment < end; fragment++) {
        vf depth = vf_load(fragment->depth), before = last[fragment->cell];
        vi is_empty = vf_eq(depth, vf_all(-PR_INFINITY));
        crossed |= vf_ge(depth, before), empty -= is_empty;
        last[fragment->cell] = vf_select(is_empty, before, depth);
        seen[fragment->id] = 1;
    }
    size_t empty_lanes = 0;
    for (int lane = 0; lane < 8; lane++)
        empty_lanes += (size_t)empty[lane];
    return !vi_bits(crossed) && empty_lanes < 3 * count;
}
