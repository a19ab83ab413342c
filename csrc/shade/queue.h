/* Queueing: what queue.c and single_shader_queue.c share, the lists of masked blocks and the opening of a packet. */
#ifndef PR_QUEUE_H
#define PR_QUEUE_H

#include "raster/blocks.h"

/* Masked blocks on their way to packets, at most one for each block of the tile. Whether a block is empty, uniform (one
 * primitive) or mixed (several) cannot be predicted, so they are first sorted into two lists without a branch. */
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

/* Both take whole rows of blocks, with one sample a pixel and no layers in front. For the second, all must have the
 * same shader. */
void PR_KERNEL(list_masked_blocks)(const PrSamples *surface, int stride, const uint16_t *blocks, int count,
                                   MaskedBlocks *out);
void PR_KERNEL(queue_single_shader)(const PrSamples *surface, int stride, const uint16_t *blocks, int count,
                                    PrQueues *queues);

#endif
