/* Rasterization of large triangles, one at a time. Takes a triangle that set-up deferred, finds the span of blocks
 * that it covers in each row, and hands their samples to the depth test (depth_test.h).
 *
 * Coverage is exact integer arithmetic on snapped corners (Pineda 1988, "A parallel algorithm for polygon
 * rasterization"), so triangles that share an edge cover each sample on it exactly once. */
#include "raster/depth_test.h"
#include "raster/large_setup.h"
#include "raster/lens_boxes.h"

#define LONG_ROW 10 /* from this many blocks across, a triangle is filled row by row and not from a list */

PR_INLINE void cover(Target *target, int opaque, size_t index, vi outside, vf depth_key, vi id) {
    if (opaque)
        cover_opaque(target, index, 0, outside, depth_key, id);
    else
        add_fragment(target, index, outside, depth_key, id);
}

/* The first and last column of blocks that can be covered, in each of the eight rows of blocks from `row`. */
PR_INLINE void find_spans(const Large *t, const int32_t start[3], int row, int last_column, vi *first, vi *last) {
    vf low = vf_all(0), high = vf_all((float)(4 * last_column + 3));
    for (int i = 0; i < 3; i++) {
        vf best = vf_from(start[i] + most(t->b[i], 0) + (vi_lanes() + row) * (2 * t->b[i]));
        vf crossing = -best / (float)t->a[i];
        vi a = vi_all(t->a[i]), rises = vi_gt(a, vi_all(0));
        /* A level edge crosses at an infinity, or at NaN where it runs through the samples; `high` ignores that. */
        crossing = vf_select(vi_eq(a, vi_all(0)), best * PR_INFINITY, crossing);
        low = vf_max(vf_keep(rises, crossing - 0.01f), low);
        high = vf_min((vf)((vi)(crossing + 0.01f) | rises), high);
    }
    *first = (vi_trunc(vf_min(low, vf_all(PR_TILE)) + 0.995f)) >> 2;
    *last = (vi_trunc(vf_max(high, vf_all(-1)) + 4.0f) >> 2) - 1;
}

/* For a thin or small triangle: one flat loop, because the ends of short rows cannot be predicted. */
PR_INLINE void fill_listed(Target *target, const Large *t, const vi lanes[3], float depth_key, const uint16_t *blocks,
                           int count, size_t sample_count, int sample, int opaque) {
    int32_t across[3][PR_BLOCK_COLUMNS], down[3][PR_BLOCK_ROWS];
    for (int i = 0; i < 3; i++) {
        vu first_columns = (vu)vi_lanes() * (uint32_t)(4 * t->a[i]),
           first_rows = (vu)vi_lanes() * (uint32_t)(2 * t->b[i]);
        for (uint32_t at = 0; at < PR_BLOCK_COLUMNS; at += 8)
            vi_store(across[i] + at, (vi)(first_columns + at * (uint32_t)(4 * t->a[i])));
        for (uint32_t at = 0; at < PR_BLOCK_ROWS; at += 8)
            vi_store(down[i] + at, (vi)(first_rows + at * (uint32_t)(2 * t->b[i])));
    }
    float key_dx = (float)t->key_dx, key_dy = (float)t->key_dy;
    vi id = vi_all(t->id);
    for (int k = 0; k < count; k++) {
        size_t block = blocks[k], column = block % PR_BLOCK_COLUMNS, row = block / PR_BLOCK_COLUMNS;
        vu signs = {0};
        for (int i = 0; i < 3; i++)
            signs |= (vu)lanes[i] + (vu)vi_all(across[i][column]) + (vu)vi_all(down[i][row]);
        vf depth = depth_key + key_dy * vf_load(ROW_Y[row]) + key_dx * vf_load(COLUMN_X[column]);
        cover(target, opaque, block * sample_count + (size_t)sample, (vi)signs, depth, id);
    }
}

