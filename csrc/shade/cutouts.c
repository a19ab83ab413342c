/* The alpha test of cut-outs (cutouts.h). Takes one cluster's fragments (raster/depth_test.h), hands them to the shader
 * in packets, and writes those that it keeps to the visibility buffer. */
#include "raster/blocks.h"

#define FOLLOWS 0xFFFF /* in place of a fragment's depth mode: it is not the first of its chain */

void PR_KERNEL(begin_cutouts)(const PrTile *tile, PrCutoutTest *test, uint8_t *seen) {
    PrFragment *fragments = tile->fragments;
    int32_t count = (int32_t)tile->fragment_count, last_in_block[PR_BLOCKS];
    unsigned sample_count = (unsigned)tile->pattern->sample_count;
    test->next = 0;
    for (int32_t i = 0; i < count; i++)
        seen[fragments[i].id & (PR_CLUSTER_SIZE - 1)] = 1;
    if (sample_count == 1)
        return;
    memset(last_in_block, 0xFF, sizeof last_in_block);
    for (int32_t i = 0; i < count; i++) {
        int32_t *last = last_in_block + fragments[i].sample / sample_count;
        if (*last >= 0 && fragments[*last].id == fragments[i].id)
            test->links[*last] = i, fragments[i].depth_mode = FOLLOWS;
        test->links[i] = -1, *last = i;
    }
}

/* The depth test is made again, because the cluster's earlier packets may have hidden some since. */
PR_INLINE unsigned still_showing(const PrTile *tile, const PrFragment *fragment) {
    return vi_bits(vf_ge(vf_load(fragment->depth_key), vf_load(tile->samples[fragment->sample].depth_key)));
}

PR_INLINE int fill_packet(const PrTile *tile, PrCutoutTest *test, PrPacket *packet, unsigned sample_count) {
    const PrFragment *fragments = tile->fragments;
    size_t next = test->next, end = tile->fragment_count;
    int count = 0, differs = 0;
    for (; next < end && count < PR_PACKET_BLOCKS; next++) {
        const PrFragment *fragment = fragments + next;
        if (sample_count > 1 && fragment->depth_mode == FOLLOWS)
            continue;
        unsigned lanes = still_showing(tile, fragment);
        for (int32_t i = sample_count > 1 ? test->links[next] : -1; i >= 0; i = test->links[i])
            lanes |= still_showing(tile, fragments + i);
        vi_store(packet->id[count], vi_all(fragment->id & (PR_CLUSTER_SIZE - 1)));
        packet->block[count] = (int32_t)(fragment->sample / sample_count), packet->lanes[count] = (uint8_t)lanes;
        test->heads[count] = (int32_t)next;
        count += lanes != 0;
    }
    for (int i = 1; i < count; i++)
        differs |= packet->id[i][0] ^ packet->id[0][0];
    test->next = next, packet->kind = differs ? PR_PACKET_UNIFORM : PR_PACKET_SINGLE;
    return packet->count = count;
}

int PR_KERNEL(next_cutouts)(const PrTile *tile, PrCutoutTest *test, PrPacket *packet) {
    unsigned sample_count = (unsigned)tile->pattern->sample_count;
    return sample_count == 1 ? fill_packet(tile, test, packet, 1) : fill_packet(tile, test, packet, sample_count);
}

void PR_KERNEL(keep_cutouts)(PrTile *tile, const PrCutoutTest *test, const PrPacket *packet, const float *discard) {
    int is_chained = tile->pattern->sample_count > 1;
    for (int slot = 0; slot < packet->count; slot++, discard += PR_LANES) {
        vi is_discarded = ~vf_eq(vf_load(discard), vf_all(0));
        for (int32_t i = test->heads[slot]; i >= 0; i = is_chained ? test->links[i] : -1) {
            const PrFragment *fragment = tile->fragments + i;
            PrSamples *stored = tile->samples + fragment->sample;
            vf keys = vf_load(stored->depth_key), own = vf_load(fragment->depth_key);
            vi ids = vi_load(stored->id);
            vf_keep_nearer(&keys, &ids, is_discarded | vf_eq(own, vf_all(-PR_INFINITY)), own, vi_all(fragment->id));
            vf_store(stored->depth_key, keys), vi_store(stored->id, ids);
        }
    }
}

void PR_KERNEL(erase_cutouts)(PrTile *tile, const PrCutoutTest *test, const PrPacket *packet, const float *discard) {
    int is_chained = tile->pattern->sample_count > 1;
    for (int slot = 0; slot < packet->count; slot++, discard += PR_LANES)
        for (int32_t i = test->heads[slot]; i >= 0; i = is_chained ? test->links[i] : -1) {
            float *keys = tile->fragments[i].depth_key;
            vf_store(keys, vf_select(vf_eq(vf_load(discard), vf_all(0)), vf_load(keys), vf_all(-PR_INFINITY)));
        }
}
