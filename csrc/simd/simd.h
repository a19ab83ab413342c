/* Vectors that give the same bits on every instruction set. They have eight lanes; a file whose lanes never affect one
 * another defines PR_WIDE first, and gets sixteen under AVX-512.
 *
 * Arithmetic, shifts and bitwise operators are the compiler's own (`a * b + 1.0f`). Comparisons go through the
 * functions here, because GCC turns a comparison wider than the hardware into scalar code. All that depends on the
 * instruction set is in the files included below, which define the same functions.
 *
 * A mask is a `vi` whose lanes are all ones or all zeros. Loads and stores need no alignment. */
#ifndef PR_SIMD_H
#define PR_SIMD_H

#include <stdint.h>
#include <string.h>

#if defined(PR_WIDE) && defined(__AVX512F__)
#define PR_LANES 16
#define PR_REPEAT(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x
#else
#define PR_LANES 8
#define PR_REPEAT(x) x, x, x, x, x, x, x, x
#endif
#define PR_INLINE static inline __attribute__((always_inline))

/* Makes the compiler read an array's elements from memory, which is faster than taking a stored vector apart. */
#define PR_IN_MEMORY(array) __asm__("" : "+m"(array))

typedef float vf __attribute__((vector_size(4 * PR_LANES)));
typedef int32_t vi __attribute__((vector_size(4 * PR_LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * PR_LANES))); /* for arithmetic that wraps, and logical shifts */
typedef int16_t vs __attribute__((vector_size(4 * PR_LANES)));  /* two to a lane */
typedef uint16_t vus __attribute__((vector_size(4 * PR_LANES)));
typedef float vf4 __attribute__((vector_size(16)));
typedef int32_t vi4 __attribute__((vector_size(16)));

#define PR_LOAD_STORE(type)                                                                                            \
    typedef type type##_unaligned __attribute__((aligned(1), may_alias));                                              \
    PR_INLINE type type##_load(const void *from) { return *(const type##_unaligned *)from; }                           \
    PR_INLINE void type##_store(void *to, type value) { *(type##_unaligned *)to = value; }
PR_LOAD_STORE(vf)
PR_LOAD_STORE(vi)
PR_LOAD_STORE(vf4)
PR_LOAD_STORE(vi4)

#ifdef __AVX2__ /* the baseline has its own */
PR_INLINE vf vf_all(float x) { return (vf){PR_REPEAT(x)}; }
PR_INLINE vi vi_all(int32_t x) { return (vi){PR_REPEAT(x)}; }
#endif
PR_INLINE vf vf_from(vi x) { return __builtin_convertvector(x, vf); }

/* vf_lt vf_le vf_eq vi_gt vi_eq    masks; false where either side is NaN
 * vi_select(mask, a, b)            a where the mask is set, else b
 * vf_min vf_max                    the second argument where either is NaN, so vf_max(x, zero) removes NaN
 * vi_min vi_max vf_sqrt vf_floor
 * vi_round vi_trunc                to nearest even, or toward zero; INT32_MIN for NaN and out of range
 * vi_bits(x)                       the sign bits, lane 0 lowest
 * vi_dot16(a, b)                   each lane is two int16: a.low * b.low + a.high * b.high
 * vi_join_bytes(a, b, c)           a | b << 8 | c << 16, for values up to 255; a negative one counts as 0
 * vs_min vs_max
 * vs_zip(a, b, half)               within each four lanes, the int16 of that half of a, each followed by b's
 * vi_fours_of(a, i)                lane i of each four lanes, in all four
 * vf_from_fours(parts) vf_four(x, i)   between a vector and its runs of four lanes
 * vf_from_eights(a, b)             eight lanes from a, and any further ones from b; vi_from_bytes widens bytes so
 * vf_store_eights(a, b, x)         the reverse
 * vf_repeat_eight(a)               vf_from_eights(a, a)
 * vf_keep_nearer(&depth, &ids, skip, key, id)   the depth test: each lane keeps the larger depth key and its id, or
 *                                  the larger id in a tie. Nothing changes where `skip` is negative. Ids are from -1
 * vf_keep_bits(bits, x)            zero in the other lanes
 * vf_by_eights(a, b)               a in the first eight lanes, and b in any further ones
 * vf_spread4(a, b, out)            out[k] = vf_by_eights(a[k], b[k])
 * vi_look_up(table, size, a, b, k) table[byte k of each lane of vf_from_eights(a, b)]. The table has `size`
 *                                  entries in use, and must be readable up to the next multiple of 64
 * vf_choose(table, index)          one of sixteen floats, by the index's low four bits
 * vf_permute(a, index)             one of the lanes of a, by the index modulo their count
 * vf_interleave4(to, a, b, c, d)   vf_scatter4 with a stride of 4
 * vf_swap_fours, _pairs, _lanes    swap the halves of each eight lanes, of each four, and of each two
 * vf_stream(to, x)                 an aligned store that bypasses the caches; the pool's atomic operations order it
 * vi_compress(to, x, bits)         writes a whole vector that starts with the lanes in `bits`, and returns their count
 * vf_transpose(v)                  the 4x4 transpose of each four lanes of v[0..3] */
