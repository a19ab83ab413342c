/* The usual case of queue.c: spots of one sample go to two plain lists, which one shader can take as whole batches. */
#define PR_WIDE
#include "shade/queue.h"

/* `blocks` is whole rows, so those of a vector lie side by side. */
PR_INLINE void list_spots(const PrCell *plane, size_t stride, const uint16_t *blocks, int count, Spots *lists) {
    int uniform_count = 0, mixed_count = 0;
    for (int i = 0; i < count; i += PR_BLOCK_COLUMNS) {
        size_t first = blocks[i];
        _Alignas(16) uint8_t empty[PR_BLOCK_COLUMNS], same[PR_BLOCK_COLUMNS];
#pragma GCC unroll 8
        for (size_t column = 0; column < PR_BLOCK_COLUMNS; column += PR_EIGHTS) {
            const PrCell *cell = plane + (first + column) * stride;
            vi ids = (vi)vf_from_eights(cell->id, cell[(PR_EIGHTS - 1) * stride].id), lead = fold_max(ids);
            vi filled = vi_select(ids >> 31, lead, ids);
            uint16_t empty_bits = (uint16_t)vi_bits(ids), same_bits = (uint16_t)vi_bits(vi_eq(filled, lead));
            vi_store(lists->ids[first + column], filled);
            memcpy(empty + column, &empty_bits, PR_EIGHTS), memcpy(same + column, &same_bits, PR_EIGHTS);
        }
        PR_IN_MEMORY(empty);
        PR_IN_MEMORY(same);
        for (int column = 0; column < PR_BLOCK_COLUMNS; column += PR_LANES) {
            vi lanes = vi_from_bytes(empty + column, empty + 8) ^ 0xFF,
               spots = lanes << 16 | (vi_lanes() + (int32_t)first + column);
            unsigned mixed = vi_bits(vi_from_bytes(same + column, same + 8) - 0xFF);
            uniform_count += vi_compress(lists->spots[0] + uniform_count, spots, vi_bits(-lanes) & ~mixed);
            mixed_count += vi_compress(lists->spots[1] + mixed_count, spots, mixed);
        }
    }
    lists->counts[0] = uniform_count, lists->counts[1] = mixed_count;
}

PR_INLINE void cut_batches(const PrCell *plane, size_t stride, Spots *lists, int is_mixed, PrQueues *queues) {
    int32_t *spots = lists->spots[is_mixed];
    int count = lists->counts[is_mixed];
    if (!count)
        return;
    for (int i = 0; i < PR_SPOTS; i++) /* so that every batch is filled by the same loop */
        spots[count + i] = spots[count - 1];
    int queue = 2 * queues->group_of[lists->ids[spots[0] & 0xFFFF][0] >> PR_CLUSTER_BITS] + is_mixed;
    uint8_t *seen = queues->seen;
    for (; count > 0; count -= PR_SPOTS, spots += PR_SPOTS) {
        PrBatch *batch = open_batch(queues, queue);
        uint32_t lead = (uint32_t)lists->ids[spots[0] & 0xFFFF][0], differs = 0;
        for (int i = 0; i < PR_SPOTS; i++)
            batch->block[i] = spots[i] & 0xFFFF, batch->lanes[i] = (uint8_t)(spots[i] >> 16);
#pragma GCC unroll 16
        for (int i = 0; i < PR_SPOTS; i++) {
            size_t block = (uint16_t)spots[i];
            const int32_t *ids = lists->ids[block];
            memcpy(batch->id[i], ids, sizeof *batch->id);
            batch->cells[i] = plane + block * stride, differs |= (uint32_t)ids[0] ^ lead;
            for (int lane = 0; lane < (is_mixed ? 8 : 1); lane++)
                seen[(uint32_t)ids[lane]] = 1;
        }
        batch->count = count < PR_SPOTS ? count : PR_SPOTS;
        if (!is_mixed && differs)
            batch->kind = PR_BATCH_UNIFORM;
    }
}

void PR_KERNEL(list_spots)(const PrCell *plane, int stride, const uint16_t *blocks, int count, Spots *out) {
    list_spots(plane, (size_t)stride, blocks, count, out);
}

void PR_KERNEL(queue_one_group)(const PrCell *plane, int stride, const uint16_t *blocks, int count, PrQueues *queues) {
    Spots lists;
    if (stride == 1) {
        list_spots(plane, 1, blocks, count, &lists);
        cut_batches(plane, 1, &lists, 0, queues), cut_batches(plane, 1, &lists, 1, queues);
    } else {
        list_spots(plane, (size_t)stride, blocks, count, &lists);
        cut_batches(plane, (size_t)stride, &lists, 0, queues), cut_batches(plane, (size_t)stride, &lists, 1, queues);
    }
}
