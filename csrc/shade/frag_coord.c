/* A fragment shader's `coord`: its pixel's centre, its window depth and 1/w. */
#include "raster/blocks.h"

void PR_KERNEL(write_coord)(const PrTile *tile, const PrBatch *batch, int left, int top, const float *depth_range,
                            float *coord) {
    for (int i = 0; i < batch->count; i++, coord += PR_LANES) {
        const PrCell *cells = batch->cells[i];
        int s = tile->pattern->cell_count - 1;
        vf key = vf_load(cells[s].depth);
        while (s--) /* the first sample that the primitive covers */
            key = vf_select(vi_eq(vi_load(cells[s].id), vi_load(batch->id[i])), vf_load(cells[s].depth), key);
        vf_store(coord, vf_from(LANE_X + (left + batch->block[i] % PR_BLOCK_COLUMNS * 4)) + 0.5f);
        vf_store(coord + PR_BATCH, vf_from(LANE_Y + (top + batch->block[i] / PR_BLOCK_COLUMNS * 2)) + 0.5f);
        vf_store(coord + 2 * PR_BATCH, key * depth_range[0] + depth_range[1]);
        vf_store(coord + 3 * PR_BATCH, key * depth_range[2] + depth_range[3]);
    }
}
