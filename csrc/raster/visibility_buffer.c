/* Passes over all the cells of a tile: clearing them, and finding the farthest for occlusion culling. */
#include "raster/large_setup.h"

void PR_KERNEL(clear_tile)(PrTile *tile) {
    int cells = tile->pattern->cell_count;
    vf far = vf_all(tile->far_key), never = vf_all(PR_INFINITY);
    PrCell *cell = tile->cells;
    if (tile->width == PR_TILE && tile->height == PR_TILE && !tile->warp) {
        for (PrCell *end = cell + PR_BLOCKS * cells; cell < end; cell++)
            vf_store(cell->depth, far), vi_store(cell->id, vi_all(-1));
        return;
    }
    for (unsigned block = 0; block < PR_BLOCKS; block++) {
        vi exists = vi_gt(vi_all(tile->width), LANE_X + (int32_t)(block % PR_BLOCK_COLUMNS * 4)) &
                    vi_gt(vi_all(tile->height), LANE_Y + (int32_t)(block / PR_BLOCK_COLUMNS * 2));
        for (int s = 0; s < cells; s++, cell++)
            vf_store(cell->depth, vf_select(exists, far, never)), vi_store(cell->id, vi_all(-1));
    }
}

int PR_KERNEL(clear_to_large)(PrTile *tile, const PrPaint *paint, const PrTriangle *triangle, int keep) {
    Large t;
    if (tile->width < PR_TILE || tile->height < PR_TILE || tile->warp || tile->pattern->cell_count > 1 ||
        !set_up_large(tile, triangle, keep, &t))
        return 0;
    for (int i = 0; i < 3; i++)
        if (!holds_tile(&t, i, edge_at(&t, i, PR_CENTRE(0), PR_CENTRE(0))))
            return 0;
    vf across[PR_BLOCK_COLUMNS], nearest = vf_all(paint->nearest), far = vf_all(tile->far_key);
    for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
        across[column] = (float)t.key_dx * vf_load(COLUMN_X[column]);
    vi id = vi_all(t.id);
    PrCell *cell = tile->cells;
    for (int row = 0; row < PR_BLOCK_ROWS; row++) {
        vf row_key = (float)t.key + (float)t.key_dy * vf_load(ROW_Y[row]);
        for (int column = 0; column < PR_BLOCK_COLUMNS; column++, cell++) {
            vf key = vf_min(nearest, row_key + across[column]);
            vf_store(cell->depth, vf_max(key, far)), vi_store(cell->id, id | ~vf_ge(key, far));
        }
    }
    return 1;
}

float PR_KERNEL(farthest_key)(const PrTile *tile, const int *blocks, float enough) {
    int cells = tile->pattern->cell_count, count = (blocks[2] - blocks[0] + 1) * cells;
    vf even = vf_all(PR_INFINITY), odd = even;
    for (int row = blocks[1]; row <= blocks[3]; row++) {
        const PrCell *cell = tile->cells + (row * PR_BLOCK_COLUMNS + blocks[0]) * cells;
        for (int i = 0; i + 1 < count; i += 2)
            even = vf_min(even, vf_load(cell[i].depth)), odd = vf_min(odd, vf_load(cell[i + 1].depth));
        even = vf_min(even, vf_load(cell[count - 1].depth));
        if (vi_bits(vf_le(vf_min(even, odd), vf_all(enough))))
            return enough;
    }
    return vf_smallest(vf_min(even, odd));
}