#if PR_LANES == 16
#include "simd/avx512.h"
#elif defined(__AVX2__)
#include "simd/avx2.h"
#else
#include "simd/baseline.h"
#endif

#if PR_LANES == 8
PR_INLINE vf vf_from_fours(const vf4 parts[2]) { return vf_join(parts[0], parts[1]); }
PR_INLINE void vf_spread4(const float *a, __attribute__((unused)) const float *b, vf out[4]) {
    out[0] = vf_all(a[0]), out[1] = vf_all(a[1]), out[2] = vf_all(a[2]), out[3] = vf_all(a[3]);
}
PR_INLINE vf vf_swap_fours(vf a) { return vf_join(vf_high(a), vf_low(a)); }
PR_INLINE vf4 vf_four(vf a, int which) { return which ? vf_high(a) : vf_low(a); }
PR_INLINE vf vf_from_eights(const void *a, __attribute__((unused)) const void *b) { return vf_load(a); }
PR_INLINE vf vf_by_eights(float a, __attribute__((unused)) float b) { return vf_all(a); }
#endif

PR_INLINE vi vf_gt(vf a, vf b) { return vf_lt(b, a); }
PR_INLINE vi vf_ge(vf a, vf b) { return vf_le(b, a); }
PR_INLINE vf vf_select(vi mask, vf a, vf b) { return (vf)vi_select(mask, (vi)a, (vi)b); }
PR_INLINE vf vf_keep(vi mask, vf a) { return (vf)(mask & (vi)a); }
PR_INLINE vf vf_abs(vf a) { return (vf)((vi)a & INT32_MAX); }
PR_INLINE vf vf_clamp(vf x, float low, float high) { return vf_min(vf_max(x, vf_all(low)), vf_all(high)); }
PR_INLINE vi vi_clamp(vi x, int32_t low, int32_t high) { return vi_min(vi_max(x, vi_all(low)), vi_all(high)); }

#define PR_ALL_LANES ((1u << PR_LANES) - 1)

PR_INLINE vi vi_lanes(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(numbers);
}

