/* Opens packets on the queues (packet.h). */
#ifndef PR_QUEUE_H
#define PR_QUEUE_H

#include "raster/blocks.h"

/* One masked block of each of some blocks. Whether a block is empty, uniform or mixed cannot be predicted, so the
 * blocks are first sorted without a branch. */
typedef struct {
    _Alignas(64) int32_t ids[PR_BLOCKS][8]; /* by block */
    /* lanes << 16 | block, of the uniform masked blocks and of the mixed ones, with room for a packet of padding */
    int32_t masked[2][PR_BLOCKS + 2 * PR_PACKET_BLOCKS];
    int counts[2];
} MaskedBlocks;

PR_INLINE PrPacket *open_packet(PrQueues *queues, int queue) {
    PrPacket *packet = queues->packets + queues->packet_count;
    PR_ASSERT(queue >= 0 && queues->heads[queue] < queues->packet_count && (uintptr_t)packet % 64 == 0);
    packet->count = 0, packet->kind = queue & 1 ? PR_PACKET_MIXED : PR_PACKET_SINGLE,
    packet->next = queues->heads[queue];
    if (packet->next < 0)
        queues->used[queues->used_count++] = queue;
    queues->heads[queue] = queues->packet_count++;
    return packet;
}

/* Both take whole rows of blocks, of one sample each, with nothing in front. The second needs them all of one group. */
void PR_KERNEL(list_masked_blocks)(const PrSamples *plane, int stride, const uint16_t *blocks, int count,
                                   MaskedBlocks *out);
void PR_KERNEL(queue_single_shader)(const PrSamples *plane, int stride, const uint16_t *blocks, int count,
                                    PrQueues *queues);

#endif
