/* The short cut for flat layers (flat_layers.h). Takes large triangles from set-up, each with its one colour, and
 * fills the accumulation buffer. The arithmetic is that of large_triangles.c and shade/blend.c, so the bytes are the
 * same as by the long way. */
#define PR_WIDE
#include "raster/large_setup.h"

/* Bounds the depth keys of a flat layer's samples, with room for rounding. */
static void bound_keys(const Large *t, PrFlatLayer *layer) {
    const float *keys = layer->triangle.depth_key;
    double reach = (__builtin_fabs(t->key_dx) + __builtin_fabs(t->key_dy)) * PR_HALF_TILE;
    double low = keys[0], high = keys[0], rounding = 1e-6 * (__builtin_fabs(t->depth_key) + reach);
    for (int i = 1; i < 3; i++)
        low = keys[i] < low ? keys[i] : low, high = keys[i] > high ? keys[i] : high;
    double beyond = 0.05 * (high - low); /* snapping lets a covered sample lie just outside */
    low = (t->depth_key - reach > low - beyond ? t->depth_key - reach : low - beyond) - rounding;
    high = (t->depth_key + reach < high + beyond ? t->depth_key + reach : high + beyond) + rounding;
    layer->nearest = (float)high,
    layer->farthest = (float)low < layer->state.nearest ? (float)low : layer->state.nearest;
}

/* Marks where the layer shows, and returns whether it does at all. `opaque_key` is the nearest opaque depth key. */
static int cover(const PrTile *tile, float opaque_key, PrFlatLayer *layer) {
    Large t;
    if (!set_up_large(tile, &layer->triangle, layer->state.kept_winding, &t))
        return 0;
    bound_keys(&t, layer);
    vu lanes[3], across[3];
    int is_whole = layer->farthest >= opaque_key;
    for (int i = 0; i < 3; i++) {
        int32_t start = edge_at(&t, i, PR_CENTRE(0), PR_CENTRE(0));
        is_whole &= holds_tile(&t, i, start);
        lanes[i] = (vu)(start + (LANE_X + (vi_lanes() >> 3) * 4) * t.a[i] + LANE_Y * t.b[i]);
        across[i] = (vu)vi_all(4 * PR_EIGHTS * t.a[i]);
    }
    memset(layer->lanes, is_whole ? 0xFF : 0, PR_BLOCKS);
    if (is_whole)
        return 1;
    int last_row = least((t.bottom - PR_CENTRE(0)) >> 8, tile->height - 1) >> 1;
    float depth_key = (float)t.depth_key, key_dx = (float)t.key_dx, key_dy = (float)t.key_dy;
    vf nearest = vf_all(layer->state.nearest);
    unsigned any = 0;
    for (int row = most((t.top - PR_CENTRE(0)) >> 9, 0); row <= last_row; row++) {
        vu edge[3];
        for (int i = 0; i < 3; i++)
            edge[i] = lanes[i] + (uint32_t)(2 * row * t.b[i]);
        vf row_key = depth_key + key_dy * vf_from_eights(ROW_Y[row], ROW_Y[row]);
        const PrSamples *samples = tile->samples + row * PR_BLOCK_COLUMNS;
        uint8_t *out = layer->lanes + row * PR_BLOCK_COLUMNS;
        for (int column = 0; column < PR_BLOCK_COLUMNS; column += PR_EIGHTS) {
            vi shows = (vi) ~(edge[0] | edge[1] | edge[2]);
            if (!(layer->farthest >= opaque_key))
                shows &= vf_ge(vf_min(nearest, row_key + key_dx * vf_load(COLUMN_X[column])),
                               vf_from_eights(samples[column].depth_key, samples[column + PR_EIGHTS - 1].depth_key));
            uint16_t bits = (uint16_t)vi_bits(shows);
            memcpy(out + column, &bits, PR_EIGHTS), any |= bits;
            edge[0] += across[0], edge[1] += across[1], edge[2] += across[2];
        }
    }
    return any != 0;
}

