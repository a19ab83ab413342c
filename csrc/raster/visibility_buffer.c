/* Rasterization: the work on a whole visibility buffer (tile.h). Clears it, and finds the farthest depth key in a box
 * of blocks, so that raster/rasterize.pyx can skip a cluster that lies behind that. */
#include "raster/blocks.h"

void PR_KERNEL(clear_tile)(PrTile *tile) {
    check_tile(tile);
    int sample_count = tile->pattern->sample_count;
    vf far = vf_all(tile->far_key), never = vf_all(PR_INFINITY);
    PrSamples *sample = tile->samples;
    if (tile->width == PR_TILE && tile->height == PR_TILE && !tile->lens) {
        for (PrSamples *end = sample + PR_BLOCKS * sample_count; sample < end; sample++)
            vf_store(sample->depth_key, far), vi_store(sample->id, vi_all(-1));
        return;
    }
    /* Samples outside the image get a key that nothing can beat. */
    vf column_keys[PR_BLOCK_COLUMNS];
    for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
        column_keys[column] = vf_select(vi_gt(vi_all(tile->width), LANE_X + 4 * column), far, never);
    for (int row = 0; row < PR_BLOCK_ROWS; row++) {
        vf row_key = vf_select(vi_gt(vi_all(tile->height), LANE_Y + 2 * row), far, never);
        for (int s = 0; s < sample_count; s++)
#pragma GCC unroll 16
            for (int column = 0; column < PR_BLOCK_COLUMNS; column++) {
                PrSamples *to = sample + (row * PR_BLOCK_COLUMNS + column) * sample_count + s;
                vf_store(to->depth_key, vf_max(column_keys[column], row_key)), vi_store(to->id, vi_all(-1));
            }
    }
}

float PR_KERNEL(farthest_key)(const PrTile *tile, const int *blocks, float enough) {
    PR_ASSERT(0 <= blocks[0] && blocks[0] <= blocks[2] && blocks[2] < PR_BLOCK_COLUMNS);
    PR_ASSERT(0 <= blocks[1] && blocks[1] <= blocks[3] && blocks[3] < PR_BLOCK_ROWS);
    int sample_count = tile->pattern->sample_count, count = (blocks[2] - blocks[0] + 1) * sample_count;
    vf even = vf_all(PR_INFINITY), odd = even;
    for (int row = blocks[1]; row <= blocks[3]; row++) {
        const PrSamples *sample = tile->samples + (row * PR_BLOCK_COLUMNS + blocks[0]) * sample_count;
        for (int i = 0; i + 1 < count; i += 2)
            even = vf_min(even, vf_load(sample[i].depth_key)), odd = vf_min(odd, vf_load(sample[i + 1].depth_key));
        even = vf_min(even, vf_load(sample[count - 1].depth_key));
        if (vi_bits(vf_le(vf_min(even, odd), vf_all(enough))))
            return enough;
    }
    return vf_smallest(vf_min(even, odd));
}
