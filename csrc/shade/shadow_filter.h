/* Shadows, for shadows.c: how much of a light reaches a point, from the 4x4 texels of a map around it. One point a
 * lane. Every bias is counted in texels, so none depends on the scene's scale.
 *
 * A map holds depth keys (cluster.h): they are larger toward the light, and a plane's are affine across the map. */
#ifndef PR_SHADOW_FILTER_H
#define PR_SHADOW_FILTER_H

#include "simd/vec3.h"

/* Texels along the normal, for the facets that a smooth normal hides (Holbert 2011, "Saying goodbye to shadow acne").
 * More would shorten the shadows of a low light. */
#define LIFT 0.7f
/* In steps (see SurfacePoint). A wall at 30 degrees or more to a surface rises above it by half a step a texel. */
#define WALL_RISE 0.5f
#define WALL_TWIST 0.01f /* how far 2x2 texels may be from one plane, as a share of their rise */

typedef struct {
    vf x, y, key; /* x and y in texels */
    vi is_in_front;
} MapPoint;

/* A point in a map, with the plane of its surface. */
typedef struct {
    vf x, y, key;        /* x and y in texels, at least two inside the map */
    vf slope_x, slope_y; /* of the surface's keys */
    vf unit;             /* how much a key grows over one texel's length toward the light */
    vf step;             /* how much the surface's keys grow if it moves by one texel along its normal */
} SurfacePoint;

/* The 4x4 texels around such a point. Texel [j][i] is at (i - 1, j - 1). */
typedef struct {
    vf keys[4][4];
    vi column, row;     /* of the first texel */
    SurfacePoint point; /* here its x and y are from 0 to 1 */
} Footprint;

PR_INLINE vf row_times(const float *row, V3 p) { return v3_dot(v3_all(row), p) + row[3]; }

PR_INLINE MapPoint map_point(const PrShadowMap *map, V3 p) {
    vf x = row_times(map->matrix, p), y = row_times(map->matrix + 4, p), depth = row_times(map->matrix + 8, p);
    if (!map->is_perspective)
        return (MapPoint){x, y, -depth, vi_all(-1)};
    vf inverse = 1.0f / depth;
    return (MapPoint){x * inverse, y * inverse, inverse, vf_gt(depth, vf_all(0))};
}

PR_INLINE vi first_texel(vf coordinate) { return vi_trunc(coordinate - 1.5f); }

/* Where each lane's footprint starts in the map. */
PR_INLINE void index_footprint(const PrShadowMap *map, const SurfacePoint *point, int32_t index[PR_LANES]) {
    vi_store(index, first_texel(point->y) * map->width + first_texel(point->x));
}

PR_INLINE Footprint read_footprint(const PrShadowMap *map, const SurfacePoint *point, const int32_t index[PR_LANES]) {
    Footprint at = {.point = *point};
    at.column = first_texel(point->x), at.row = first_texel(point->y);
    at.point.x = point->x - (1.5f + vf_from(at.column)), at.point.y = point->y - (1.5f + vf_from(at.row));
    const float *rows[4];
    for (int j = 0; j < 4; j++) {
        rows[j] = map->keys + j * map->width;
        __asm__("" : "+r"(rows[j])); /* or else the compiler adds the row to each index, and runs out of registers */
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) {
            vf4 parts[PR_LANES / 4];
#pragma GCC unroll 4
            for (int k = 0; k < PR_LANES / 4; k++)
                parts[k] = vf4_load(rows[j] + (uint32_t)index[i + 4 * k]);
            at.keys[j][i] = vf_from_fours(parts);
        }
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++)
        vf_transpose(at.keys[j]);
    return at;
}

PR_INLINE vf inside(vf coordinate, int size) { return vf_clamp(coordinate, 2, (float)(size - 2)); }

/* The weights of a cubic B-spline over four texels, times 6. */
PR_INLINE void spline_weights(vf t, vf weights[4]) {
    vf s = 1.0f - t;
    weights[0] = s * s * s, weights[3] = t * t * t;
    weights[1] = 4.0f + t * t * (3.0f * t - 6.0f), weights[2] = 4.0f + s * s * (3.0f * s - 6.0f);
}

/* How much the surface's key changes from the point to a column of texels, and to a row. */
PR_INLINE vf to_column(const Footprint *at, int i) { return at->point.slope_x * ((float)(i - 1) - at->point.x); }
PR_INLINE vf to_row(const Footprint *at, int j) { return at->point.slope_y * ((float)(j - 1) - at->point.y); }

/* Where the surface itself comes nearer to the light, a texel is compared with its plane (Isidoro 2006). */
PR_INLINE vi shadows_point(const Footprint *at, int j, int i) {
    vf key = at->point.key + at->point.step;
    return vf_gt(at->keys[j][i], vf_max(key + to_row(at, j) + to_column(at, i), key));
}

/* Percentage-closer filtering (Reeves, Salesin and Cook 1987). */
PR_INLINE vf filtered_share(const PrShadowMap *map, const Footprint *at, const int32_t index[PR_LANES]) {
    vf across[4], down[4], shadowed = vf_all(0);
    spline_weights(at->point.x, across), spline_weights(at->point.y, down);
    for (int j = 0; j < 4; j++) {
        vf weights[4] = {across[0], across[1], across[2], across[3]}, sum = vf_all(0);
        if (map->glass) {
            vf colors[4];
            vf_gather4_at(map->glass + j * map->width, index, 4, colors);
            for (int i = 0; i < 4; i++)
                weights[i] *= vf_from((vi)((vu)colors[i] >> 24)) * (1.0f / 255);
        }
        for (int i = 0; i < 4; i++)
            sum += vf_keep(shadows_point(at, j, i), weights[i]);
        shadowed += sum * down[j];
    }
    return vf_max(1.0f - shadowed * (1.00001f / 36), vf_all(0));
}

