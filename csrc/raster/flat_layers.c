/* Covers, orders and blends sheets (flat_layers.h), with the same arithmetic as large_triangles.c and blend.c. */
#define PR_WIDE
#include "raster/large_setup.h"

/* Bounds the keys of a sheet's samples, with room for rounding. */
static void bound_keys(const Large *t, PrSheet *sheet) {
    const float *keys = sheet->triangle.key;
    double reach = (__builtin_fabs(t->key_dx) + __builtin_fabs(t->key_dy)) * PR_HALF_TILE;
    double low = keys[0], high = keys[0], rounding = 1e-6 * (__builtin_fabs(t->key) + reach);
    for (int i = 1; i < 3; i++)
        low = keys[i] < low ? keys[i] : low, high = keys[i] > high ? keys[i] : high;
    double beyond = 0.05 * (high - low); /* snapping lets a covered sample lie just outside */
    low = (t->key - reach > low - beyond ? t->key - reach : low - beyond) - rounding;
    high = (t->key + reach < high + beyond ? t->key + reach : high + beyond) + rounding;
    sheet->nearest = (float)high,
    sheet->farthest = (float)low < sheet->paint.nearest ? (float)low : sheet->paint.nearest;
}

/* Returns whether the sheet shows at all. `solid` is the nearest key in the cells. */
static int cover(const PrTile *tile, float solid, PrSheet *sheet) {
    Large t;
    if (!set_up_large(tile, &sheet->triangle, sheet->paint.keep, &t))
        return 0;
    bound_keys(&t, sheet);
    vu lanes[3], across[3];
    int is_whole = sheet->farthest >= solid;
    for (int i = 0; i < 3; i++) {
        int32_t start = edge_at(&t, i, PR_CENTRE(0), PR_CENTRE(0));
        is_whole &= holds_tile(&t, i, start);
        lanes[i] = (vu)(start + (LANE_X + (vi_lanes() >> 3) * 4) * t.a[i] + LANE_Y * t.b[i]);
        across[i] = (vu)vi_all(4 * PR_EIGHTS * t.a[i]);
    }
    memset(sheet->lanes, is_whole ? 0xFF : 0, PR_BLOCKS);
    if (is_whole)
        return 1;
    int last_row = least((t.bottom - PR_CENTRE(0)) >> 8, tile->height - 1) >> 1;
    float key = (float)t.key, key_dx = (float)t.key_dx, key_dy = (float)t.key_dy;
    vf nearest = vf_all(sheet->paint.nearest);
    unsigned any = 0;
    for (int row = most((t.top - PR_CENTRE(0)) >> 9, 0); row <= last_row; row++) {
        vu edge[3];
        for (int i = 0; i < 3; i++)
            edge[i] = lanes[i] + (uint32_t)(2 * row * t.b[i]);
        vf row_key = key + key_dy * vf_from_eights(ROW_Y[row], ROW_Y[row]);
        const PrCell *cells = tile->cells + row * PR_BLOCK_COLUMNS;
        uint8_t *out = sheet->lanes + row * PR_BLOCK_COLUMNS;
        for (int column = 0; column < PR_BLOCK_COLUMNS; column += PR_EIGHTS) {
            vi shows = (vi) ~(edge[0] | edge[1] | edge[2]);
            if (!(sheet->farthest >= solid))
                shows &= vf_ge(vf_min(nearest, row_key + key_dx * vf_load(COLUMN_X[column])),
                               vf_from_eights(cells[column].depth, cells[column + PR_EIGHTS - 1].depth));
            uint16_t bits = (uint16_t)vi_bits(shows);
            memcpy(out + column, &bits, PR_EIGHTS), any |= bits;
            edge[0] += across[0], edge[1] += across[1], edge[2] += across[2];
        }
    }
    return any != 0;
}

static float nearest_solid(const PrTile *tile) {
    vf nearest = vf_all(tile->far_key);
    for (int block = 0; block < PR_BLOCKS; block += PR_EIGHTS)
        nearest = vf_max(nearest, vf_from_eights(tile->cells[block].depth, tile->cells[block + PR_EIGHTS - 1].depth));
    float result = tile->far_key;
    for (int lane = 0; lane < PR_LANES; lane++)
        result = nearest[lane] > result ? nearest[lane] : result;
    return result;
}

static int overlap(const PrSheet *a, const PrSheet *b) {
    vi both = {0};
    for (size_t at = 0; at < PR_BLOCKS; at += sizeof both)
        both |= vi_load(a->lanes + at) & vi_load(b->lanes + at);
    return vi_bits(vi_eq(both, vi_all(0))) != PR_ALL_LANES;
}

int PR_KERNEL(order_sheets)(const PrTile *tile, int any_opaque, PrSheet *sheets, int count, const PrSheet **order) {
    float solid = any_opaque ? nearest_solid(tile) : tile->far_key;
    int shown = 0;
    for (PrSheet *sheet = sheets; sheet < sheets + count; sheet++) {
        if (!cover(tile, solid, sheet))
            continue;
        int at = shown++;
        for (; at && order[at - 1]->nearest < sheet->nearest; at--)
            order[at] = order[at - 1];
        order[at] = sheet;
    }
    for (int i = 0; i < shown; i++)
        for (int j = i + 1; j < shown; j++)
            if (!(order[i]->farthest > order[j]->nearest) && overlap(order[i], order[j]))
                return -1;
    return shown;
}

#define RUN (PR_LANES == 16 ? 4 : 2) /* vectors at a time: as many as the registers hold */

void PR_KERNEL(blend_sheets)(const PrSheet *const *order, int count, PrCanvas *canvas) {
    float colors[PR_MAX_SHEETS][4];
    for (int k = 0; k < count; k++)
        for (int i = 0; i < 4; i++)
            colors[k][i] = vf_clamp(vf_all(order[k]->color[i]), 0, i < 3 ? PR_BRIGHTEST : 1)[0];
    for (int first = 0; first < PR_BLOCKS; first += RUN * PR_EIGHTS) {
        vf clear[RUN], sums[RUN][3] = {{{0}}};
        for (int v = 0; v < RUN; v++)
            clear[v] = vf_all(1);
        for (int k = 0; k < count; k++) {
            vf color[4] = {vf_all(colors[k][0]), vf_all(colors[k][1]), vf_all(colors[k][2]), vf_all(colors[k][3])};
#pragma GCC unroll 4
            for (int v = 0; v < RUN; v++) {
                uint16_t bits = 0;
                memcpy(&bits, order[k]->lanes + first + v * PR_EIGHTS, PR_EIGHTS);
                vf taken = vf_keep_bits(bits, clear[v] * color[3]);
                clear[v] -= taken;
                sums[v][0] += color[0] * taken, sums[v][1] += color[1] * taken, sums[v][2] += color[2] * taken;
            }
        }
#pragma GCC unroll 4
        for (int v = 0; v < RUN; v++) {
            int block = first + v * PR_EIGHTS;
            vf_store(canvas->clear[block], clear[v]);
            for (int i = 0; i < 4; i++)
                vf_store_eights(canvas->color[block][i], canvas->color[block + PR_EIGHTS - 1][i],
                                i < 3 ? sums[v][i] : vf_all(0));
        }
    }
}
