/* Texturing, second step. Takes coordinates from 0 to 1 and a mip level (sampler.c), filters the atlas bilinearly or
 * trilinearly, and hands the colours back in the shader's registers.
 *
 * Each step is a loop over the whole packet. One long loop would wait on its own results, and keep too few texels on
 * their way from memory. */
#ifndef PR_TEXELS_H
#define PR_TEXELS_H

#include "kernels.h"
#include "simd/simd.h"

#define WEIGHT_ONE 16384
#define CACHED_TEXELS (256 * 256)

/* The four texels that each lane reads from one level. `index` is the first four channels of the top-left one,
 * counted in fours.
 *
 * For int16 texels, weights[0] is for the left pair and weights[1] for the right, each as two int16 with the upper
 * texel's first. The four add up exactly to the level's share of the result, so that a plain colour stays itself.
 * For float texels, the weights are how far the point is across, how far down, and the level's share. */
typedef struct {
    _Alignas(64) int32_t index[PR_PACKET], weights[3][PR_PACKET];
} Footprints;

typedef struct {
    int is_float, channels, any_nearest;
} TexelKind;

PR_INLINE int quads_of(TexelKind kind) { return (kind.channels + 3) / 4; }

PR_INLINE void find_footprints(const PrTexture *t, TexelKind kind, const float *uv, const float *levels,
                               const int32_t *fixed_levels, int second, int lanes, Footprints *restrict out) {
    for (int i = 0; i < lanes; i += PR_LANES) {
        vi fixed = fixed_levels ? vi_load(fixed_levels + i) : vi_all(0), rest = fixed & (WEIGHT_ONE - 1);
        vi level = (fixed >> 14) - (second ? vi_gt(rest, vi_all(0)) : vi_all(0)),
           share = second ? rest : WEIGHT_ONE - rest;
        vf width = fixed_levels ? vf_choose(t->widths, level) : vf_all((float)t->width);
        vf height = fixed_levels ? vf_choose(t->heights, level) : vf_all((float)t->height);
        vf u = vf_load(uv + i), v = vf_load(uv + PR_PACKET + i), x = u * width + 0.5f, y = v * height + 0.5f;
        if (kind.any_nearest) {
            vi is_small = vf_gt(vf_load(levels + i), vf_all(0));
            vi nearest = (is_small & -t->nearest_when_small) | (~is_small & -t->nearest_when_large);
            x = vf_select(nearest, vf_min(vf_floor(u * width) + 1.0f, width), x);
            y = vf_select(nearest, vf_min(vf_floor(v * height) + 1.0f, height), y);
        }
        vi column = vi_trunc(x), row = vi_trunc(y);
        vf across = x - vf_from(column), down = y - vf_from(row);
        PR_ASSERT_EACH(k, PR_LANES, 0 <= level[k] && level[k] < t->levels);
        PR_ASSERT_EACH(k, PR_LANES, 0 <= column[k] && column[k] <= width[k] && 0 <= row[k] && row[k] <= height[k]);
        vi rows = vi_dot16(column >> PR_STRIP_BITS, vi_trunc(height) + 2) + row;
        vi index = (rows << PR_STRIP_BITS) + rows + (column & (PR_STRIP - 1));
        if (fixed_levels)
            index += (vi)vf_choose((const float *)t->starts, level);
        vi_store(out->index + i, index * quads_of(kind));
        if (kind.is_float) {
            vf_store(out->weights[0] + i, across), vf_store(out->weights[1] + i, down);
            vf_store(out->weights[2] + i, vf_from(share) * (1.0f / WEIGHT_ONE));
            continue;
        }
        vi lower = vi_trunc(vf_from(share) * down), upper = share - lower;
        vi right = vi_trunc(vf_from(upper) * across) | vi_trunc(vf_from(lower) * across) << 16;
        vi_store(out->weights[0] + i, (upper | lower << 16) - right), vi_store(out->weights[1] + i, right);
    }
}

/* Only for the first and the last pixel of each block, whose cache lines usually hold the others' texels too. */
PR_INLINE void prefetch_integers(const PrTexture *t, const Footprints *at, int quads, int lanes) {
    const uint64_t *upper = t->texels, *lower = upper + PR_STRIP_ROW * quads;
    for (int i = 0; i < lanes; i += 8) {
        size_t first = (uint32_t)at->index[i], last = (uint32_t)at->index[i + 7];
        __builtin_prefetch(upper + first), __builtin_prefetch(lower + first);
        __builtin_prefetch(upper + last), __builtin_prefetch(lower + last);
    }
}

/* Adds the weighted texels of the lanes `first`, `first` + 4 and so on to `sums`, which has a vector for each four
 * channels. A pair of texels is read as runs of sixteen bytes, each of which is two fours of channels. */
