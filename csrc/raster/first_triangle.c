/* Rasterization of a tile's first triangle, if it is large and opaque. Takes it from set-up, and writes the whole
 * visibility buffer. That costs little more than clearing it, since there is no depth test and no span to find.
 * Coverage and depth keys are the very same as those of large_triangles.c. */
#define PR_WIDE
#include "raster/large_setup.h"

#define ROW_VECTORS (PR_BLOCK_COLUMNS / PR_EIGHTS)

/* An edge that does not hold the whole tile: its value at the first sample, and its change for each pixel. */
typedef struct {
    int32_t start, a, b;
} Edge;

PR_INLINE void write_rows(PrTile *tile, const Large *t, float nearest, const Edge *crossing, int edge_count) {
    const vf far = vf_all(tile->far_key);
    const vi id = vi_all(t->id), lane_x = LANE_X + (vi_lanes() >> 3 << 2);
    vf across[ROW_VECTORS];
    for (int i = 0; i < ROW_VECTORS; i++)
        across[i] = (float)t->key_dx * vf_load(COLUMN_X[i * PR_EIGHTS]);
    vu firsts[3], steps[3], downs[3];
    for (int k = 0; k < edge_count; k++) {
        firsts[k] = (vu)(crossing[k].start + lane_x * crossing[k].a + LANE_Y * crossing[k].b);
        steps[k] = (vu)vi_all(4 * PR_EIGHTS * crossing[k].a), downs[k] = (vu)vi_all(2 * crossing[k].b);
    }
    PrSamples *sample = tile->samples;
    for (int row = 0; row < PR_BLOCK_ROWS; row++) {
        const vf row_key = (float)t->depth_key + (float)t->key_dy * vf_repeat_eight(ROW_Y[row]);
        vu edges[3];
        for (int k = 0; k < edge_count; k++)
            edges[k] = firsts[k], firsts[k] += downs[k];
#pragma GCC unroll 8
        for (int i = 0; i < ROW_VECTORS; i++, sample += PR_EIGHTS) {
            vi outside = {0};
            for (int k = 0; k < edge_count; k++)
                outside |= (vi)edges[k], edges[k] += steps[k];
            vf key = (vf)((vi)vf_min(vf_all(nearest), row_key + across[i]) | outside >> 31); /* NaN outside */
            vf_store_eights(sample->depth_key, sample[PR_EIGHTS - 1].depth_key, vf_max(key, far));
            vf_store_eights(sample->id, sample[PR_EIGHTS - 1].id, (vf)(id | ~vf_ge(key, far)));
        }
    }
}

int PR_KERNEL(clear_to_large)(PrTile *tile, const PrRasterState *state, const PrTriangle *triangle, int kept_winding) {
    Large t;
    if (tile->width < PR_TILE || tile->height < PR_TILE || tile->lens || tile->pattern->sample_count > 1 ||
        !set_up_large(tile, triangle, kept_winding, &t))
        return 0;
    Edge crossing[3] = {0}; /* an edge of zeros holds every sample */
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int32_t start = edge_at(&t, i, PR_CENTRE(0), PR_CENTRE(0));
        if (!holds_tile(&t, i, start))
            crossing[count++] = (Edge){start, t.a[i], t.b[i]};
    }
    if (count == 0)
        write_rows(tile, &t, state->nearest, crossing, 0);
    else if (count == 1)
        write_rows(tile, &t, state->nearest, crossing, 1);
    else
        write_rows(tile, &t, state->nearest, crossing, 3);
    return 1;
}
