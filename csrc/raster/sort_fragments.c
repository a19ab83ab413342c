/* Ordering. Takes the fragments that blended and overlaid surfaces left in a tile (depth_test.h), and sorts
 * them front to back, for each sample on its own. It hands them to shade/queue.c as layers: layer k holds the k-th
 * nearest surface at each sample. */
#include "raster/blocks.h"

#include <float.h>

#define LONGEST_INSERTION 16 /* layers that a fragment may pass before its stack is left to be sorted as a whole */
#define UNSORTED (1u << 31)  /* in a stack's count */

size_t PR_KERNEL(count_layers)(const PrTile *tile, size_t *first, uint32_t *counts) {
    size_t sample_count = (size_t)tile->pattern->sample_count, total = 0;
    memset(counts, 0, PR_BLOCKS * sample_count * sizeof *counts);
    PR_ASSERT_EACH(i, tile->fragment_count, tile->fragments[i].sample < PR_BLOCKS * sample_count);
    for (size_t i = 0; i < tile->fragment_count; i++)
        counts[tile->fragments[i].sample]++;
    for (size_t block = 0; block < PR_BLOCKS; block++) {
        uint32_t deepest = 0;
        for (size_t s = 0; s < sample_count; s++)
            deepest = counts[block * sample_count + s] > deepest ? counts[block * sample_count + s] : deepest;
        first[block] = total, total += deepest * sample_count;
    }
    memset(counts, 0, PR_BLOCKS * sample_count * sizeof *counts);
    return total;
}

/* An insertion sort in each lane, from the back, because fragments arrive nearly front to back. Empty lanes sort
 * last, so small triangles side by side settle into one layer. That would take quadratic time for fragments in no
 * order, so after one long insertion the rest are only appended. Returns the stack's new count. */
PR_INLINE uint32_t insert(const PrFragment *fragment, PrSamples *stack, vf *sort_keys, size_t stride, uint32_t count,
                          int by_depth) {
    vf depth = vf_load(fragment->depth_key), sort_key = depth;
    vi covered = vf_gt(depth, vf_all(-PR_INFINITY)), id = vi_all(fragment->id) | ~covered;
    if (!by_depth && fragment->depth_mode != PR_DEPTH_SORTED)
        sort_key = vf_select(covered, vf_all(fragment->depth_mode == PR_DEPTH_OVERLAY ? PR_INFINITY : -FLT_MAX), depth);
    size_t top = (count & ~UNSORTED) * stride, at = top;
    for (int passed = 0; at && count < UNSORTED; at -= stride) {
        vf other_depth = vf_load(stack[at - stride].depth_key),
           other_sort_key = by_depth ? other_depth : sort_keys[at - stride];
        vi other_id = vi_load(stack[at - stride].id);
        vi rises = vf_gt(sort_key, other_sort_key) | (vf_eq(sort_key, other_sort_key) & vi_gt(id, other_id));
        if (!vi_bits(rises))
            break;
        vf_store(stack[at].depth_key, vf_select(rises, other_depth, depth));
        vi_store(stack[at].id, vi_select(rises, other_id, id));
        if (!by_depth)
            sort_keys[at] = vf_select(rises, other_sort_key, sort_key);
        depth = vf_select(rises, depth, other_depth), id = vi_select(rises, id, other_id);
        sort_key = by_depth ? depth : vf_select(rises, sort_key, other_sort_key);
        if (++passed == LONGEST_INSERTION)
            count |= UNSORTED;
    }
    vf_store(stack[at].depth_key, depth), vi_store(stack[at].id, id);
    if (!by_depth)
        sort_keys[at] = sort_key;
    return count + (vi_bits(vi_load(stack[top].id)) != 0xFF);
}

