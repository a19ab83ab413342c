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

/* An angle as a whole number of half turns and the rest, which a sine and its cosine share. */
typedef struct {
    vf rest; /* within PR_REST_LIMIT of 0, or NaN */
    vi flip; /* the sign bit, if the half turns are odd */
} Angle;

#define PR_REST_LIMIT 1.585f /* pi / 2, and what rounding the half turns can add to it for |x| < 1e5 */
#define PR_NEAR_TURNS 4096   /* below this many half turns, two parts of pi are enough */
#define PR_ROUNDER 0x1.8p23f /* adding it rounds to a whole number, which is left in the low bits */

/* A polynomial is one long chain of dependent steps. With sixteen lanes, the processor stays busy only if the steps of
 * several vectors take turns, and PR_KEEP_ORDER stops the compiler from sorting them back into chains. */
#if PR_LANES == 16
#define PR_ABREAST 4
#define PR_KEEP_ORDER(x) __asm__ volatile("" : "+v"(x))
#else
#define PR_ABREAST 1
#define PR_KEEP_ORDER(x) (void)(x)
#endif

/* For `count` vectors abreast: the polynomial with these coefficients, highest first, and no constant term. */
PR_INLINE void vf_polynomials(const float *coefficients, int degree, const vf *x, int count, vf *out) {
#pragma GCC unroll 8
    for (int i = 0; i < degree; i++)
#pragma GCC unroll 4
        for (int k = 0; k < count; k++) {
            out[k] = (i ? out[k] + coefficients[i] : vf_all(coefficients[0])) * x[k];
            PR_KEEP_ORDER(out[k]);
        }
}

/* x - turns * pi, short of the last 1.3e-6 of pi. It is exact below 2^15 half turns (Cody and Waite). */
PR_INLINE vf vf_less_half_turns(vf x, vf turns) { return x - turns * 0x1.92p+1f - turns * 0x1.fcp-11f; }

/* Past that the phase drifts, and this keeps the polynomials within [-1, 1]. */
PR_INLINE vf vf_bounded_rest(vf x, vf rest) {
    return vf_nan_where(~vf_lt(vf_abs(x), vf_all(INFINITY)), vf_clamp(rest, -PR_REST_LIMIT, PR_REST_LIMIT));
}

/* Right only in the lanes where `*turns`, which counts from -PR_NEAR_TURNS, passes vi_is_near. So does the bitwise or
 * of several counts, if they all do. */
PR_INLINE Angle vf_reduce_near(vf x, vi *turns) {
    vf rounded = x * (1.0f / PR_PI) + (PR_ROUNDER + PR_NEAR_TURNS), whole = rounded - (PR_ROUNDER + PR_NEAR_TURNS);
    *turns = (vi)rounded ^ (vi)vf_all(PR_ROUNDER);
    return (Angle){x - whole * 0x1.922p+1f + whole * 8.90891e-6f, (vi)((vu)rounded << 31)};
}

PR_INLINE vi vi_is_near(vi turns) { return vi_eq(turns & -2 * PR_NEAR_TURNS, vi_all(0)); }

/* Each lane's own size decides how it is reduced, whatever its neighbours need. */
PR_INLINE Angle vf_reduce(vf x) {
    vi turns;
    Angle angle = vf_reduce_near(x, &turns);
    if (__builtin_expect(vi_bits(vi_is_near(turns)) != PR_ALL_LANES, 0)) {
        vf whole = (vf)(turns ^ (vi)vf_all(PR_ROUNDER)) - (PR_ROUNDER + PR_NEAR_TURNS);
        vf rest = vf_bounded_rest(x, vf_less_half_turns(x, whole) + whole * 1.27951568e-06f);
        angle.rest = vf_select(vi_is_near(turns), angle.rest, rest);
    }
    return angle;
}

/* For up to PR_ABREAST vectors. Absolute error under 2e-7 for |x| < 1e5, and never a result beyond 1. */
PR_INLINE void vf_sines_and_cosines(const Angle *angles, int count, vf *sines, vf *cosines) {
    static const float sine[] = {2.59786657e-06f, -0.000198056921f, 0.00833300594f, -0.166666567f};
    static const float cosine[] = {-2.61985861e-07f, 2.47697899e-05f, -0.00138885819f, 0.0416666567f, -0.5f};
    vf squares[PR_ABREAST], sums[PR_ABREAST];
    for (int k = 0; k < count; k++)
        squares[k] = angles[k].rest * angles[k].rest;
    if (sines)
        vf_polynomials(sine, 4, squares, count, sums);
    for (int k = 0; k < count && sines; k++) {
        vf rest = (vf)((vi)angles[k].rest ^ angles[k].flip);
        sines[k] = sums[k] * rest + rest;
    }
    if (cosines)
        vf_polynomials(cosine, 5, squares, count, sums);
    for (int k = 0; k < count && cosines; k++)
        cosines[k] = (vf)((vi)(sums[k] + 1.0f) ^ angles[k].flip);
}

PR_INLINE vf vf_sin(Angle angle) {
    vf sine;
    vf_sines_and_cosines(&angle, 1, &sine, NULL);
    return sine;
}

PR_INLINE vf vf_cos(Angle angle) {
    vf cosine;
    vf_sines_and_cosines(&angle, 1, NULL, &cosine);
    return cosine;
}

/* sin(x - turns * pi), negated where `flips` is odd. With pi in four parts, its relative error is small near 0 too. */
PR_INLINE vf vf_shifted_sin(vf x, vf turns, vi flips) {
    vf rest = vf_less_half_turns(x, turns) + turns * 0x1.58p-20f - turns * 0x1.10b46p-29f;
    return vf_sin((Angle){vf_bounded_rest(x, rest), (vi)((vu)flips << 31)});
}

/* Near a pole, vf_cos is not exact enough to divide by. So the cosine is the sine of the distance from the pole. */
PR_INLINE vf vf_tan(vf x) {
    vi nearest = vi_round(x * (1.0f / PR_PI)), below = vi_round(x * (1.0f / PR_PI) - 0.5f);
    return vf_shifted_sin(x, vf_from(nearest), nearest) / vf_shifted_sin(x, vf_from(below) + 0.5f, ~below);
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
