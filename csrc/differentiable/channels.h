/* Reads and writes arrays that hold a pixel's channels side by side, and never touches a float past their end.
 *
 * Geometry is worked out with one pixel a lane. Sums over any number of channels take one pixel at a time, with up to
 * four channels in a `vf4`. */
#ifndef PR_CHANNELS_H
#define PR_CHANNELS_H

#include "raster/blocks.h"

#define PR_MAX_LANE_CHANNELS 6

/* Calls an inline function with `channels` as its last argument, which is a constant for the usual counts. */
#define BY_CHANNELS(channels, function, ...)                                                                           \
    ((channels) == 1   ? function(__VA_ARGS__, 1)                                                                      \
     : (channels) == 2 ? function(__VA_ARGS__, 2)                                                                      \
     : (channels) == 3 ? function(__VA_ARGS__, 3)                                                                      \
     : (channels) == 4 ? function(__VA_ARGS__, 4)                                                                      \
                       : function(__VA_ARGS__, channels))

PR_INLINE int smaller(int a, int b) { return a < b ? a : b; }

typedef uint64_t FloatPair __attribute__((aligned(4), may_alias));
typedef uint64_t TwoPairs __attribute__((vector_size(16)));

/* The first four of the `left` floats, with zeros for any that are missing. It reads them in the pieces in which
 * store_four writes them, so that the processor can hand a sum straight to the next pixel. */
PR_INLINE vf4 load_four(const float *from, int left) {
    if (left >= 4)
        return vf4_load(from);
    vf4 value = left == 1 ? (vf4){from[0], 0, 0, 0} : (vf4)(TwoPairs){*(const FloatPair *)from, 0};
    if (left == 3)
        value[2] = from[2];
    return value;
}

PR_INLINE void store_four(float *to, int left, vf4 value) {
    if (left >= 4)
        vf4_store(to, value);
    else if (left == 1)
        to[0] = value[0];
    else
        *(FloatPair *)to = ((TwoPairs)value)[0];
    if (left == 3)
        to[2] = value[2];
}

PR_INLINE void add_four(float *to, int left, vf4 value) { store_four(to, left, load_four(to, left) + value); }

/* The sum of each argument's four channels. */
PR_INLINE vf4 sums_of(vf4 a, vf4 b, vf4 c, vf4 d) {
    vf4 ab = (vf4){a[0], b[0], a[1], b[1]} + (vf4){a[2], b[2], a[3], b[3]};
    vf4 cd = (vf4){c[0], d[0], c[1], d[1]} + (vf4){c[2], d[2], c[3], d[3]};
    return (vf4){ab[0], ab[1], cd[0], cd[1]} + (vf4){ab[2], ab[3], cd[2], cd[3]};
}

/* out[k] gets channel k of `count` pixels, and zeros in any further lanes. */
PR_INLINE void load_pixels(const float *from, int channels, int count, vf *out) {
    float padded[PR_LANES * PR_MAX_LANE_CHANNELS];
    if (count < PR_LANES) {
        memset(padded, 0, sizeof padded);
        from = memcpy(padded, from, sizeof(float) * (size_t)(count * channels));
    }
    if (channels == 1) {
        out[0] = vf_load(from);
    } else if (channels == 4) {
        PR_GATHER4(out, from + 4 * lane);
    } else {
        for (int k = 0; k < channels; k++) {
            vf4 parts[PR_LANES / 4];
            for (int i = 0; i < PR_LANES / 4; i++) {
                const float *at = from + 4 * i * channels + k;
                parts[i] = (vf4){at[0], at[channels], at[2 * channels], at[3 * channels]};
            }
            out[k] = vf_from_fours(parts);
        }
    }
}

PR_INLINE void store_pixels(float *to, int channels, int count, const vf *values) {
    float padded[PR_LANES * PR_MAX_LANE_CHANNELS], *whole = count < PR_LANES ? padded : to;
    if (channels == 4) {
        vf_interleave4(whole, values[0], values[1], values[2], values[3]);
    } else {
        for (int lane = 0; lane < PR_LANES; lane++)
            for (int k = 0; k < channels; k++)
                whole[lane * channels + k] = values[k][lane];
    }
    if (count < PR_LANES)
        memcpy(to, padded, sizeof(float) * (size_t)(count * channels));
}

/* Zeroes `count` pixels from `first`, unless the array is NULL. */
PR_INLINE void clear_pixels(float *array, size_t first, int channels, int count) {
    if (!array)
        return;
    float *to = array + first * (size_t)channels;
    if (count != PR_LANES)
        memset(to, 0, sizeof(float) * (size_t)count * (size_t)channels);
    else
        for (int k = 0; k < channels; k++)
            vf_store(to + (size_t)k * PR_LANES, vf_all(0));
}

PR_INLINE vi vf_is_finite(vf x) { return vf_lt(vf_abs(x), vf_all(PR_INFINITY)); }

/* out[i] gets corner i of each lane's triangle. */
PR_INLINE void vertices_of(const PrIndexedMesh *mesh, vi triangles, int32_t out[3][PR_LANES]) {
    for (int i = 0; i < 3; i++) {
        vi vertex = (vi)vf_gather_at(mesh->indices + i, triangles * 3);
        vi_store(out[i], vi_clamp(vertex, 0, (int32_t)mesh->vertex_count - 1));
    }
}

/* From the last channel of `rast`: each lane's triangle, or -1. Clears `*is_valid` if the mesh lacks one of them. */
PR_INLINE vi triangles_named(const PrIndexedMesh *mesh, vf names, int *is_valid) {
    vi known = vf_ge(names, vf_all(0)) & vf_le(names, vf_all((float)mesh->triangle_count));
    *is_valid &= vi_bits(known) == PR_ALL_LANES;
    return (vi_trunc(names) & known) - 1;
}

#endif