PR_INLINE void add_integers(const uint64_t *texels, const Footprints *at, int quads, int i, int first, vi *sums) {
    vi weights[2] = {vi_fours_of(vi_load(at->weights[0] + i), first), vi_fours_of(vi_load(at->weights[1] + i), first)};
    const char *corners[PR_LANES / 4];
#pragma GCC unroll 4
    for (int k = 0; k < PR_LANES / 4; k++) {
        corners[k] = (const char *)(texels + (uint32_t)at->index[i + first + 4 * k]);
        if (quads > 1)
            __asm__("" : "+r"(corners[k])); /* each load through an index register takes one more operation */
    }
    vf above[PR_MAX_CHANNELS / 4], below[PR_MAX_CHANNELS / 4];
    vf_load_runs(corners, 0, quads, above), vf_load_runs(corners, PR_STRIP_ROW * sizeof *texels * quads, quads, below);
#pragma GCC unroll 6
    for (int quad = 0; quad < 2 * quads; quad++)
        sums[quad % quads] += vi_dot16(vs_zip(above[quad / 2], below[quad / 2], quad % 2), weights[quad / quads]);
}

PR_INLINE void read_integers(const PrTexture *t, TexelKind kind, const Footprints *at, int levels, int lanes,
                             float *out) {
    const uint64_t *texels = t->texels;
    const int quads = quads_of(kind);
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf channels[PR_MAX_CHANNELS];
#pragma GCC unroll 4
        for (int first = 0; first < 4; first++) {
            vi sums[PR_MAX_CHANNELS / 4] = {0};
            add_integers(texels, at, quads, i, first, sums);
            if (levels == 2)
                add_integers(texels, at + 1, quads, i, first, sums);
            for (int quad = 0; quad < quads; quad++)
                channels[4 * quad + first] = (vf)sums[quad];
        }
#pragma GCC unroll 3
        for (int quad = 0; quad < quads; quad++)
            vf_transpose(channels + 4 * quad);
#pragma GCC unroll 12
        for (int c = 0; c < kind.channels; c++)
            vf_store(out + c * PR_PACKET + i, vf_from((vi)channels[c]) * (1.0f / ((float)PR_TEXEL_ONE * WEIGHT_ONE)));
    }
}

PR_INLINE void add_floats(const PrTexture *t, const Footprints *at, int channels, int is_first, int lanes, float *out) {
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf rows[2][4], across = vf_load(at->weights[0] + i), down = vf_load(at->weights[1] + i);
        for (int row = 0; row < 2; row++) {
            vf pair[8];
            vf_gather8_at((const char *)t->texels + 16 * (size_t)(row * PR_STRIP_ROW), at->index + i, 16, pair);
            for (int c = 0; c < channels; c++)
                rows[row][c] = pair[c] + (pair[4 + c] - pair[c]) * across;
        }
        for (int c = 0; c < channels; c++) {
            vf part = (rows[0][c] + (rows[1][c] - rows[0][c]) * down) * vf_load(at->weights[2] + i);
            vf_store(out + c * PR_PACKET + i, (is_first ? vf_all(0) : vf_load(out + c * PR_PACKET + i)) + part);
        }
    }
}

/* Takes two registers of coordinates and one of levels, and writes one for each channel. A level may be any float.
 * The second mip level is skipped if no lane needs it. It would add an exact zero, so that never changes a lane. */
PR_INLINE void read_texture(const PrTexture *t, TexelKind kind, const float *uv, const float *levels, int lanes,
                            float *out) {
    PR_ASSERT(lanes <= PR_PACKET && t->is_float == kind.is_float && t->channels == 4 * quads_of(kind));
    PR_ASSERT_RANGE(t->levels, 1, PR_MAX_LEVELS);
    _Alignas(64) int32_t fixed[PR_PACKET];
    const float last_level = (float)(t->levels - 1);
    const int rounding = t->nearest_level ? WEIGHT_ONE / 2 - 1 : 0, kept_bits = t->nearest_level ? -WEIGHT_ONE : -1;
    vi any = {0};
    for (int i = 0; i < lanes; i += PR_LANES) {
        vi level = (vi_round(vf_clamp(vf_load(levels + i), 0, last_level) * WEIGHT_ONE) + rounding) & kept_bits;
        vi_store(fixed + i, level), any |= level;
    }
    int last = vi_bits(vi_gt(any & (WEIGHT_ONE - 1), vi_all(0))) != 0;
    Footprints at[2];
    for (int second = 0; second <= last; second++) {
        if (vi_bits(-any))
            find_footprints(t, kind, uv, levels, fixed, second, lanes, at + second);
        else
            find_footprints(t, kind, uv, levels, NULL, 0, lanes, at);
        if (!kind.is_float && t->width * t->height > CACHED_TEXELS)
            prefetch_integers(t, at + second, quads_of(kind), lanes);
    }
    if (kind.is_float)
        for (int second = 0; second <= last; second++)
            add_floats(t, at + second, kind.channels, !second, lanes, out);
    else if (last)
        read_integers(t, kind, at, 2, lanes, out);
    else
        read_integers(t, kind, at, 1, lanes, out);
}

#endif
