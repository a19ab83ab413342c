/* The primitives of simd.h as two four-lane halves, for SSE2 and NEON. */
#ifdef __SSE2__
#include <emmintrin.h>
PR_INLINE vf4 half_min(vf4 a, vf4 b) { return _mm_min_ps(a, b); }
PR_INLINE vf4 half_max(vf4 a, vf4 b) { return _mm_max_ps(a, b); }
PR_INLINE vf4 half_sqrt(vf4 a) { return _mm_sqrt_ps(a); }
PR_INLINE vi4 half_round(vf4 a) { return (vi4)_mm_cvtps_epi32(a); }
PR_INLINE vi4 half_trunc(vf4 a) { return (vi4)_mm_cvttps_epi32(a); }
PR_INLINE unsigned half_bits(vf4 a) { return (unsigned)_mm_movemask_ps(a); }
PR_INLINE vi4 half_dot16(vf4 a, vf4 b) { return (vi4)_mm_madd_epi16((__m128i)a, (__m128i)b); }
PR_INLINE vi4 half_min16(vf4 a, vf4 b) { return (vi4)_mm_min_epi16((__m128i)a, (__m128i)b); }
PR_INLINE vi4 half_max16(vf4 a, vf4 b) { return (vi4)_mm_max_epi16((__m128i)a, (__m128i)b); }
PR_INLINE vi4 half_zip_low(vf4 a, vf4 b) { return (vi4)_mm_unpacklo_epi16((__m128i)a, (__m128i)b); }
PR_INLINE vi4 half_zip_high(vf4 a, vf4 b) { return (vi4)_mm_unpackhi_epi16((__m128i)a, (__m128i)b); }
PR_INLINE void half_stream(void *to, vf4 a) { _mm_stream_ps(to, a); }
PR_INLINE void half_transpose(vf4 v[4]) { _MM_TRANSPOSE4_PS(v[0], v[1], v[2], v[3]); }
#else
#include <arm_neon.h>
/* NEON's own minimum, maximum and conversions treat NaN differently from x86's, which simd.h promises. */
PR_INLINE vf4 half_min(vf4 a, vf4 b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
PR_INLINE vf4 half_max(vf4 a, vf4 b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
PR_INLINE vf4 half_sqrt(vf4 a) { return vsqrtq_f32(a); }
PR_INLINE vi4 half_in_range(vf4 a, vi4 converted) {
    return vbslq_s32(vcaltq_f32(a, vdupq_n_f32(0x1p31f)), converted, vdupq_n_s32(INT32_MIN));
}
PR_INLINE vi4 half_round(vf4 a) { return half_in_range(a, vcvtnq_s32_f32(a)); }
PR_INLINE vi4 half_trunc(vf4 a) { return half_in_range(a, vcvtq_s32_f32(a)); }
PR_INLINE unsigned half_bits(vf4 a) { return (unsigned)vaddvq_s32(((vi4)a >> 31) & (vi4){1, 2, 4, 8}); }
PR_INLINE vi4 half_dot16(vf4 a, vf4 b) {
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}
PR_INLINE vi4 half_min16(vf4 a, vf4 b) { return (vi4)vminq_s16((int16x8_t)a, (int16x8_t)b); }
PR_INLINE vi4 half_max16(vf4 a, vf4 b) { return (vi4)vmaxq_s16((int16x8_t)a, (int16x8_t)b); }
PR_INLINE vi4 half_zip_low(vf4 a, vf4 b) { return (vi4)vzip1q_s16((int16x8_t)a, (int16x8_t)b); }
PR_INLINE vi4 half_zip_high(vf4 a, vf4 b) { return (vi4)vzip2q_s16((int16x8_t)a, (int16x8_t)b); }
PR_INLINE void half_stream(void *to, vf4 a) { vf4_store(to, a); }
PR_INLINE void half_transpose(vf4 v[4]) {
    vf4 a = vzip1q_f32(v[0], v[2]), b = vzip2q_f32(v[0], v[2]), c = vzip1q_f32(v[1], v[3]), d = vzip2q_f32(v[1], v[3]);
    v[0] = vzip1q_f32(a, c), v[1] = vzip2q_f32(a, c), v[2] = vzip1q_f32(b, d), v[3] = vzip2q_f32(b, d);
}
#endif

typedef union {
    vf whole;
    vf4 half[2];
} PrHalves;

PR_INLINE vf vf_join(vf4 low, vf4 high) { return (PrHalves){.half = {low, high}}.whole; }
PR_INLINE vf4 vf_low(vf a) { return (PrHalves){a}.half[0]; }
PR_INLINE vf4 vf_high(vf a) { return (PrHalves){a}.half[1]; }

/* GCC builds a vector that is wider than the hardware one lane at a time, in memory. */
PR_INLINE vf vf_all(float x) { return vf_join((vf4){x, x, x, x}, (vf4){x, x, x, x}); }
PR_INLINE vi vi_all(int32_t x) { return (vi)vf_join((vf4)(vi4){x, x, x, x}, (vf4)(vi4){x, x, x, x}); }

#define PR_EACH_HALF(f, a) vf_join((vf4)f(vf_low(a)), (vf4)f(vf_high(a)))
#define PR_EACH_PAIR(f, a, b) vf_join((vf4)f(vf_low(a), vf_low(b)), (vf4)f(vf_high(a), vf_high(b)))
#define PR_COMPARE(type, a, op, b)                                                                                     \
    (vi) vf_join((vf4)((type)vf_low((vf)a) op(type) vf_low((vf)b)), (vf4)((type)vf_high((vf)a) op(type) vf_high((vf)b)))

PR_INLINE vi vf_lt(vf a, vf b) { return PR_COMPARE(vf4, a, <, b); }
PR_INLINE vi vf_le(vf a, vf b) { return PR_COMPARE(vf4, a, <=, b); }
PR_INLINE vi vf_eq(vf a, vf b) { return PR_COMPARE(vf4, a, ==, b); }
PR_INLINE vi vi_gt(vi a, vi b) { return PR_COMPARE(vi4, a, >, b); }
PR_INLINE vi vi_eq(vi a, vi b) { return PR_COMPARE(vi4, a, ==, b); }
PR_INLINE vi vi_select(vi mask, vi a, vi b) { return (mask & a) | (~mask & b); }
PR_INLINE vf vf_min(vf a, vf b) { return PR_EACH_PAIR(half_min, a, b); }
PR_INLINE vf vf_max(vf a, vf b) { return PR_EACH_PAIR(half_max, a, b); }
PR_INLINE vi vi_min(vi a, vi b) { return vi_select(vi_gt(a, b), b, a); }
PR_INLINE vi vi_max(vi a, vi b) { return vi_select(vi_gt(a, b), a, b); }
PR_INLINE vi vi_join_bytes(vi a, vi b, vi c) {
    return (a & ~(a >> 31)) | (b & ~(b >> 31)) << 8 | (c & ~(c >> 31)) << 16;
}
PR_INLINE vf vf_sqrt(vf a) { return PR_EACH_HALF(half_sqrt, a); }
PR_INLINE vi vi_round(vf a) { return (vi)PR_EACH_HALF(half_round, a); }
PR_INLINE vi vi_trunc(vf a) { return (vi)PR_EACH_HALF(half_trunc, a); }
PR_INLINE unsigned vi_bits(vi a) { return half_bits(vf_low((vf)a)) | half_bits(vf_high((vf)a)) << 4; }
PR_INLINE vi vi_dot16(vi a, vi b) { return (vi)PR_EACH_PAIR(half_dot16, (vf)a, (vf)b); }

/* Floats from 2^23 up are whole already. Copying the sign keeps floor(-0) = -0. */
PR_INLINE vf vf_floor(vf a) {
    vf whole = vf_from(vi_trunc(a));
    whole += vf_from(vf_lt(a, whole));
    vi small = vf_lt((vf)((vi)a & INT32_MAX), vf_all(0x1p23f));
    return (vf)vi_select(small, (vi)whole | ((vi)a & INT32_MIN), (vi)a);
}

PR_INLINE void vf_transpose(vf v[4]) {
    vf4 low[4] = {vf_low(v[0]), vf_low(v[1]), vf_low(v[2]), vf_low(v[3])};
    vf4 high[4] = {vf_high(v[0]), vf_high(v[1]), vf_high(v[2]), vf_high(v[3])};
    half_transpose(low);
    half_transpose(high);
    for (int i = 0; i < 4; i++)
        v[i] = vf_join(low[i], high[i]);
}

PR_INLINE vs vs_min(vs a, vs b) { return (vs)PR_EACH_PAIR(half_min16, (vf)a, (vf)b); }
PR_INLINE vs vs_max(vs a, vs b) { return (vs)PR_EACH_PAIR(half_max16, (vf)a, (vf)b); }

PR_INLINE vi vi_from_bytes(const uint8_t *a, __attribute__((unused)) const uint8_t *b) {
    return (vi)vf_join((vf4)(vi4){a[0], a[1], a[2], a[3]}, (vf4)(vi4){a[4], a[5], a[6], a[7]});
}

PR_INLINE vi vs_zip(vf a, vf b, int half) {
    return (vi)(half ? PR_EACH_PAIR(half_zip_high, a, b) : PR_EACH_PAIR(half_zip_low, a, b));
}

PR_INLINE vi vi_fours_of(vi a, int i) {
    vi4 low = (vi4)vf_low((vf)a), high = (vi4)vf_high((vf)a);
    return (vi)vf_join((vf4)(vi4){low[i], low[i], low[i], low[i]}, (vf4)(vi4){high[i], high[i], high[i], high[i]});
}

PR_INLINE vi vi_look_up(const int32_t *table, __attribute__((unused)) int size, const uint8_t *a,
                        __attribute__((unused)) const uint8_t *b, int k) {
    a += k;
    return (vi)vf_join((vf4)(vi4){table[a[0]], table[a[4]], table[a[8]], table[a[12]]},
                       (vf4)(vi4){table[a[16]], table[a[20]], table[a[24]], table[a[28]]});
}

PR_INLINE int vi_compress(int32_t *to, vi x, unsigned bits) {
    int32_t values[8];
    int count = 0;
    vi_store(values, x), vi_store(to, x);
    for (int lane = 0; lane < 8; lane++)
        to[count] = values[lane], count += bits >> lane & 1;
    return count;
}

PR_INLINE vf vf_choose(const float table[16], vi index) {
    int32_t at[8];
    vi_store(at, index & 15);
    PR_IN_MEMORY(at);
    return vf_join((vf4){table[at[0]], table[at[1]], table[at[2]], table[at[3]]},
                   (vf4){table[at[4]], table[at[5]], table[at[6]], table[at[7]]});
}

PR_INLINE vf vf_permute(vf a, vi index) {
    float table[16];
    vf_store(table, a);
    return vf_choose(table, index & 7);
}

PR_INLINE vf4 half_swap_pairs(vf4 a) { return (vf4){a[2], a[3], a[0], a[1]}; }
PR_INLINE vf4 half_swap_lanes(vf4 a) { return (vf4){a[1], a[0], a[3], a[2]}; }
PR_INLINE vf vf_swap_pairs(vf a) { return PR_EACH_HALF(half_swap_pairs, a); }
PR_INLINE vf vf_swap_lanes(vf a) { return PR_EACH_HALF(half_swap_lanes, a); }
PR_INLINE void vf_stream(void *to, vf a) { half_stream(to, vf_low(a)), half_stream((float *)to + 4, vf_high(a)); }
