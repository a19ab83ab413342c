/* The primitives of simd.h with eight lanes, for AVX2 and for the AVX-512 build of files that are not PR_WIDE. */
#include <immintrin.h>

PR_INLINE vi vf_lt(vf a, vf b) { return (vi)_mm256_cmp_ps(a, b, _CMP_LT_OQ); }
PR_INLINE vi vf_le(vf a, vf b) { return (vi)_mm256_cmp_ps(a, b, _CMP_LE_OQ); }
PR_INLINE vi vf_eq(vf a, vf b) { return (vi)_mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
PR_INLINE vi vi_gt(vi a, vi b) { return a > b; }
PR_INLINE vi vi_eq(vi a, vi b) { return a == b; }

/* Spelt in assembly because GCC 12 puts a redundant comparison before the intrinsic. */
PR_INLINE vi vi_select(vi mask, vi a, vi b) {
    vi result;
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(result) : "x"(b), "x"(a), "x"(mask));
    return result;
}

PR_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
PR_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
PR_INLINE vi vi_min(vi a, vi b) { return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b); }
PR_INLINE vi vi_max(vi a, vi b) { return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b); }
PR_INLINE vf vf_sqrt(vf a) { return _mm256_sqrt_ps(a); }
PR_INLINE vf vf_floor(vf a) { return _mm256_floor_ps(a); }
PR_INLINE vi vi_round(vf a) { return (vi)_mm256_cvtps_epi32(a); }
PR_INLINE vi vi_trunc(vf a) { return (vi)_mm256_cvttps_epi32(a); }
PR_INLINE unsigned vi_bits(vi a) { return (unsigned)_mm256_movemask_ps((vf)a); }
PR_INLINE vi vi_dot16(vi a, vi b) { return (vi)_mm256_madd_epi16((__m256i)a, (__m256i)b); }
PR_INLINE vf vf_join(vf4 low, vf4 high) { return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1); }
PR_INLINE vf4 vf_low(vf a) { return _mm256_castps256_ps128(a); }
PR_INLINE vf4 vf_high(vf a) { return _mm256_extractf128_ps(a, 1); }

PR_INLINE vi vi_join_bytes(vi a, vi b, vi c) {
    const __m128i transposed = _mm_set_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400);
    __m256i first = _mm256_packus_epi32((__m256i)a, (__m256i)b),
            second = _mm256_packus_epi32((__m256i)c, (__m256i)vi_all(0));
    return (vi)_mm256_shuffle_epi8(_mm256_packus_epi16(first, second), _mm256_broadcastsi128_si256(transposed));
}

PR_INLINE void vf_transpose(vf v[4]) {
    vf a = _mm256_unpacklo_ps(v[0], v[1]), b = _mm256_unpackhi_ps(v[0], v[1]);
    vf c = _mm256_unpacklo_ps(v[2], v[3]), d = _mm256_unpackhi_ps(v[2], v[3]);
    v[0] = _mm256_shuffle_ps(a, c, 0x44), v[1] = _mm256_shuffle_ps(a, c, 0xEE);
    v[2] = _mm256_shuffle_ps(b, d, 0x44), v[3] = _mm256_shuffle_ps(b, d, 0xEE);
}

PR_INLINE vs vs_min(vs a, vs b) { return (vs)_mm256_min_epi16((__m256i)a, (__m256i)b); }
PR_INLINE vs vs_max(vs a, vs b) { return (vs)_mm256_max_epi16((__m256i)a, (__m256i)b); }

PR_INLINE vi vs_zip(vf a, vf b, int half) {
    return (vi)(half ? _mm256_unpackhi_epi16((__m256i)a, (__m256i)b) : _mm256_unpacklo_epi16((__m256i)a, (__m256i)b));
}

PR_INLINE vi vi_fours_of(vi a, int i) { return (vi)_mm256_permutevar_ps((vf)a, (__m256i)vi_all(i)); }

PR_INLINE vi vi_from_bytes(const uint8_t *a, __attribute__((unused)) const uint8_t *b) {
    return (vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)a));
}

/* A broadcast from memory needs no shuffle, and a blend runs on any port. */
PR_INLINE vi vi_look_up(const int32_t *table, __attribute__((unused)) int size, const uint8_t *a,
                        __attribute__((unused)) const uint8_t *b, int k) {
#define ENTRY(i) _mm256_set1_epi32(table[a[4 * (i) + k]])
#define PAIR(i) _mm256_blend_epi32(ENTRY(i), ENTRY(i + 1), 0xAA)
    return (vi)_mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0xCC),
                                  _mm256_blend_epi32(PAIR(4), PAIR(6), 0xCC), 0xF0);
#undef PAIR
#undef ENTRY
}

/* For each eight bits, the places of those that are set, a byte each. Each macro adds one bit, below those of `rest`.
 */
#define PLACES_1(rest) (rest), (rest) << 8
#define PLACES_2(rest) PLACES_1(rest), PLACES_1((rest) << 8 | 1)
#define PLACES_3(rest) PLACES_2(rest), PLACES_2((rest) << 8 | 2)
#define PLACES_4(rest) PLACES_3(rest), PLACES_3((rest) << 8 | 3)
#define PLACES_5(rest) PLACES_4(rest), PLACES_4((rest) << 8 | 4)
#define PLACES_6(rest) PLACES_5(rest), PLACES_5((rest) << 8 | 5)
#define PLACES_7(rest) PLACES_6(rest), PLACES_6((rest) << 8 | 6)

PR_INLINE int vi_compress(int32_t *to, vi x, unsigned bits) {
    static const uint64_t places[256] = {PLACES_7((uint64_t)0), PLACES_7((uint64_t)7)};
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(places + bits)));
    vi_store(to, (vi)_mm256_permutevar8x32_epi32((__m256i)x, order));
    return __builtin_popcount(bits);
}

PR_INLINE vf vf_choose(const float table[16], vi index) {
    vf low = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (__m256i)index);
    vf high = _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8), (__m256i)index);
    return (vf)vi_select((vi)((vu)index << 28), (vi)high, (vi)low);
}

PR_INLINE vf vf_permute(vf a, vi index) { return _mm256_permutevar8x32_ps(a, (__m256i)index); }
PR_INLINE vf vf_swap_pairs(vf a) { return _mm256_permute_ps(a, 0x4E); }
PR_INLINE vf vf_swap_lanes(vf a) { return _mm256_permute_ps(a, 0xB1); }
PR_INLINE void vf_stream(void *to, vf a) { _mm256_stream_ps(to, a); }
