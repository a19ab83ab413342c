/* Between linear light and sRGB bytes, packed as RGBA in a word. */
#ifndef PR_SRGB_H
#define PR_SRGB_H

#include "simd/simd.h"

/* Within 0.002 of a level of IEC 61966-2-1's curve. The power is a minimax polynomial in the mantissa, times a factor
 * that the exponent's low four bits choose. The straight part at the dark end lies above all the rest. Negative light
 * and NaN give a negative level. */
PR_INLINE vi srgb_level(vf linear) {
    static const float factors[16] = {0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      -0.21654102f,
                                      -0.28904759f,
                                      -0.38583224f,
                                      -0.51502425f,
                                      -0.6874749f,
                                      -0.91766889f,
                                      -1.224941f,
                                      -1.6351001f,
                                      -2.1825968f,
                                      -2.9134171f};
    /* Clamped as integers, which leaves the adders free. */
    vi bits = vi_min(vi_max((vi)linear, (vi)vf_all(0.0031308f)), (vi)vf_all(1));
    vf m = (vf)((bits & 0x7FFFFF) | 0x3F800000);
    vf power = (((m - 8.2217402f) * m + 29.390651f) * m - 76.53697f) * m - 37.972923f;
    vf curve = power * vf_choose(factors, bits >> 23) - 0.055f * 255;
    return vi_round(vf_min(curve, linear * (12.92f * 255)));
}

PR_INLINE vi rgb_bytes(const vf c[3]) { return vi_join_bytes(srgb_level(c[0]), srgb_level(c[1]), srgb_level(c[2])); }
PR_INLINE vi alpha_byte(vf alpha) { return (vi)((vu)vi_round(alpha * 255.0f) << 24); }
#define OPAQUE_BYTE (-(1 << 24))

/* `table` has the linear value of each of the 256 levels. */
static inline void decode_premultiplied(const float *table, vi bytes, vf out[4]) {
    out[3] = vf_from((vi)((vu)bytes >> 24)) / 255.0f;
    for (int i = 0; i < 3; i++) {
        float values[PR_LANES];
        for (int lane = 0; lane < PR_LANES; lane++)
            values[lane] = table[bytes[lane] >> 8 * i & 255];
        out[i] = vf_load(values) * out[3];
    }
}

#endif
