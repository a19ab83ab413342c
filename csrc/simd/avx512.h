/* The primitives of simd.h for AVX-512, with sixteen lanes. */
#include <immintrin.h>

PR_INLINE vi vf_lt(vf a, vf b) { return a < b; }
PR_INLINE vi vf_le(vf a, vf b) { return a <= b; }
PR_INLINE vi vf_eq(vf a, vf b) { return a == b; }
PR_INLINE vi vi_gt(vi a, vi b) { return a > b; }
PR_INLINE vi vi_eq(vi a, vi b) { return a == b; }
PR_INLINE vi vi_select(vi mask, vi a, vi b) { return (mask & a) | (~mask & b); }
PR_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
PR_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
PR_INLINE vi vi_min(vi a, vi b) { return (vi)_mm512_min_epi32((__m512i)a, (__m512i)b); }
PR_INLINE vi vi_max(vi a, vi b) { return (vi)_mm512_max_epi32((__m512i)a, (__m512i)b); }
PR_INLINE vf vf_sqrt(vf a) { return _mm512_sqrt_ps(a); }
PR_INLINE vf vf_floor(vf a) { return _mm512_floor_ps(a); }
PR_INLINE vi vi_round(vf a) { return (vi)_mm512_cvtps_epi32(a); }
PR_INLINE vi vi_trunc(vf a) { return (vi)_mm512_cvttps_epi32(a); }
PR_INLINE unsigned vi_bits(vi a) { return _mm512_movepi32_mask((__m512i)a); }
PR_INLINE vi vi_dot16(vi a, vi b) { return (vi)_mm512_madd_epi16((__m512i)a, (__m512i)b); }

PR_INLINE vi vi_join_bytes(vi a, vi b, vi c) {
    __m512i first = _mm512_packus_epi32((__m512i)a, (__m512i)b),
            second = _mm512_packus_epi32((__m512i)c, (__m512i)vi_all(0));
    return (vi)_mm512_shuffle_epi8(_mm512_packus_epi16(first, second),
                                   _mm512_set4_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400));
}

PR_INLINE vf vf_from_fours(const vf4 parts[4]) {
    vf low = _mm512_insertf32x4(_mm512_castps128_ps512(parts[0]), parts[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(low, parts[2], 2), parts[3], 3);
}

PR_INLINE void vf_transpose(vf v[4]) {
    vf a = _mm512_unpacklo_ps(v[0], v[1]), b = _mm512_unpackhi_ps(v[0], v[1]);
    vf c = _mm512_unpacklo_ps(v[2], v[3]), d = _mm512_unpackhi_ps(v[2], v[3]);
    v[0] = _mm512_shuffle_ps(a, c, 0x44), v[1] = _mm512_shuffle_ps(a, c, 0xEE);
    v[2] = _mm512_shuffle_ps(b, d, 0x44), v[3] = _mm512_shuffle_ps(b, d, 0xEE);
}

PR_INLINE vs vs_min(vs a, vs b) { return (vs)_mm512_min_epi16((__m512i)a, (__m512i)b); }
PR_INLINE vs vs_max(vs a, vs b) { return (vs)_mm512_max_epi16((__m512i)a, (__m512i)b); }

PR_INLINE vi vs_zip(vf a, vf b, int half) {
    return (vi)(half ? _mm512_unpackhi_epi16((__m512i)a, (__m512i)b) : _mm512_unpacklo_epi16((__m512i)a, (__m512i)b));
}

PR_INLINE vi vi_fours_of(vi a, int i) { return (vi)_mm512_permutevar_ps((vf)a, (__m512i)vi_all(i)); }

PR_INLINE vf4 vf_four(vf a, int which) {
    return which == 0   ? _mm512_castps512_ps128(a)
           : which == 1 ? _mm512_extractf32x4_ps(a, 1)
           : which == 2 ? _mm512_extractf32x4_ps(a, 2)
                        : _mm512_extractf32x4_ps(a, 3);
}

PR_INLINE vf vf_from_eights(const void *a, const void *b) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(a)), _mm256_loadu_ps(b), 1);
}

PR_INLINE vf vf_repeat_eight(const void *a) { return _mm512_broadcast_f32x8(_mm256_loadu_ps(a)); }

