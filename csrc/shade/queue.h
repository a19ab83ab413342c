/* Opens batches on the queues (accumulation.h). */
#ifndef PR_BATCHES_H
#define PR_BATCHES_H

#include "raster/blocks.h"

/* One spot of each of some blocks. Whether a block is empty, uniform or mixed cannot be predicted, so the blocks are
 * first sorted without a branch. */
typedef struct {
    _Alignas(64) int32_t ids[PR_BLOCKS][8]; /* by block */
    /* lanes << 16 | block, of the uniform spots and of the mixed ones, with room for a batch of padding */
    int32_t spots[2][PR_BLOCKS + 2 * PR_SPOTS];
    int counts[2];
} Spots;

PR_INLINE PrBatch *open_batch(PrQueues *queues, int queue) {
    PrBatch *batch = queues->batches + queues->batch_count;
    batch->count = 0, batch->kind = queue & 1 ? PR_BATCH_MIXED : PR_BATCH_SINGLE, batch->next = queues->heads[queue];
    if (batch->next < 0)
        queues->used[queues->used_count++] = queue;
    queues->heads[queue] = queues->batch_count++;
    return batch;
}

/* Both take whole rows of blocks, of one sample each, with nothing in front. The second needs them all of one group. */
void PR_KERNEL(list_spots)(const PrCell *plane, int stride, const uint16_t *blocks, int count, Spots *out);
void PR_KERNEL(queue_one_group)(const PrCell *plane, int stride, const uint16_t *blocks, int count, PrQueues *queues);

#endif