PR_INLINE void insert_all(const PrFragment *fragment, size_t count, const size_t *first, PrSamples *layers,
                          vf *sort_keys, uint32_t *counts, uint8_t *seen, unsigned sample_count, int by_depth) {
    for (const PrFragment *end = fragment + count; fragment < end; fragment++) {
        PR_ASSERT(!by_depth || fragment->depth_mode == PR_DEPTH_SORTED);
        size_t at = first[fragment->sample / sample_count] + fragment->sample % sample_count;
        counts[fragment->sample] = insert(fragment, layers + at, by_depth ? NULL : sort_keys + at, sample_count,
                                          counts[fragment->sample], by_depth);
        seen[fragment->id] = 1;
    }
}

void PR_KERNEL(insert_fragments)(const PrTile *tile, size_t start, size_t count, const size_t *first, PrSamples *layers,
                                 float *sort_keys, uint32_t *counts, uint8_t *seen) {
    unsigned sample_count = (unsigned)tile->pattern->sample_count;
    PR_ASSERT(start + count <= tile->fragment_count && (uintptr_t)sort_keys % sizeof(vf) == 0);
    if (sort_keys)
        insert_all(tile->fragments + start, count, first, layers, (vf *)sort_keys, counts, seen, sample_count, 0);
    else if (sample_count == 1)
        insert_all(tile->fragments + start, count, first, layers, NULL, counts, seen, 1, 1);
    else
        insert_all(tile->fragments + start, count, first, layers, NULL, counts, seen, sample_count, 1);
}

/* Moves each lane's fragments up over its empty layers, and returns how many layers are left. */
static size_t pack_lanes(PrSamples *stack, vf *sort_keys, size_t stride, size_t count) {
    size_t ends[8] = {0}, longest = 0;
    for (size_t at = 0; at < count * stride; at += stride) {
        PrSamples layer = stack[at];
        unsigned lanes = vi_bits(vi_load(layer.id)) ^ 0xFF;
        if (lanes == 0xFF && ends[0] == at && !memcmp(ends, ends + 1, 7 * sizeof *ends)) { /* nothing moves */
            for (int lane = 0; lane < 8; lane++)
                ends[lane] += stride;
            continue;
        }
        vf keys = sort_keys ? sort_keys[at] : vf_all(0);
        vf_store(stack[at].depth_key, vf_all(-PR_INFINITY)), vi_store(stack[at].id, vi_all(-1));
        if (sort_keys)
            sort_keys[at] = vf_all(-PR_INFINITY);
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            stack[ends[lane]].depth_key[lane] = layer.depth_key[lane], stack[ends[lane]].id[lane] = layer.id[lane];
            if (sort_keys)
                sort_keys[ends[lane]][lane] = keys[lane];
            ends[lane] += stride;
        }
    }
    for (int lane = 0; lane < 8; lane++)
        longest = ends[lane] > longest ? ends[lane] : longest;
    return longest / stride;
}

/* In each lane, the nearer of two layers goes to the first. */
PR_INLINE void exchange(PrSamples *stack, vf *sort_keys, size_t first, size_t second) {
    vf a = vf_load(stack[first].depth_key), b = vf_load(stack[second].depth_key);
    vf a_key = sort_keys ? sort_keys[first] : a, b_key = sort_keys ? sort_keys[second] : b;
    vi a_id = vi_load(stack[first].id), b_id = vi_load(stack[second].id);
    vi swaps = vf_gt(b_key, a_key) | (vf_eq(b_key, a_key) & vi_gt(b_id, a_id));
    vi depths = ((vi)a ^ (vi)b) & swaps, ids = (a_id ^ b_id) & swaps;
    vi_store(stack[first].depth_key, (vi)a ^ depths), vi_store(stack[second].depth_key, (vi)b ^ depths);
    vi_store(stack[first].id, a_id ^ ids), vi_store(stack[second].id, b_id ^ ids);
    if (sort_keys)
        sort_keys[first] = vf_select(swaps, b_key, a_key), sort_keys[second] = vf_select(swaps, a_key, b_key);
}

