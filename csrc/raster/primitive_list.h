/* Set-up, first step. Takes a cluster's vertices as `tile_xy` (cluster.h), and lists the primitives that may cover a
 * sample of the tile, so that triangle_setup.c works on full vectors. One primitive a lane. */
#ifndef PR_PRIMITIVE_LIST_H
#define PR_PRIMITIVE_LIST_H

#include "raster/blocks.h"

#define WIDEST_TESTED (24 * PR_SUBPIXELS) /* a larger half width, added to PR_TILE_XY_LIMIT, could overflow int16 */

PR_INLINE vs both(int x, int y) { return (vs)pack(vi_all(x), vi_all(y)); }

/* (x, y) becomes (y, -x), so that a dot product with it is a cross product. */
PR_INLINE vi turned(vus v) { return (vi)((vus)((vu)v << 16 | (vu)v >> 16) * (vus)both(1, -1)); }

/* A box of pixels from the tile's centre, with x and y as the two int16 of each lane. */
typedef struct {
    vs first, spread; /* its first pixel, and how far on its last is; negative if it is empty */
} PixelBox;

/* The tile's pixels whose centres are within `reach` of the box from `low` to `high`. */
PR_INLINE PixelBox pixels_near(vs low, vs high, int reach, vs last_pixel) {
    vs first = vs_max((low + (int16_t)(PR_SUBPIXELS / 2 - 1 - reach)) >> 8, both(-PR_TILE / 2, -PR_TILE / 2));
    return (PixelBox){first, vs_min((high + (int16_t)(reach - PR_SUBPIXELS / 2)) >> 8, last_pixel) - first};
}

PR_INLINE unsigned are_not_empty(PixelBox box) { return vi_bits(~((vi)box.spread | (vi)((vu)box.spread << 16))); }

/* The lanes whose primitives may cover a sample. It takes a fraction of the work of set_up_pieces, in int16. Of
 * triangles it rejects most of a fine mesh: what faces away, what lies between the samples, and what misses the only
 * sample in its box. Of other primitives it tests only the box, and `reach` includes their half width. */
PR_INLINE unsigned may_cover(const vi corners[3], int are_triangles, int reach, vs last_pixel, int kept_winding) {
    vs a = (vs)corners[0], b = (vs)corners[1], c = (vs)corners[2];
    vs low = vs_min(vs_min(a, b), c), high = vs_max(vs_max(a, b), c);
    PixelBox box = pixels_near(low, high, reach, last_pixel);
    if (!are_triangles)
        return are_not_empty(box);
    vi is_small =
        vi_eq((vi)((((vus)high - (vus)low) >> 1) + (uint16_t)(0x8000 - PR_SMALL_EXTENT / 2)) & (vi)both(0x8000, 0x8000),
              vi_all(0));
    vus sample = ((vus)box.first << 8) + PR_SUBPIXELS / 2,
        from[3] = {(vus)a - sample, (vus)b - sample, (vus)c - sample};
    vu area = {0};
    vi any_negative = {0}, any_positive = {0};
    for (int i = 0; i < 3; i++) {
        vu edge = (vu)vi_dot16((vi)from[i], turned(from[(i + 1) % 3]));
        area += edge, any_negative |= (vi)edge, any_positive |= (vi)-edge;
    }
    vi wanted = kept_winding < 0 ? (vi)area : kept_winding > 0 ? (vi)-area : (vi)(area | -area);
    if (!reach)
        wanted &= ~(any_negative & any_positive & vi_eq((vi)box.spread, vi_all(0)));
    return vi_bits(wanted | ~is_small) & are_not_empty(box);
}

PR_INLINE int list_primitives(const PrTile *tile, const PrCluster *cluster, const int32_t *tile_xy, int vertex_count,
                              unsigned groups, const PrRasterState *state, int are_triangles, int32_t *list) {
    int count = 0, total = cluster->primitive_count, kept_winding = state->kept_winding;
    int reach = tile->pattern->reach + (are_triangles ? 0 : (int)state->half_width + 2); /* corners are rounded */
    vs last_pixel = both(tile->width - 1 - PR_TILE / 2, tile->height - 1 - PR_TILE / 2);
    for (groups &= (1u << (total + 7) / 8) - 1; groups; groups &= groups - 1) {
        int group = __builtin_ctz(groups), second = group;
        unsigned lanes = first_lanes(total - 8 * group) & 0xFF;
        if (PR_EIGHTS == 2 && groups & (groups - 1)) {
            groups &= groups - 1, second = __builtin_ctz(groups);
            lanes |= (first_lanes(total - 8 * second) & 0xFF) << 8;
        }
        if (tile_xy) {
            vi corners[3];
            for (int i = 0; i < 3; i++)
                corners[i] =
                    vi_look_up(tile_xy, vertex_count, corners_of(cluster, group), corners_of(cluster, second), i);
            lanes &= may_cover(corners, are_triangles, reach, last_pixel, kept_winding);
        }
        count += vi_compress(list + count, listed_primitives(cluster, group, second), lanes);
    }
    PR_ASSERT(count <= total);
    vi_store(list + count, vi_all(0));
    return count;
}

#endif