PR_INLINE void fill_whole(Target *target, const Large *t, float depth_key, int rows, size_t sample_count, int sample,
                          int opaque) {
    vf across[PR_BLOCK_COLUMNS];
    for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
        across[column] = (float)t->key_dx * vf_load(COLUMN_X[column]);
    vi id = vi_all(t->id);
    for (int row = 0; row < rows; row++) {
        vf row_key = depth_key + (float)t->key_dy * vf_load(ROW_Y[row]);
#pragma GCC unroll 4
        for (int column = 0; column < PR_BLOCK_COLUMNS; column++)
            cover(target, opaque, (size_t)(row * PR_BLOCK_COLUMNS + column) * sample_count + (size_t)sample, vi_all(0),
                  row_key + across[column], id);
    }
}

PR_INLINE void fill_spans(const PrTile *tile, Target *target, const Large *t, int sample, int opaque) {
    int32_t x = PR_CENTRE(0) + tile->pattern->dx[sample], y = PR_CENTRE(0) + tile->pattern->dy[sample], start[3];
    vi lanes[3];
    int is_whole = 1;
    for (int i = 0; i < 3; i++) {
        start[i] = edge_at(t, i, x, y), is_whole &= holds_tile(t, i, start[i]);
        lanes[i] = start[i] + LANE_X * t->a[i] + LANE_Y * t->b[i];
    }
    float depth_key =
        (float)(t->depth_key + t->key_dx * tile->pattern->dx[sample] + t->key_dy * tile->pattern->dy[sample]);
    size_t sample_count = (size_t)tile->pattern->sample_count;
    if (is_whole) {
        fill_whole(target, t, depth_key, block_rows(tile), sample_count, sample, opaque);
        return;
    }
    int first_row = most((t->top - y + PR_SUBPIXELS - 1) >> 8, 0) / 2;
    int last_row = least((t->bottom - y) >> 8, tile->height - 1) >> 1;
    int32_t firsts[PR_BLOCK_ROWS], lasts[PR_BLOCK_ROWS];
    for (int row = first_row & ~7; row <= last_row; row += 8) {
        vi first, last;
        find_spans(t, start, row, block_columns(tile) - 1, &first, &last);
        vi_store(firsts + row, first), vi_store(lasts + row, last);
    }
    float key_dx = (float)t->key_dx, key_dy = (float)t->key_dy;
    if (last_row < first_row)
        return;
    PR_ASSERT(first_row >= 0 && last_row < PR_BLOCK_ROWS);
    PR_ASSERT_EACH(i, last_row - first_row + 1, firsts[first_row + i] >= 0 && lasts[first_row + i] < PR_BLOCK_COLUMNS);
    if (lasts[(first_row + last_row) / 2] - firsts[(first_row + last_row) / 2] < LONG_ROW) {
        uint16_t blocks[PR_BLOCKS + PR_BLOCK_COLUMNS];
        int count = 0;
        for (int row = first_row; row <= last_row; row++) {
            *(BlockRun *)(blocks + count) = BLOCK_STEPS + (uint16_t)(row * PR_BLOCK_COLUMNS + firsts[row]);
            count += most(lasts[row] - firsts[row] + 1, 0);
        }
        fill_listed(target, t, lanes, depth_key, blocks, count, sample_count, sample, opaque);
        return;
    }
    vi id = vi_all(t->id);
    vu step[3] = {(vu)vi_all(4 * t->a[0]), (vu)vi_all(4 * t->a[1]), (vu)vi_all(4 * t->a[2])};
    for (int row = first_row; row <= last_row; row++) {
        int column = firsts[row], last = lasts[row];
        if (column > last)
            continue;
        vu edge[3];
        for (int i = 0; i < 3; i++)
            edge[i] = (vu)lanes[i] + (uint32_t)(4 * column * t->a[i] + 2 * row * t->b[i]);
        vf row_key = depth_key + key_dy * vf_load(ROW_Y[row]);
        size_t index = (size_t)(row * PR_BLOCK_COLUMNS + column) * sample_count + (size_t)sample;
        for (; column <= last; column++, index += sample_count) {
            cover(target, opaque, index, (vi)(edge[0] | edge[1] | edge[2]),
                  row_key + key_dx * vf_load(COLUMN_X[column]), id);
            edge[0] += step[0], edge[1] += step[1], edge[2] += step[2];
        }
    }
}

