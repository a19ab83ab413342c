/* Glass, in a fragment shader. Takes points on glass with their refracted rays, and hands back what the backdrop
 * (backdrop.h) shows along them. The blurred levels that it reads are made here too. */
#define PR_WIDE
#include "shade/views.h"

/* The variance of a read from level L is about this times 4^L - 1, in squared pixels: a quarter from the halvings, and
 * a sixth from the bilinear filter. */
#define LEVEL_VARIANCE (1 / 4.0f + 1 / 6.0f)
#define MEDIAN_RADIUS 1.1774f /* of a Gaussian in the plane, in standard deviations */

PR_INLINE int bounded(int index, int size) { return index < 0 ? 0 : index < size ? index : size - 1; }

PR_INLINE vf4 binomial(vf4 a, vf4 b, vf4 c, vf4 d) { return (a + d) * 0.125f + (b + c) * 0.375f; }

PR_INLINE vf4 blurred_column(const float *const rows[4], int column, int width) {
    size_t at = 4 * (size_t)bounded(column, width);
    return binomial(vf4_load(rows[0] + at), vf4_load(rows[1] + at), vf4_load(rows[2] + at), vf4_load(rows[3] + at));
}

/* After Burt and Adelson 1983, "The Laplacian pyramid as a compact image code". A box filter would show its squares. */
void PR_KERNEL(halve_pyramid)(const PrPyramid *pyramid, int level, int row, int left, int right) {
    PR_ASSERT_RANGE(level, 1, pyramid->levels - 1);
    PR_ASSERT(0 <= left && right <= pyramid->widths[level] && 0 <= row && row < pyramid->heights[level]);
    const int width = (int)pyramid->widths[level - 1], height = (int)pyramid->heights[level - 1];
    const float *rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = pyramid->texels + 4 * (pyramid->starts[level - 1] + (size_t)bounded(2 * row - 1 + i, height) * width);
    float *out = pyramid->texels + 4 * (pyramid->starts[level] + (size_t)row * (size_t)pyramid->widths[level]);
    vf4 a = blurred_column(rows, 2 * left - 1, width), b = blurred_column(rows, 2 * left, width);
    for (int x = left; x < right; x++) {
        vf4 c = blurred_column(rows, 2 * x + 1, width), d = blurred_column(rows, 2 * x + 2, width);
        vf4_store(out + 4 * x, binomial(a, b, c, d));
        a = c, b = d;
    }
}

typedef struct {
    vf x, y; /* in texels of the first level, from its top-left corner; any floats */
} Place;

/* The four texels around a place, by row. Beyond the picture its edge goes on. */
typedef struct {
    int32_t index[4][PR_LANES];
    vf across, down;
} Corners;

PR_INLINE Corners corners_at(const PrPyramid *pyramid, Place place, vi level) {
    vf scale = (vf)((127 - level) << 23), width = vf_choose(pyramid->widths, level);
    vf last_x = width - 1.0f, last_y = vf_choose(pyramid->heights, level) - 1.0f;
    vf x = vf_min(vf_max(place.x * scale - 0.5f, vf_all(0)), last_x);
    vf y = vf_min(vf_max(place.y * scale - 0.5f, vf_all(0)), last_y);
    vi column = vi_trunc(x), row = vi_trunc(y);
    Corners out = {.across = x - vf_from(column), .down = y - vf_from(row)};
    vi first = (vi)vf_choose((const float *)pyramid->starts, level) + row * vi_trunc(width) + column;
    vi right = vf_gt(out.across, vf_all(0)) & 1, below = vf_gt(out.down, vf_all(0)) & vi_trunc(width);
    vi_store(out.index[0], first), vi_store(out.index[1], first + right);
    vi_store(out.index[2], first + below), vi_store(out.index[3], first + below + right);
    return out;
}

static void read_level(const PrPyramid *pyramid, const Place *place, const vi *level, vf out[4]) {
    Corners at = corners_at(pyramid, *place, *level);
    vf texels[4][4];
    for (int k = 0; k < 4; k++)
        vf_gather4_at(pyramid->texels, at.index[k], 4 * sizeof(float), texels[k]);
    for (int c = 0; c < 4; c++)
        out[c] = vf_mix(vf_mix(texels[0][c], texels[1][c], at.across), vf_mix(texels[2][c], texels[3][c], at.across),
                        at.down);
}

