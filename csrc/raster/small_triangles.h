/* Rasterization of triangles and rectangles under 64 pixels across. Takes set-up's edge functions and block list
 * (PrSmallTriangles), finds the samples that each triangle covers, and hands them to the depth test (depth_test.h).
 *
 * All the triangles share one flat loop over the block list, so that the branch predictor has nothing to get wrong.
 * small_opaque.c and small_fragments.c each compile that loop for their own vector width. */
#ifndef PR_SMALL_TRIANGLES_H
#define PR_SMALL_TRIANGLES_H

#include "raster/depth_test.h"

#define PACKED(i)                                                                                                      \
    (uint32_t)(PR_CENTRE((i) % PR_BLOCK_COLUMNS * 4)) << 16 | (PR_CENTRE((i) / PR_BLOCK_COLUMNS * 2) & 0xFFFF)
#define ROWS(f, i) PR_SIXTEEN(f, i), PR_SIXTEEN(f, i + 16), PR_SIXTEEN(f, i + 32), PR_SIXTEEN(f, i + 48)
#define QUARTER(f, i) ROWS(f, i), ROWS(f, i + 64)
/* x << 16 | y of each block's first pixel centre. */
static const uint32_t BLOCK_XY[PR_BLOCKS] = {QUARTER(PACKED, 0), QUARTER(PACKED, 128), QUARTER(PACKED, 256),
                                             QUARTER(PACKED, 384)};

typedef enum { FRAGMENTS, KEYS_AND_IDS, KEYS } Writes;

PR_INLINE void cover_with_edges(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small, Writes writes,
                                int sample_count, int edge_count) {
    Target target = target_of(tile, state);
    vus offsets[PR_MAX_SAMPLES];
    float dx[PR_MAX_SAMPLES], dy[PR_MAX_SAMPLES];
    for (int s = 0; s < sample_count; s++) {
        offsets[s] = (vus)pack(LANE_X * PR_SUBPIXELS + tile->pattern->dx[s],
                               (vi_lanes() >> 2) * PR_SUBPIXELS + tile->pattern->dy[s]);
        dx[s] = (float)tile->pattern->dx[s], dy[s] = (float)tile->pattern->dy[s];
    }
    for (const uint16_t *entry = small->block_list, *end = entry + small->block_count; entry < end; entry++) {
        size_t slot = *entry >> 9, block = *entry % PR_BLOCKS;
        PR_ASSERT(block + (writes == FRAGMENTS ? 0 : PR_EIGHTS - 1) * PR_BLOCK_COLUMNS < PR_BLOCKS);
        vf key_dx = vf_all(small->key_dx[slot]), key_dy = vf_all(small->key_dy[slot]);
        vf depth_key = small->depth_key[slot] + (key_dx * vf_repeat_eight(COLUMN_X[block % PR_BLOCK_COLUMNS]) +
                                                 key_dy * vf_load(ROW_Y[block / PR_BLOCK_COLUMNS]));
        vi edge[4], id = vi_all(small->id[slot]);
        vu offset[4];
        for (int i = 0; i < edge_count; i++)
            edge[i] = vi_all(small->edge[i][slot]), offset[i] = (vu)vi_all(small->offset[i][slot]);
        for (int s = 0; s < sample_count; s++) {
            vi at = (vi)(offsets[s] + (vus)vi_all((int32_t)BLOCK_XY[block])), signs = {0};
            for (int i = 0; i < edge_count; i++)
                signs |= (vi)((vu)vi_dot16(edge[i], at) + offset[i]);
            vf sample_key = sample_count == 1 ? depth_key : depth_key + (key_dx * dx[s] + key_dy * dy[s]);
            size_t index = block * (size_t)sample_count + (size_t)s;
            if (writes == KEYS)
                cover_depth(&target, index, PR_BLOCK_COLUMNS * (size_t)sample_count, signs, sample_key);
            else if (writes == KEYS_AND_IDS)
                cover_opaque(&target, index, PR_BLOCK_COLUMNS * (size_t)sample_count, signs, sample_key, id);
            else
                add_fragment(&target, index, signs, sample_key, id);
        }
    }
    finish(tile, &target);
}

PR_INLINE void cover_blocks(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small, Writes writes,
                            int sample_count) {
    if (small->edge_count == 3)
        cover_with_edges(tile, state, small, writes, sample_count, 3);
    else
        cover_with_edges(tile, state, small, writes, sample_count, 4);
}

void PR_KERNEL(raster_small_layers)(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small);

#endif
