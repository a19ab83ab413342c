/* Interpolation of a fragment shader's input `coord`. Takes a packet and its samples' depth keys, and writes each
 * pixel's centre, window depth and 1/w to the shader's registers. */
#include "raster/blocks.h"

void PR_KERNEL(write_coord)(const PrPacket *packet, int sample_count, int left, int top, const float *depth_range,
                            float *coord) {
    for (int i = 0; i < packet->count; i++, coord += PR_LANES) {
        const PrSamples *samples = packet->samples[i];
        int s = sample_count - 1;
        vf depth_key = vf_load(samples[s].depth_key);
        while (s--) /* the first sample that the primitive covers */
            depth_key = vf_select(vi_eq(vi_load(samples[s].id), vi_load(packet->id[i])), vf_load(samples[s].depth_key),
                                  depth_key);
        vf_store(coord, vf_from(LANE_X + (left + packet->block[i] % PR_BLOCK_COLUMNS * 4)) + 0.5f);
        vf_store(coord + PR_PACKET, vf_from(LANE_Y + (top + packet->block[i] / PR_BLOCK_COLUMNS * 2)) + 0.5f);
        vf_store(coord + 2 * PR_PACKET, depth_key * depth_range[0] + depth_range[1]);
        vf_store(coord + 3 * PR_PACKET, depth_key * depth_range[2] + depth_range[3]);
    }
}