PR_INLINE void vf_keep_nearer(vf *depth, vi *ids, vi skip, vf key, vi id) {
    __mmask16 inside = _mm512_cmpge_epi32_mask((__m512i)skip, _mm512_setzero_si512());
    __mmask16 level = _mm512_mask_cmp_ps_mask(inside, key, *depth, _CMP_EQ_OQ);
    __mmask16 nearer = _mm512_mask_cmp_ps_mask(inside, key, *depth, _CMP_GT_OQ);
    __m512i kept = _mm512_mask_max_epi32((__m512i)*ids, level, (__m512i)*ids, (__m512i)id);
    *ids = (vi)_mm512_mask_mov_epi32(kept, nearer, (__m512i)id);
    *depth = _mm512_mask_max_ps(*depth, inside, key, *depth);
}

PR_INLINE vf vf_by_eights(float a, float b) { return _mm512_mask_broadcastss_ps(vf_all(a), 0xFF00, _mm_set_ss(b)); }

PR_INLINE vi vi_from_bytes(const uint8_t *a, const uint8_t *b) {
    return (vi)_mm512_cvtepu8_epi32(
        _mm_unpacklo_epi64(_mm_loadl_epi64((const void *)a), _mm_loadl_epi64((const void *)b)));
}

PR_INLINE vi look_up_64(const int32_t *table, vi index) {
    __m512i low = _mm512_permutex2var_epi32(_mm512_loadu_si512(table), (__m512i)index, _mm512_loadu_si512(table + 16));
    __m512i high =
        _mm512_permutex2var_epi32(_mm512_loadu_si512(table + 32), (__m512i)index, _mm512_loadu_si512(table + 48));
    return (vi)_mm512_mask_blend_epi32(_mm512_test_epi32_mask((__m512i)index, (__m512i)vi_all(32)), low, high);
}

PR_INLINE vi vi_look_up(const int32_t *table, int size, const uint8_t *a, const uint8_t *b, int k) {
    vi index = (vi)vf_from_eights(a, b) >> 8 * k, low = look_up_64(table, index);
    if (size <= 64)
        return low;
    __mmask16 is_high = _mm512_test_epi32_mask((__m512i)index, (__m512i)vi_all(64));
    return (vi)_mm512_mask_blend_epi32(is_high, (__m512i)low, (__m512i)look_up_64(table + 64, index));
}

PR_INLINE int vi_compress(int32_t *to, vi x, unsigned bits) {
    vi_store(to, (vi)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)x));
    return __builtin_popcount(bits);
}

PR_INLINE vf vf_choose(const float table[16], vi index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_loadu_ps(table));
}

PR_INLINE void vf_interleave4(float *to, vf a, vf b, vf c, vf d) {
    const vi halves = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const vi pairs = {0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23};
    for (int half = 0; half < 2; half++) {
        vf ab = _mm512_permutex2var_ps(a, (__m512i)(halves + 8 * half), b);
        vf cd = _mm512_permutex2var_ps(c, (__m512i)(halves + 8 * half), d);
        vf_store(to + 32 * half, _mm512_permutex2var_ps(ab, (__m512i)pairs, cd));
        vf_store(to + 32 * half + 16, _mm512_permutex2var_ps(ab, (__m512i)(pairs + 8), cd));
    }
}

PR_INLINE void vf_stream(void *to, vf a) { _mm512_stream_ps(to, a); }
PR_INLINE vf vf_keep_bits(unsigned bits, vf a) { return _mm512_maskz_mov_ps((__mmask16)bits, a); }

PR_INLINE void vf_store_eights(void *a, void *b, vf x) {
    _mm256_storeu_ps(a, _mm512_castps512_ps256(x)), _mm256_storeu_ps(b, _mm512_extractf32x8_ps(x, 1));
}

PR_INLINE vf vf_permute(vf a, vi index) { return _mm512_permutexvar_ps((__m512i)index, a); }
PR_INLINE vf vf_swap_fours(vf a) { return _mm512_shuffle_f32x4(a, a, 0xB1); }
PR_INLINE vf vf_swap_pairs(vf a) { return _mm512_permute_ps(a, 0x4E); }
PR_INLINE vf vf_swap_lanes(vf a) { return _mm512_permute_ps(a, 0xB1); }

PR_INLINE void vf_spread4(const float *a, const float *b, vf out[4]) {
    vf fours = _mm512_mask_broadcast_f32x4(_mm512_broadcast_f32x4(vf4_load(a)), 0xFF00, vf4_load(b));
    out[0] = _mm512_permute_ps(fours, 0), out[1] = _mm512_permute_ps(fours, 0x55);
    out[2] = _mm512_permute_ps(fours, 0xAA), out[3] = _mm512_permute_ps(fours, 0xFF);
}