/* Whether a plane that rises so much above the surface, for each texel in x and y, is at over 30 degrees to it. A facet
 * that a smooth normal hides is not. */
PR_INLINE vi is_steep(const Footprint *at, vf rise_x, vf rise_y) {
    vf scale = 1.0f / at->point.unit;
    V3 surface = {at->point.slope_x * scale, at->point.slope_y * scale, vf_all(1)};
    V3 plane = {surface.x + rise_x * scale, surface.y + rise_y * scale, vf_all(1)};
    vf along = vf_max(v3_dot(surface, plane), vf_all(0));
    return vf_lt(along * along, 0.75f * v3_dot(surface, surface) * v3_dot(plane, plane));
}

/* Where a wall meets the surface, the filter would reach under it to the lit side, and the bias would too. So each 2x2
 * of the footprint is taken as a plane. It is a wall if it rises from the surface nearby, and a point behind it gets no
 * light. This footprint is around the point itself, not lifted. At a room's corner, the 2x2 may lie on two walls. */
PR_INLINE vi is_behind_wall(const Footprint *at, vi is_at_corner) {
    vi is_behind = vi_all(0);
    vf heights[4][4]; /* above the surface */
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            heights[j][i] = at->keys[j][i] - (at->point.key + to_row(at, j) + to_column(at, i));
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) {
            vf a = heights[j][i], b = heights[j][i + 1], c = heights[j + 1][i], d = heights[j + 1][i + 1];
            vf rise_x = b - a, rise_y = c - a, rise = vf_abs(rise_x) + vf_abs(rise_y);
            vi is_wall = vf_gt(vf_min(vf_min(a, b), vf_min(c, d)), vf_all(0)) &
                         vf_gt(rise, WALL_RISE * at->point.step) &
                         (vf_lt(vf_abs(d - c - rise_x), WALL_TWIST * rise) | is_at_corner);
            if (!vi_bits(is_wall))
                continue;
            vf height = a + rise_x * (at->point.x - (float)(i - 1)) + rise_y * (at->point.y - (float)(j - 1));
            is_behind |= is_wall & vf_gt(height, vf_all(0)) & vf_lt(height, 2.5f * rise + 2.0f * at->point.step) &
                         is_steep(at, rise_x, rise_y);
        }
    return is_behind;
}

/* The bits of `walls` at each lane's point. */
PR_INLINE vi walls_at(const PrShadowMap *map, const Footprint *at) {
    int32_t cells[PR_LANES];
    vi_store(cells, ((at->row + 2) >> PR_WALL_CELL_BITS) * (map->width >> PR_WALL_CELL_BITS) +
                        ((at->column + 2) >> PR_WALL_CELL_BITS));
    for (int lane = 0; lane < PR_LANES; lane++)
        cells[lane] = map->walls[cells[lane]];
    return vi_load(cells);
}

/* `lifted` has been lifted off its surface. `p` is the point on the surface, and `texel` a texel's size there. */
PR_INLINE vf share_in_penumbra(const PrShadowMap *map, SurfacePoint lifted, V3 p, vf texel) {
    int32_t index[PR_LANES];
    index_footprint(map, &lifted, index);
    PR_IN_MEMORY(index);
    Footprint at = read_footprint(map, &lifted, index);
    vf share = filtered_share(map, &at, index);
    if (map->glass)
        return share;
    /* A point on the very foot of a wall belongs to the side that the eye is on. */
    MapPoint nudged = map_point(map, v3_subtract(p, v3_scale(v3_unit(p), 0.1f * texel)));
    SurfacePoint point = lifted;
    point.x = inside(nudged.x, map->width), point.y = inside(nudged.y, map->height), point.key = nudged.key;
    index_footprint(map, &point, index);
    PR_IN_MEMORY(index);
    at = read_footprint(map, &point, index);
    vi walls = map->walls ? walls_at(map, &at) : vi_all(0);
    vi is_dark = is_behind_wall(&at, vi_gt(walls & PR_WALL_CORNER, vi_all(0)));
    /* A wall that the light sees edge-on covers no texel, so only the edge of the roof above it shows. Along such a
     * wall, any of the four nearest texels puts a point in full shadow. */
    vi is_along_wall = vi_gt(walls & PR_WALL_EDGE_ON, vi_all(0));
    for (int i = 0; i < 4 && vi_bits(is_along_wall); i++)
        is_dark |= is_along_wall & shadows_point(&at, 1 + i / 2, 1 + i % 2);
    return vf_keep(~is_dark, share);
}

/* The lanes where no texel rises above the surface, and those where all shadow the point. Neither needs filtering.
 * `lift` is how far the point's key is above the surface's. */
PR_INLINE void classify(const Footprint *at, vf lift, vi *is_lit, vi *is_dark) {
    const SurfacePoint *point = &at->point;
    vf highest = vf_all(-FLT_MAX), lowest = vf_all(FLT_MAX);
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
        const vf *keys = at->keys[j];
        vf in_row = vf_max(vf_max(keys[0] + point->slope_x, keys[1]),
                           vf_max(keys[2] - point->slope_x, keys[3] - 2.0f * point->slope_x));
        highest = vf_max(highest, in_row - point->slope_y * (float)(j - 1));
        lowest = vf_min(lowest, vf_min(vf_min(keys[0], keys[1]), vf_min(keys[2], keys[3])));
    }
    *is_lit =
        vf_le(highest + point->slope_x * point->x + point->slope_y * point->y, point->key - lift + 0.25f * point->step);
    *is_dark = vf_gt(lowest, point->key + point->step + 2.0f * (vf_abs(point->slope_x) + vf_abs(point->slope_y)));
}

#endif
