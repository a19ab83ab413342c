/* Elementary functions on vectors, from additions, multiplications and divisions alone, so that every machine gives
 * the same bits. The polynomials are minimax fits. NaN gives NaN. */
#ifndef PR_ELEMENTARY_H
#define PR_ELEMENTARY_H

#include <float.h>
#include <math.h>

#include "simd/simd.h"

#define PR_PI 3.14159265f
#define PR_LOG2_E 1.44269504f
#define PR_ALL_WHOLE 0x1p23f /* floats this large have no fraction */

PR_INLINE vf vf_nan_where(vi mask, vf x) { return (vf)((vi)x | mask); }
PR_INLINE vf vf_flip_sign(vf x, vi sign_bit) { return (vf)((vi)x ^ (sign_bit & INT32_MIN)); }
PR_INLINE vf vf_trunc(vf x) { return vf_flip_sign(vf_floor(vf_abs(x)), (vi)x); }

/* To the nearest whole number, halves to even. */
PR_INLINE vf vf_round(vf x) { return vf_select(vf_lt(vf_abs(x), vf_all(PR_ALL_WHOLE)), vf_from(vi_round(x)), x); }

/* 2^(whole + f), for |f| <= 0.5 and a result from 2^-126 to 2^128. */
PR_INLINE vf vf_exp2_parts(vi whole, vf f) {
    vf high = (0.00015353362f * f + 0.0013398875f) * f + 0.00961843692f;
    vf power = (((high * f + 0.0555033237f) * f + 0.240226477f) * f + 0.693147182f) * f + 1.0f;
    return (vf)((vu)power + ((vu)whole << 23));
}

/* Relative error under 2e-7; exact at whole numbers. Subnormal results, which are slow on many CPUs, are 0. */
PR_INLINE vf vf_exp2(vf x) {
    vf bounded = vf_clamp(x, -126.0f, 128.0f);
    vi whole = vi_round(bounded);
    vf power = vf_exp2_parts(whole, bounded - vf_from(whole));
    return vf_nan_where(~vf_eq(x, x), vf_keep(vf_ge(x, vf_all(-126.0f)), power));
}

/* Relative error under 2e-7. Subnormal results are 0. */
PR_INLINE vf vf_exp(vf x) {
    const float lowest = -87.33654f, highest = 88.72283f; /* the logarithms of FLT_MIN and FLT_MAX, rounded inward */
    vf bounded = vf_clamp(x, lowest, highest);
    vi whole = vi_round(bounded * PR_LOG2_E);
    vf rest = bounded - vf_from(whole) * 0.693359375f + vf_from(whole) * 2.12194440e-4f; /* ln 2 in two parts */
    vf power = vf_keep(vf_ge(x, vf_all(lowest)), vf_exp2_parts(whole, rest * PR_LOG2_E));
    return vf_nan_where(~vf_eq(x, x), vf_select(vf_gt(x, vf_all(highest)), vf_all(INFINITY), power));
}

/* Relative error under 3e-7; exact at powers of two. Subnormal arguments count as 0. */
PR_INLINE vf vf_log2(vf x) {
    const uint32_t root_half = 0x3F3504F3; /* the mantissa is taken from sqrt(1/2) to sqrt(2) */
    vi exponent = (vi)((vu)x - root_half) >> 23;
    vf mantissa = (vf)((vu)x - ((vu)exponent << 23));
    vf s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s; /* ln m = 2 atanh s */
    vf result = (((0.431754053f * s2 + 0.576713622f) * s2 + 0.961798847f) * s2 + 2.88539004f) * s + vf_from(exponent);
    result = vf_select(vf_lt(x, vf_all(FLT_MIN)), vf_all(-INFINITY), result);
    return vf_nan_where(vf_lt(x, vf_all(0.0f)), vf_select(vf_lt(x, vf_all(INFINITY)), result, x));
}

/* For x >= 0. Relative error under 3e-7 * (1 + |log2 of the result|). x^0 and 1^y are 1. */
PR_INLINE vf vf_pow(vf x, vf y) {
    vi is_one = vf_eq(y, vf_all(0.0f)) | vf_eq(x, vf_all(1.0f));
    return vf_exp2(vf_keep(~is_one, y * vf_log2(x)));
}

/* As vf_pow, and also for x < 0 where y is whole. */
PR_INLINE vf vf_signed_pow(vf x, vf y) {
    vi negative = vf_lt(x, vf_all(0.0f)), whole = vf_eq(vf_floor(y), y);
    vi odd = vf_lt(vf_floor(y * 0.5f), y * 0.5f);
    return vf_nan_where(negative & ~whole, vf_flip_sign(vf_pow(vf_abs(x), y), negative & odd));
}

/* sin(x - turns * pi), negated where `flips` is odd. Pi is split so that the first three products are exact below
 * 2^15 half turns (Cody and Waite); past that the phase drifts, and the clamps keep the result within [-1, 1]. */
PR_INLINE vf vf_reduced_sin(vf x, vf turns, vi flips) {
    vf r = x - turns * 0x1.92p+1f - turns * 0x1.fcp-11f + turns * 0x1.58p-20f - turns * 0x1.10b46p-29f;
    r = vf_clamp(r, -2.0f, 2.0f);
    vf r2 = r * r, high = (-2.39095943e-08f * r2 + 2.75266393e-06f) * r2 - 0.000198408947f;
    vf sine = vf_clamp(((high * r2 + 0.00833333097f) * r2 - 0.166666672f) * r2 * r + r, -1.0f, 1.0f);
    return vf_nan_where(~vf_lt(vf_abs(x), vf_all(INFINITY)), vf_flip_sign(sine, (vi)((vu)flips << 31)));
}

/* Absolute error under 2e-7 for |x| < 1e5. */
PR_INLINE vf vf_sin(vf x) {
    vi turns = vi_round(x * (1.0f / PR_PI));
    return vf_reduced_sin(x, vf_from(turns), turns);
}

PR_INLINE vf vf_cos(vf x) {
    vi turns = vi_round(x * (1.0f / PR_PI) - 0.5f);
    return vf_reduced_sin(x, vf_from(turns) + 0.5f, ~turns);
}

/* Relative error under 3e-7. Zeros count as positive, so atan2(0, 0) is 0. */
PR_INLINE vf vf_atan2(vf y, vf x) {
    vf across = vf_abs(x), up = vf_abs(y), zero = vf_all(0.0f), larger = vf_max(across, up);
    vf ratio = vf_select(vf_eq(across, up), vf_all(1.0f), vf_min(across, up) / larger);
    vf t = vf_keep(vf_gt(larger, zero), ratio), t2 = t * t;
    vf high = ((0.00297457865f * t2 - 0.0165811405f) * t2 + 0.0435534753f) * t2 - 0.0758057311f;
    vf angle = ((((high * t2 + 0.10678938f) * t2 - 0.142142087f) * t2 + 0.199941367f) * t2 - 0.333331674f) * t2 * t + t;
    angle = vf_select(vf_gt(up, across), PR_PI / 2 - angle, angle);
    angle = vf_select(vf_lt(x, zero), PR_PI - angle, angle);
    return vf_nan_where(~(vf_eq(x, x) & vf_eq(y, y)), vf_flip_sign(angle, vf_lt(y, zero)));
}

#endif
