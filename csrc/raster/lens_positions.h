/* Before the raster pass: takes where a tile's rays meet the pinhole image, and gives the positions and the boxes of a
 * PrLensTile (tile.h). A box is its left, top, right and bottom, and an empty one runs from infinity to -infinity. */
#ifndef PR_LENS_POSITIONS_H
#define PR_LENS_POSITIONS_H

#pragma GCC diagnostic ignored "-Wpsabi" /* no vector crosses a call: they are all inlined */

#include "raster/tile.h"
#include "simd/simd.h"

/* One sample of each pixel of a tile, in pixels from the pinhole image's corner. */
typedef struct {
    const double *x, *y;
    int64_t stride;    /* from a row to the next */
    int columns, rows; /* of blocks */
    double centre[2];  /* of the image */
} PrLensSamples;

typedef struct {
    vf left, top, right, bottom;
} PrLaneBoxes;

PR_INLINE PrLaneBoxes pr_empty_lanes(void) {
    vf infinity = vf_all(__builtin_inff());
    return (PrLaneBoxes){infinity, infinity, -infinity, -infinity};
}

/* NaN changes nothing. */
PR_INLINE void pr_widen_lanes(PrLaneBoxes *boxes, vf x, vf y) {
    boxes->left = vf_min(x, boxes->left), boxes->top = vf_min(y, boxes->top);
    boxes->right = vf_max(x, boxes->right), boxes->bottom = vf_max(y, boxes->bottom);
}

/* Writes the box round all lanes, with its sides `stride` apart. */
PR_INLINE void pr_join_lanes(const PrLaneBoxes *boxes, float *box, int stride) {
    vf sides[4] = {boxes->left, boxes->top, -boxes->right, -boxes->bottom};
    vf_transpose(sides);
    vf halves = vf_min(vf_min(sides[0], sides[1]), vf_min(sides[2], sides[3]));
    vf lowest = vf_min(halves, vf_swap_fours(halves));
    box[0] = lowest[0], box[stride] = lowest[1], box[2 * stride] = -lowest[2], box[3 * stride] = -lowest[3];
}

/* Four pixels' positions as whole subpixels from `centre`. Adding 1.5 * 2^52 rounds a double to a whole number. */
PR_INLINE vf4 pr_whole_subpixels(const double *pixels, double centre) {
    typedef double Pair __attribute__((vector_size(16), aligned(8))); /* GCC builds a wider one in memory */
    const Pair *pairs = (const Pair *)pixels;
    Pair low = (pairs[0] - centre) * PR_SUBPIXELS + 0x1.8p52 - 0x1.8p52;
    Pair high = (pairs[1] - centre) * PR_SUBPIXELS + 0x1.8p52 - 0x1.8p52;
    return (vf4){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
}

PR_INLINE vf pr_block_subpixels(const double *pixels, int64_t stride, double centre) {
    return vf_from_fours((vf4[2]){pr_whole_subpixels(pixels, centre), pr_whole_subpixels(pixels + stride, centre)});
}

/* Writes one sample of every block in view coordinates, with the blocks `step` floats apart, and the box of those in
 * the pixels that are `owned` (a bit for each, by row). Other pixels' samples become NaN, unless `keeps_all`. */
static void pr_store_lens_samples(const PrLensSamples *samples, const uint64_t *owned, int keeps_all, float *out,
                                  int step, float *box) {
    const vf nan = vf_all(__builtin_nanf("")), guard = vf_all(PR_GUARD_BAND);
    PrLaneBoxes boxes = pr_empty_lanes();
    for (int row = 0; row < PR_BLOCK_ROWS; row++)
        for (int column = 0; column < PR_BLOCK_COLUMNS; column++, out += step) {
            vf x = nan, y = nan;
            if (row < samples->rows && column < samples->columns) {
                int64_t first = 2 * row * samples->stride + 4 * column;
                x = pr_block_subpixels(samples->x + first, samples->stride, samples->centre[0]);
                y = pr_block_subpixels(samples->y + first, samples->stride, samples->centre[1]);
                vi is_kept = vf_lt(vf_abs(x), guard) & vf_lt(vf_abs(y), guard);
                unsigned lanes = (owned[2 * row] >> 4 * column & 15) | (owned[2 * row + 1] >> 4 * column & 15) << 4;
                if (lanes == 0xFF && vi_bits(is_kept) == 0xFF) {
                    pr_widen_lanes(&boxes, x, y);
                } else {
                    vi is_drawn = is_kept & vi_from_bits(lanes);
                    pr_widen_lanes(&boxes, vf_select(is_drawn, x, nan), vf_select(is_drawn, y, nan));
                    is_kept = keeps_all ? is_kept : is_drawn;
                    x = vf_select(is_kept, x, nan), y = vf_select(is_kept, y, nan);
                }
            }
            vf_store(out, x), vf_store(out + 8, y);
        }
    pr_join_lanes(&boxes, box, 1);
}

/* Turns the positions into tile coordinates, and finds their boxes. */
static void pr_centre_lens_tile(PrLensTile *lens, int sample_count, int centre_x, int centre_y) {
    const vf from_x = vf_all((float)centre_x), from_y = vf_all((float)centre_y);
    float *at = lens->positions;
    for (int row = 0; row < PR_BLOCK_ROWS; row++) {
        PrLaneBoxes of_row = pr_empty_lanes();
        for (int column = 0; column < PR_BLOCK_COLUMNS; column++) {
            PrLaneBoxes of_block = pr_empty_lanes();
            for (int sample = 0; sample <= sample_count; sample++, at += 16) {
                vf x = vf_load(at) - from_x, y = vf_load(at + 8) - from_y;
                vf_store(at, x), vf_store(at + 8, y);
                if (sample < sample_count)
                    pr_widen_lanes(&of_row, x, y), pr_widen_lanes(&of_block, x, y);
            }
            pr_join_lanes(&of_block, (float *)lens->boxes->blocks[row] + column, PR_BLOCK_COLUMNS);
        }
        pr_join_lanes(&of_row, (float *)lens->boxes->rows + row, PR_BLOCK_ROWS);
    }
}

#endif