/* `radius` holds half of the blur's weight. The second level adds an exact zero to the lanes that do not need it. */
PR_INLINE void read_blurred(const PrPyramid *pyramid, Place place, vf radius, vf out[4]) {
    vf variance = radius * radius * (1 / (MEDIAN_RADIUS * MEDIAN_RADIUS * LEVEL_VARIANCE));
    vf level = vf_clamp(0.5f * vf_log2(1.0f + variance), 0, (float)(pyramid->levels - 1)), coarser[4];
    vi first = vi_trunc(level), is_between = vf_gt(level, vf_from(first)), second = first - is_between;
    read_level(pyramid, &place, &first, out);
    if (!vi_bits(is_between))
        return;
    read_level(pyramid, &place, &second, coarser);
    for (int c = 0; c < 4; c++)
        out[c] += vf_keep(is_between, (coarser[c] - out[c]) * (level - vf_from(first)));
}

PR_INLINE vf row_times(const float *row, V3 point) { return v3_dot(v3_all(row), point) + row[3]; }

/* Rounded to 1/32 pixel, so that a clear pane reads each pixel as it is. */
PR_INLINE Place place_of(const PrBackdrop *backdrop, V3 point) {
    vf scale = 32.0f / row_times(backdrop->rows + 12, point);
    return (Place){vf_round(row_times(backdrop->rows, point) * scale) * (1 / 32.0f),
                   vf_round(row_times(backdrop->rows + 4, point) * scale) * (1 / 32.0f)};
}

/* Whether the backdrop shows something nearer than `key` there, which a ray that goes on from the glass cannot meet. */
PR_INLINE vi is_in_front(const PrBackdrop *backdrop, Place place, vf key) {
    Corners at = corners_at(&backdrop->colors, place, vi_all(0));
    vi found = {0};
    for (int k = 0; k < 4; k++) {
        float keys[PR_LANES];
        for (int lane = 0; lane < PR_LANES; lane++)
            keys[lane] = backdrop->keys[at.index[k][lane]];
        found |= vf_gt(vf_load(keys), key);
    }
    return found;
}

/* In pixels. Rays spread with the distance that they travel, so what touches frosted glass is sharp. */
PR_INLINE vf blur_radius(const PrBackdrop *backdrop, V3 point, V3 view, Place place, vf spread) {
    /* A step t along the ray takes t times `key_step` from K, and likewise from W. */
    vf k = row_times(backdrop->rows + 8, point), w = row_times(backdrop->rows + 12, point);
    vf key_step = v3_dot(v3_all(backdrop->rows + 8), view), w_step = v3_dot(v3_all(backdrop->rows + 12), view);
    /* The pixels that a spread of 1 covers are unit * t / W. Parallel rays give that no limit, so it is given one. */
    vf widest = vf_select(vf_lt(w_step, vf_all(0)), -backdrop->unit / w_step, vf_all(backdrop->colors.heights[0]));
    vf depths[4];
    Place cell = {place.x * (1.0f / PR_DEPTH_CELL), place.y * (1.0f / PR_DEPTH_CELL)};
    read_blurred(&backdrop->depths, cell, spread * widest * (0.5f / PR_DEPTH_CELL), depths);
    vf behind = depths[0] / depths[1], width = backdrop->unit * (behind * w - k) / (k * w_step - w * key_step);
    return spread * vf_mix(widest, vf_min(vf_max(width, vf_all(0)), widest), depths[1]);
}

void PR_KERNEL(read_backdrop)(const PrBackdrop *backdrop, const PrLighting *lighting, const float *const *in,
                              float *out, int lanes) {
    int is_drawn = backdrop && backdrop->is_drawn;
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf color[4] = {0};
        if (is_drawn) {
            V3 point = v3_load(in[0] + i), way = v3_load(in[1] + i);
            Place place = place_of(backdrop, point);
            vf spread = vf_load(in[2] + i), radius = vf_all(0);
            vi is_bent = vf_gt(v3_dot(way, way), vf_all(0)), is_rough = vf_gt(spread, vf_all(0));
            if (vi_bits(is_bent)) {
                Place exit = place_of(backdrop, v3_add(point, way));
                vf key = row_times(backdrop->rows + 8, point) / row_times(backdrop->rows + 12, point);
                is_bent &= ~is_in_front(backdrop, exit, key);
                place = (Place){vf_select(is_bent, exit.x, place.x), vf_select(is_bent, exit.y, place.y)};
            }
            if (vi_bits(is_rough))
                radius = vf_keep(is_rough, blur_radius(backdrop, point, view_from(lighting, point), place, spread));
            read_blurred(&backdrop->colors, place, radius, color);
        }
        v3_store(out + i, (V3){color[0], color[1], color[2]});
        vf_store(out + 3 * PR_PACKET + i, 1.0f - color[3]), vf_store(out + 4 * PR_PACKET + i, vf_all((float)is_drawn));
        v3_store(out + 5 * PR_PACKET + i, is_drawn ? v3_all(backdrop->background) : (V3){0});
    }
}
