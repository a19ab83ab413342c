/* Queueing, for the usual case: one sample a pixel and no layers in front. Takes rows of blocks from queue.c, and
 * makes two lists: blocks that show one primitive, and blocks that show several. If the tile has a single shader, the
 * lists are cut straight into packets. */
#define PR_WIDE
#include "shade/queue.h"

/* `blocks` lists whole rows, so the blocks that share a vector are neighbours. */
PR_INLINE void list_masked_blocks(const PrSamples *surface, size_t stride, const uint16_t *blocks, int count,
                                  MaskedBlocks *lists) {
    PR_ASSERT(count <= PR_BLOCKS && count % PR_BLOCK_COLUMNS == 0);
    PR_ASSERT_EACH(i, count, blocks[i] == blocks[i - i % PR_BLOCK_COLUMNS] + i % PR_BLOCK_COLUMNS);
    int uniform_count = 0, mixed_count = 0;
    for (int i = 0; i < count; i += PR_BLOCK_COLUMNS) {
        size_t first = blocks[i];
        _Alignas(16) uint8_t empty[PR_BLOCK_COLUMNS], same[PR_BLOCK_COLUMNS];
#pragma GCC unroll 8
        for (size_t column = 0; column < PR_BLOCK_COLUMNS; column += PR_EIGHTS) {
            const PrSamples *sample = surface + (first + column) * stride;
            vi ids = (vi)vf_from_eights(sample->id, sample[(PR_EIGHTS - 1) * stride].id), lead = fold_max(ids);
            vi filled = vi_select(ids >> 31, lead, ids);
            uint16_t empty_bits = (uint16_t)vi_bits(ids), same_bits = (uint16_t)vi_bits(vi_eq(filled, lead));
            vi_store(lists->ids[first + column], filled);
            memcpy(empty + column, &empty_bits, PR_EIGHTS), memcpy(same + column, &same_bits, PR_EIGHTS);
        }
        PR_IN_MEMORY(empty);
        PR_IN_MEMORY(same);
        for (int column = 0; column < PR_BLOCK_COLUMNS; column += PR_LANES) {
            vi lanes = vi_from_bytes(empty + column, empty + 8) ^ 0xFF,
               masked = lanes << 16 | (vi_lanes() + (int32_t)first + column);
            unsigned mixed = vi_bits(vi_from_bytes(same + column, same + 8) - 0xFF);
            uniform_count += vi_compress(lists->masked[0] + uniform_count, masked, vi_bits(-lanes) & ~mixed);
            mixed_count += vi_compress(lists->masked[1] + mixed_count, masked, mixed);
        }
    }
    PR_ASSERT(uniform_count + mixed_count <= count);
    lists->counts[0] = uniform_count, lists->counts[1] = mixed_count;
}

PR_INLINE void cut_packets(const PrSamples *surface, size_t stride, MaskedBlocks *lists, int is_mixed,
                           PrQueues *queues) {
    int32_t *masked = lists->masked[is_mixed];
    int count = lists->counts[is_mixed];
    if (!count)
        return;
    for (int i = 0; i < PR_PACKET_BLOCKS; i++) /* padding, so that the last packet needs no shorter loop */
        masked[count + i] = masked[count - 1];
    int queue = 2 * queues->shader_of[lists->ids[masked[0] & 0xFFFF][0] >> PR_CLUSTER_BITS] + is_mixed;
    uint8_t *seen = queues->seen;
    for (; count > 0; count -= PR_PACKET_BLOCKS, masked += PR_PACKET_BLOCKS) {
        PrPacket *packet = open_packet(queues, queue);
        uint32_t lead = (uint32_t)lists->ids[masked[0] & 0xFFFF][0], differs = 0;
        for (int i = 0; i < PR_PACKET_BLOCKS; i++)
            packet->block[i] = masked[i] & 0xFFFF, packet->lanes[i] = (uint8_t)(masked[i] >> 16);
#pragma GCC unroll 16
        for (int i = 0; i < PR_PACKET_BLOCKS; i++) {
            size_t block = (uint16_t)masked[i];
            const int32_t *ids = lists->ids[block];
            memcpy(packet->id[i], ids, sizeof *packet->id);
            packet->samples[i] = surface + block * stride, differs |= (uint32_t)ids[0] ^ lead;
            for (int lane = 0; lane < (is_mixed ? 8 : 1); lane++)
                seen[(uint32_t)ids[lane]] = 1;
        }
        packet->count = count < PR_PACKET_BLOCKS ? count : PR_PACKET_BLOCKS;
        if (!is_mixed && differs)
            packet->kind = PR_PACKET_UNIFORM;
    }
}

void PR_KERNEL(list_masked_blocks)(const PrSamples *surface, int stride, const uint16_t *blocks, int count,
                                   MaskedBlocks *out) {
    list_masked_blocks(surface, (size_t)stride, blocks, count, out);
}

void PR_KERNEL(queue_single_shader)(const PrSamples *surface, int stride, const uint16_t *blocks, int count,
                                    PrQueues *queues) {
    MaskedBlocks lists;
    if (stride == 1) {
        list_masked_blocks(surface, 1, blocks, count, &lists);
        cut_packets(surface, 1, &lists, 0, queues), cut_packets(surface, 1, &lists, 1, queues);
    } else {
        list_masked_blocks(surface, (size_t)stride, blocks, count, &lists);
        cut_packets(surface, (size_t)stride, &lists, 0, queues),
            cut_packets(surface, (size_t)stride, &lists, 1, queues);
    }
}