/* Of a row of blocks in a tile with a lens, a bit for each block that the triangle may meet, and for each that is
 * surely inside it. The edges are evaluated at the corners of the blocks' boxes, with room for float32's rounding. */
PR_INLINE void test_lens_row(const PrLensBoxes *boxes, int row, const Large *t, Boxes box, uint32_t *met,
                             uint32_t *held) {
    *met = *held = 0;
    for (int first = 0; first < PR_BLOCK_COLUMNS; first += PR_LANES) {
        const Boxes blocks = load_boxes(boxes->blocks[row], PR_BLOCK_COLUMNS, first);
        vi is_met = meet(blocks, box), is_held = is_met;
        for (int i = 0; i < 3; i++) {
            const float a = (float)t->a[i], b = (float)t->b[i], c = (float)t->c[i];
            vf left = a * blocks.left, right = a * blocks.right, top = b * blocks.top, bottom = b * blocks.bottom;
            vf rounding = (vf_abs(left) + vf_abs(right) + vf_abs(top) + vf_abs(bottom) + __builtin_fabsf(c)) * 1e-6f;
            is_met &= vf_ge(vf_max(left, right) + vf_max(top, bottom) + c, -rounding);
            is_held &= vf_ge(vf_min(left, right) + vf_min(top, bottom) + c, rounding);
        }
        *met |= vi_bits(is_met) << first, *held |= vi_bits(is_held) << first;
    }
}

/* The edges at a block's samples, which lie on no grid. The products have under 53 bits, so float64 is exact. */
PR_INLINE vi are_inside(const Large *t, const float *positions) {
    vi inside = vi_all(-1);
    for (int i = 0; i < 3; i++) {
        float values[8];
        for (int lane = 0; lane < 8; lane++)
            values[lane] =
                (float)((double)positions[lane] * t->a[i] + (double)positions[8 + lane] * t->b[i] + (double)t->c[i]);
        inside &= vf_ge(vf_load(values), vf_all(0));
    }
    return inside;
}

static void fill_through_lens(const PrTile *tile, Target *target, const Large *t) {
    const PrLensBoxes *boxes = tile->lens->boxes;
    const Boxes box = {vf_all((float)t->left), vf_all((float)t->top), vf_all((float)t->right),
                       vf_all((float)t->bottom)};
    int sample_count = tile->pattern->sample_count;
    for (uint32_t rows = boxes_meeting(boxes->rows, PR_BLOCK_ROWS, box); rows; rows &= rows - 1) {
        uint32_t met, held;
        test_lens_row(boxes, __builtin_ctz(rows), t, box, &met, &held);
        for (; met; met &= met - 1)
            for (int s = 0, column = __builtin_ctz(met); s < sample_count; s++) {
                unsigned block = (unsigned)(__builtin_ctz(rows) * PR_BLOCK_COLUMNS + column);
                const float *at = lens_positions(tile, block, s);
                vf x = vf_load(at), y = vf_load(at + 8);
                vi inside = held >> column & 1 ? vf_eq(x, x) : are_inside(t, at); /* NaN has no ray */
                vf depth_key = (float)t->depth_key + (x * (float)t->key_dx + y * (float)t->key_dy);
                cover(target, target->depth_mode == PR_DEPTH_OPAQUE, block * (size_t)sample_count + (size_t)s, ~inside,
                      depth_key, vi_all(t->id));
            }
    }
}

void PR_KERNEL(raster_large)(PrTile *tile, const PrRasterState *state, const PrTriangle *triangle, int kept_winding) {
    Large large;
    if (!set_up_large(tile, triangle, kept_winding, &large))
        return;
    Target target = target_of(tile, state);
    if (tile->lens) {
        Target copy = target; /* so that `target` stays in registers below */
        fill_through_lens(tile, &copy, &large);
        finish(tile, &copy);
        return;
    }
    for (int sample = 0; sample < tile->pattern->sample_count; sample++)
        if (state->depth_mode == PR_DEPTH_OPAQUE)
            fill_spans(tile, &target, &large, sample, 1);
        else
            fill_spans(tile, &target, &large, sample, 0);
    finish(tile, &target);
}