static float nearest_opaque_key(const PrTile *tile) {
    vf nearest = vf_all(tile->far_key);
    for (int block = 0; block < PR_BLOCKS; block += PR_EIGHTS)
        nearest = vf_max(
            nearest, vf_from_eights(tile->samples[block].depth_key, tile->samples[block + PR_EIGHTS - 1].depth_key));
    float result = tile->far_key;
    for (int lane = 0; lane < PR_LANES; lane++)
        result = nearest[lane] > result ? nearest[lane] : result;
    return result;
}

static int overlap(const PrFlatLayer *a, const PrFlatLayer *b) {
    vi both = {0};
    for (size_t at = 0; at < PR_BLOCKS; at += sizeof both)
        both |= vi_load(a->lanes + at) & vi_load(b->lanes + at);
    return vi_bits(vi_eq(both, vi_all(0))) != PR_ALL_LANES;
}

int PR_KERNEL(order_flat_layers)(const PrTile *tile, int any_opaque, PrFlatLayer *flat_layers, int count,
                                 const PrFlatLayer **order) {
    PR_ASSERT(count <= PR_MAX_FLAT_LAYERS && tile->pattern->sample_count == 1 && !tile->lens);
    float opaque_key = any_opaque ? nearest_opaque_key(tile) : tile->far_key;
    int shown = 0;
    for (PrFlatLayer *layer = flat_layers; layer < flat_layers + count; layer++) {
        if (!cover(tile, opaque_key, layer))
            continue;
        int at = shown++;
        for (; at && order[at - 1]->nearest < layer->nearest; at--)
            order[at] = order[at - 1];
        order[at] = layer;
    }
    float transmittance = 1; /* at the least; blend.c treats a tiny one as none, and this short cut does not */
    for (int i = 0; i < shown; i++)
        transmittance *= 0 < order[i]->color[3] && order[i]->color[3] < 1 ? 1 - order[i]->color[3] : 1;
    if (transmittance < 0x1p20f * PR_LEAST_TRANSMITTANCE)
        return -1;
    for (int i = 0; i < shown; i++)
        for (int j = i + 1; j < shown; j++)
            if (!(order[i]->farthest > order[j]->nearest) && overlap(order[i], order[j]))
                return -1;
    return shown;
}

#define RUN (PR_LANES == 16 ? 4 : 2) /* vectors at a time: as many as the registers hold */

void PR_KERNEL(blend_flat_layers)(const PrFlatLayer *const *order, int count, PrAccumulation *accumulation) {
    float colors[PR_MAX_FLAT_LAYERS][4];
    PR_ASSERT_RANGE(count, 1, PR_MAX_FLAT_LAYERS);
    PR_ASSERT_EACH(k, count - 1, !(order[k]->nearest < order[k + 1]->nearest));
    for (int k = 0; k < count; k++)
        for (int i = 0; i < 4; i++)
            colors[k][i] = vf_clamp(vf_all(order[k]->color[i]), 0, i < 3 ? PR_BRIGHTEST : 1)[0];
    for (int first = 0; first < PR_BLOCKS; first += RUN * PR_EIGHTS) {
        vf transmittance[RUN], sums[RUN][3] = {{{0}}};
        for (int v = 0; v < RUN; v++)
            transmittance[v] = vf_all(1);
        for (int k = 0; k < count; k++) {
            vf color[4] = {vf_all(colors[k][0]), vf_all(colors[k][1]), vf_all(colors[k][2]), vf_all(colors[k][3])};
#pragma GCC unroll 4
            for (int v = 0; v < RUN; v++) {
                uint16_t bits = 0;
                memcpy(&bits, order[k]->lanes + first + v * PR_EIGHTS, PR_EIGHTS);
                vf taken = vf_keep_bits(bits, transmittance[v] * color[3]);
                transmittance[v] -= taken;
                sums[v][0] += color[0] * taken, sums[v][1] += color[1] * taken, sums[v][2] += color[2] * taken;
            }
        }
#pragma GCC unroll 4
        for (int v = 0; v < RUN; v++) {
            int block = first + v * PR_EIGHTS;
            vf_store(accumulation->transmittance[block], transmittance[v]);
            for (int i = 0; i < 4; i++)
                vf_store_eights(accumulation->color[block][i], accumulation->color[block + PR_EIGHTS - 1][i],
                                i < 3 ? sums[v][i] : vf_all(0));
        }
    }
}