/* Batcher's merge exchange (Knuth, The Art of Computer Programming, algorithm 5.2.2M). Its steps do not depend on the
 * data, so it sorts all the lanes at once. */
PR_INLINE void merge_exchange(PrSamples *stack, vf *sort_keys, size_t stride, size_t count) {
    size_t top = count < 2 ? 0 : (size_t)1 << (63 - __builtin_clzll(count - 1));
    for (size_t p = top; p; p /= 2)
        for (size_t q = top, r = 0, d = p;; d = q - p, q /= 2, r = p) {
            for (size_t i = r; i + d < count; i += (i + 1) & (p - 1) ? 1 : p + 1) /* those with i & p == r */
                exchange(stack, sort_keys, i * stride, (i + d) * stride);
            if (q == p)
                break;
        }
}

static uint32_t sort_stack(PrSamples *stack, vf *sort_keys, size_t stride, size_t count) {
    count = pack_lanes(stack, sort_keys, stride, count);
    if (sort_keys)
        merge_exchange(stack, sort_keys, stride, count);
    else
        merge_exchange(stack, NULL, stride, count);
    return (uint32_t)count;
}

void PR_KERNEL(close_layers)(const PrTile *tile, int row, const size_t *first, uint32_t *counts, PrSamples *layers,
                             float *sort_keys, int *layer_counts) {
    size_t sample_count = (size_t)tile->pattern->sample_count;
    for (size_t block = (size_t)row * PR_BLOCK_COLUMNS; block < (size_t)(row + 1) * PR_BLOCK_COLUMNS; block++) {
        uint32_t *count = counts + block * sample_count;
        for (size_t s = 0, at = first[block]; s < sample_count; s++, at++)
            if (count[s] & UNSORTED)
                count[s] = sort_stack(layers + at, sort_keys ? (vf *)sort_keys + at : NULL, sample_count,
                                      count[s] & ~UNSORTED);
        uint32_t deepest = 0;
        for (size_t s = 0; s < sample_count; s++)
            deepest = count[s] > deepest ? count[s] : deepest;
        for (size_t s = 0; s < sample_count; s++)
            for (size_t layer = count[s]; layer < deepest; layer++) {
                PrSamples *empty = layers + first[block] + layer * sample_count + s;
                vf_store(empty->depth_key, vf_all(-PR_INFINITY)), vi_store(empty->id, vi_all(-1));
            }
        PR_ASSERT(block + 1 == PR_BLOCKS || first[block] + deepest * sample_count <= first[block + 1]);
        const PrSamples *stack = layers + first[block]; /* in each lane, the empty layers are the last */
        PR_ASSERT_EACH(i, ((long long)deepest - 1) * (long long)sample_count,
                       !vi_bits(vi_load(stack[i].id) & ~vi_load(stack[(size_t)i + sample_count].id)));
        layer_counts[block] = (int)deepest;
    }
}

int PR_KERNEL(is_in_order)(const PrTile *tile, uint8_t *seen) {
    if (tile->pattern->sample_count != 1)
        return 0;
    vf last[PR_BLOCKS];
    for (size_t block = 0; block < PR_BLOCKS; block++)
        last[block] = vf_all(PR_INFINITY);
    vi crossed = {0}, empty = {0};
    size_t count = tile->fragment_count;
    for (const PrFragment *fragment = tile->fragments, *end = fragment + count; fragment < end; fragment++) {
        vf depth = vf_load(fragment->depth_key), before = last[fragment->sample];
        vi is_empty = vf_eq(depth, vf_all(-PR_INFINITY));
        crossed |= vf_ge(depth, before), empty -= is_empty;
        last[fragment->sample] = vf_select(is_empty, before, depth);
        seen[fragment->id] = 1;
    }
    size_t empty_lanes = 0;
    for (int lane = 0; lane < 8; lane++)
        empty_lanes += (size_t)empty[lane];
    return !vi_bits(crossed) && empty_lanes < 3 * count;
}
