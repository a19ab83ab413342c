/* The shadow of a light that has a size, after Fernando 2005, "Percentage-closer soft shadows". Seen from a point, the
 * light covers a disc of the map at a blocker's height. The share of that disc that is open is the light's share.
 *
 * The taps lie at fixed places, so there is no noise. shadow_filter.h takes over where the disc is only a few texels.
 */
#ifndef PR_SOFT_SHADOWS_H
#define PR_SOFT_SHADOWS_H

#include "simd/vec3.h"

#define HARD_RADIUS 1.5f /* texels: as wide as the plain filter */

/* A point in a map, with the plane of its surface's keys. `key` includes the bias. */
typedef struct {
    vf x, y, key, slope_x, slope_y;
} Receiver;

/* No blocker whose disc holds the point has a larger one. It is 0 if there is none. A level's 4x4 cells hold all within
 * 1.5 cells, and the next level takes over for the blockers whose discs are half that. */
PR_INLINE vf widest_disc(const PrShadowMap *map, const Receiver *at, vi pending) {
    vf widest = vf_all(0);
    for (int level = map->levels; level > 0 && vi_bits(pending); level--) {
        const float cell = (float)(1 << level);
        const int columns = PR_CELLS(map->width, level), rows = PR_CELLS(map->height, level);
        vi column = vi_trunc(vf_clamp(at->x * (1 / cell) - 1.5f, 0, (float)(columns - 4)));
        vi row = vi_trunc(vf_clamp(at->y * (1 / cell) - 1.5f, 0, (float)(rows - 4)));
        vf first = at->key + at->slope_x * ((vf_from(column) + 0.5f) * cell - at->x) +
                   at->slope_y * ((vf_from(row) + 0.5f) * cell - at->y) +
                   (vf_abs(at->slope_x) + vf_abs(at->slope_y)) * (cell / 2); /* the plane's highest key in that cell */
        vf highest = at->key, keys[4];
        int32_t index[PR_LANES];
        vi_store(index, row * columns + column);
        for (int j = 0; j < 4; j++) {
            vf_gather4_at(map->highest[level - 1] + j * columns, index, 4, keys);
            for (int i = 0; i < 4; i++) {
                vf plane = first + at->slope_x * ((float)i * cell) + at->slope_y * ((float)j * cell);
                highest = vf_max(highest, vf_select(vf_gt(keys[i], plane), keys[i], highest));
            }
        }
        vf radius = (highest - at->key) * map->spread;
        vi is_found = pending & vf_gt(radius, vf_all(0.75f * cell));
        widest = vf_select(is_found, vf_min(radius, vf_all(1.5f * cell)), widest), pending &= ~is_found;
    }
    return widest;
}

typedef struct {
    vf share;  /* of the light that the disc's blockers stop */
    vf height; /* their keys' mean height above the point; NaN if there are none */
} Blockers;

PR_INLINE Blockers blockers_in_disc(const PrShadowMap *map, const Receiver *at, vf radius, int taps) {
    vf count = vf_all(0), stopped = count, heights = count;
    radius *= __builtin_sqrtf((float)PR_MAX_SOFT_TAPS / (float)taps);
    for (int i = 0; i < taps; i++) {
        vf dx = radius * map->tap_places[2 * i], dy = radius * map->tap_places[2 * i + 1];
        vi place = vi_trunc(vf_clamp(at->y + dy, 0, (float)(map->height - 1))) * map->width +
                   vi_trunc(vf_clamp(at->x + dx, 0, (float)(map->width - 1)));
        vf height = vf_gather_at(map->keys, place) - at->key;
        vi blocks = vf_gt(height, vf_max(at->slope_x * dx + at->slope_y * dy, vf_all(0)));
        count += vf_keep(blocks, vf_all(1)), heights += vf_keep(blocks, height);
        if (map->glass)
            stopped += vf_keep(blocks, vf_from((vi)((vu)vf_gather_at(map->glass, place) >> 24)) * (1.0f / 255));
    }
    return (Blockers){(map->glass ? stopped : count) / (float)taps, heights / count};
}

/* Gives the share of the light that arrives, and how far that replaces the plain filter's: from 0 to 1. */
static __attribute__((noinline)) void soft_share(const PrShadowMap *map, const Receiver *at, const vi *wanted,
                                                 vf *share, vf *weight) {
    vf radius = widest_disc(map, at, *wanted);
    vi is_dark = vi_all(-1);
    *share = vf_all(0);
    /* The second search leaves out the higher blockers that the first one found beyond their own discs. */
    for (int round = 0; round < 2 && vi_bits(vf_gt(radius, vf_all(HARD_RADIUS))); round++) {
        Blockers found = blockers_in_disc(map, at, radius * (round ? 1.25f : 1), map->taps / 4);
        radius = vf_keep(vf_gt(radius, vf_all(HARD_RADIUS)), vf_min(found.height * map->spread, radius));
        is_dark &= vf_eq(found.share, vf_all(1));
    }
    *weight = vf_clamp(radius * (1 / HARD_RADIUS) - 1.0f, 0, 1);
    if (vi_bits(vf_gt(*weight, vf_all(0)) & ~is_dark))
        *share = vf_keep(~is_dark, 1.0f - blockers_in_disc(map, at, radius, map->taps).share);
}

#endif