PR_INLINE vi vi_from_bits(unsigned bits) {
    static const int32_t each[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    return vi_eq(vi_all((int32_t)bits) & vi_load(each), vi_load(each));
}

/* out[k] lane i = the k-th of the four 32-bit words at `row`, an expression in `lane`. Beats a hardware gather. */
#define PR_GATHER4(out, row)                                                                                           \
    do {                                                                                                               \
        _Pragma("GCC unroll 4") for (int i_ = 0; i_ < 4; i_++) {                                                       \
            vf4 parts_[PR_LANES / 4];                                                                                  \
            _Pragma("GCC unroll 4") for (int lane = i_; lane < PR_LANES; lane += 4) parts_[lane / 4] = vf4_load(row);  \
            (out)[i_] = vf_from_fours(parts_);                                                                         \
        }                                                                                                              \
        vf_transpose(out);                                                                                             \
    } while (0)

PR_INLINE void vf_gather4_at(const void *base, const int32_t index[PR_LANES], size_t size, vf out[4]) {
    PR_GATHER4(out, (const char *)base + (uint32_t)index[lane] * size);
}

/* The 32-bit word at each index. */
PR_INLINE vf vf_gather_at(const void *base, vi index) {
    int32_t places[PR_LANES];
    vf4 parts[PR_LANES / 4];
    const float *words = base;
    vi_store(places, index);
    PR_IN_MEMORY(places);
#pragma GCC unroll 4
    for (int k = 0; k < PR_LANES; k += 4)
        parts[k / 4] = (vf4){words[places[k]], words[places[k + 1]], words[places[k + 2]], words[places[k + 3]]};
    return vf_from_fours(parts);
}

/* The k-th four lanes of out[i] are the i-th sixteen bytes from rows[k] + offset, for `count` vectors. */
PR_INLINE void vf_load_runs(const char *const rows[PR_LANES / 4], size_t offset, int count, vf *out) {
    int i = 0;
#if PR_LANES == 16
    for (; i + 2 <= count; i += 2, offset += 32) {
        vf a = vf_from_eights(rows[0] + offset, rows[1] + offset),
           b = vf_from_eights(rows[2] + offset, rows[3] + offset);
        out[i] = _mm512_shuffle_f32x4(a, b, 0x88), out[i + 1] = _mm512_shuffle_f32x4(a, b, 0xDD);
    }
#endif
#pragma GCC unroll 4
    for (; i < count; i++, offset += 16) {
        vf4 parts[PR_LANES / 4];
#pragma GCC unroll 4
        for (int k = 0; k < PR_LANES / 4; k++)
            parts[k] = vf4_load(rows[k] + offset);
        out[i] = vf_from_fours(parts);
    }
}

/* As vf_gather4_at, for eight words. */
PR_INLINE void vf_gather8_at(const void *base, const int32_t index[PR_LANES], size_t size, vf out[8]) {
#if PR_LANES == 16
#define ROW(lane) ((const char *)base + (uint32_t)index[lane] * size)
    for (int i = 0; i < 4; i++) {
        vf a = vf_from_eights(ROW(i), ROW(i + 4)), b = vf_from_eights(ROW(i + 8), ROW(i + 12));
        out[i] = _mm512_shuffle_f32x4(a, b, 0x88), out[4 + i] = _mm512_shuffle_f32x4(a, b, 0xDD);
    }
#undef ROW
    vf_transpose(out), vf_transpose(out + 4);
#else
    vf_gather4_at(base, index, size, out), vf_gather4_at((const char *)base + 16, index, size, out + 4);
#endif
}

/* The reverse: lane i of a, b, c and d goes to the four floats at to + i * stride. */
PR_INLINE void vf_scatter4(float *to, size_t stride, vf a, vf b, vf c, vf d) {
    vf rows[4] = {a, b, c, d};
    vf_transpose(rows);
#pragma GCC unroll 16
    for (int lane = 0; lane < PR_LANES; lane++)
        vf4_store(to + (size_t)lane * stride, vf_four(rows[lane % 4], lane / 4));
}

#if PR_LANES == 8
PR_INLINE void vf_interleave4(float *to, vf a, vf b, vf c, vf d) { vf_scatter4(to, 4, a, b, c, d); }
PR_INLINE vf vf_repeat_eight(const void *a) { return vf_load(a); }

/* The next triangle often tests the same block, and must wait for this result. So few operations lie between the old
 * `depth` and `ids` and the new. */
PR_INLINE void vf_keep_nearer(vf *depth, vi *ids, vi skip, vf key, vi id) {
    key = (vf)((vi)key | skip >> 31); /* NaN */
    *ids = vi_max(*ids | vf_gt(key, *depth), id | ~vf_ge(key, *depth));
    *depth = vf_max(key, *depth);
}

PR_INLINE vf vf_keep_bits(unsigned bits, vf a) { return vf_keep(vi_from_bits(bits), a); }
PR_INLINE void vf_store_eights(void *a, __attribute__((unused)) void *b, vf x) { vf_store(a, x); }
#endif

#endif
