/* Rasterization of long, thin, opaque triangles, such as the sides of a pipe. Takes those that set-up listed, one a
 * lane, walks them all along their length, and hands the few samples of each step to sample_list.h.
 *
 * At each step an edge bounds the pixels across by a quotient, floor(edge function / its change for a pixel across).
 * Quotient and remainder are stepped as in Bresenham's line, so coverage is exact. Coverage and depth keys are the very
 * same as those of large_triangles.c, so it does not matter which of the two draws a triangle. */
#define PR_WIDE
#include "raster/sample_list.h"

typedef double vd __attribute__((vector_size(8 * PR_LANES)));
#define DOUBLES(x) __builtin_convertvector(x, vd)
#define FLOATS(x) __builtin_convertvector(x, vf)

/* At each step, a triangle has at most this many pixels across: its width, and one for rounding at either end. */
#define MOST_ACROSS (PR_THIN_WIDTH + 2)

typedef struct {
    vi x[3], y[3]; /* the snapped corners, in tile coordinates */
    vi a[3], b[3]; /* as in Large (large_setup.h) */
    vi is_drawn;
    vd key, key_dx, key_dy;
} Thin;

typedef struct {
    vi quotient, remainder; /* the remainder is kept less the divisor, so that its sign tells when to carry */
    vi quotient_step, remainder_step, divisor;
    vi is_upper; /* whether the pixels inside are those up to the quotient, or those from its negative on */
} Bound;

/* The arithmetic of set_up_large, on a vector of triangles. */
PR_INLINE void set_up_thin(const PrTile *tile, const PrThinTriangles *in, int first, int kept_winding, Thin *t) {
    vf x[3], y[3], keys[3];
    for (int i = 0; i < 3; i++) {
        x[i] = vf_load(in->x[i] + first), y[i] = vf_load(in->y[i] + first), keys[i] = vf_load(in->depth_key[i] + first);
        t->x[i] = vi_round(x[i]) - tile->centre[0], t->y[i] = vi_round(y[i]) - tile->centre[1];
    }
    vd area = DOUBLES(t->x[1] - t->x[0]) * DOUBLES(t->y[2] - t->y[0]) -
              DOUBLES(t->y[1] - t->y[0]) * DOUBLES(t->x[2] - t->x[0]);
    vi negative = vf_lt(FLOATS(area), vf_all(0)), positive = vf_gt(FLOATS(area), vf_all(0));
    t->is_drawn = kept_winding < 0 ? negative : kept_winding > 0 ? positive : negative | positive;
    t->is_drawn &= vi_gt(vi_all(in->count - first), vi_lanes());
    vi extent = vi_all(0);
    for (int i = 0; i < 3; i++) {
        vi a = t->y[i] - t->y[(i + 1) % 3], b = t->x[(i + 1) % 3] - t->x[i];
        t->a[i] = (a ^ negative) - negative, t->b[i] = (b ^ negative) - negative;
        extent = vi_max(extent, vi_max(vi_max(a, -a), vi_max(b, -b)));
    }
    vi thick = vf_gt(FLOATS(area * DOUBLES(negative | 1) - DOUBLES(extent) * (double)PR_THICK), vf_all(0));
    vd px[3], py[3];
    for (int i = 0; i < 3; i++) {
        px[i] = DOUBLES(vf_select(thick, x[i], vf_from(vi_round(x[i])))) - (double)tile->centre[0];
        py[i] = DOUBLES(vf_select(thick, y[i], vf_from(vi_round(y[i])))) - (double)tile->centre[1];
    }
    vd x1 = px[1] - px[0], y1 = py[1] - py[0], x2 = px[2] - px[0], y2 = py[2] - py[0],
       inverse = 1 / (x1 * y2 - y1 * x2);
    vd rise1 = (DOUBLES(keys[1]) - DOUBLES(keys[0])) * inverse, rise2 = (DOUBLES(keys[2]) - DOUBLES(keys[0])) * inverse;
    t->key_dx = rise1 * y2 - rise2 * y1, t->key_dy = rise2 * x1 - rise1 * x2;
    t->key = DOUBLES(keys[0]) - (t->key_dx * px[0] + t->key_dy * py[0]);
}

/* Of whole numbers under 2^53, rounding down. The quotient must fit int32. */
PR_INLINE vi divide(const vd *value, const vd *divisor, vd *remainder) {
    vi quotient = __builtin_convertvector(*value / *divisor, vi);
    quotient += vf_lt(FLOATS(*value - DOUBLES(quotient) * *divisor), vf_all(0));
    *remainder = *value - DOUBLES(quotient) * *divisor;
    return quotient;
}

/* For the samples at (x, y) from their pixel's centre, starting at the tile's first row or column.
 *
 * A thin triangle's edge changes along its length by at most its change across, plus the triangle's width. That keeps
 * the quotients within int32 anywhere in the guard band. */
PR_INLINE Bound bound_of(const Thin *t, int i, int32_t x, int32_t y, int is_tall) {
    vi a = t->a[i] & t->is_drawn, b = t->b[i] & t->is_drawn, across = is_tall ? a : b, along = is_tall ? b : a;
    vi owns_ties = vi_gt(a, vi_all(0)) | (vi_eq(a, vi_all(0)) & vi_gt(b, vi_all(0)));
    vd value = DOUBLES(a) * DOUBLES(PR_CENTRE(0) + x - t->x[i]) + DOUBLES(b) * DOUBLES(PR_CENTRE(0) + y - t->y[i]) +
               DOUBLES(~owns_ties);
    /* An edge that runs straight across is an end of the triangle. Its quotient counts the steps to that end. */
    vi is_end = vi_eq(across, vi_all(0)), change = vi_select(is_end, along, across);
    Bound bound = {.divisor = vi_max(vi_max(change, -change), vi_all(1)), .is_upper = ~vi_gt(across, vi_all(0))};
    vd divisor = DOUBLES(bound.divisor), in_subpixels = divisor * (double)PR_SUBPIXELS, step = DOUBLES(along), rest;
    bound.quotient = divide(&value, &in_subpixels, &rest);
    bound.remainder = __builtin_convertvector(rest * (1.0 / PR_SUBPIXELS), vi) - bound.divisor;
    bound.quotient_step = divide(&step, &divisor, &rest);
    bound.remainder_step = __builtin_convertvector(rest, vi);
    /* So that each step inside the end allows a whole row of pixels, and each one outside allows none. */
    vi whole_rows = vi_clamp(bound.quotient, -2 * PR_TILE, 2 * PR_TILE) * PR_TILE + (PR_TILE - 1);
    bound.quotient = vi_select(is_end, whole_rows, bound.quotient);
    bound.quotient_step = vi_select(is_end, bound.quotient_step * PR_TILE, bound.quotient_step) + 1;
    return bound;
}

PR_INLINE void advance(Bound *bound) {
    bound->remainder += bound->remainder_step;
    vi no_carry = bound->remainder >> 31; /* `quotient_step` includes the carry */
    bound->remainder -= bound->divisor & ~no_carry, bound->quotient += bound->quotient_step + no_carry;
}

PR_INLINE int32_t largest(vi values) {
    values = fold_max(values);
    return values[0] > values[PR_LANES - 1] ? values[0] : values[PR_LANES - 1];
}

/* Takes the first pixel of each run across, with minus the run's length in its upper 16 bits, and lists the others
 * after them. A loop inside each step of the walk would be mispredicted about every other time. */
PR_INLINE int complete_runs(int32_t *covered, int count) {
    for (int first = 0, end = count; first < end; first = end, end = count)
        for (int i = first; i < end; i += PR_LANES) {
            PR_ASSERT(count <= PR_TILE * PR_LANES * MOST_ACROSS);
            vi next = (vi)((vu)vi_load(covered + i) + (1 << 16 | 1));
            count += vi_compress(covered + count, next, vi_bits(next) & first_lanes(end - i));
        }
    return count;
}

/* A slanting triangle often leaves by the tile's side. This narrows its steps to those where the line from one of its
 * ends to the other is near the tile. The margins allow for its width, the samples' offsets and rounding. */
PR_INLINE void narrow_to_tile(const vi along[3], const vi across[3], vi *start, vi *end) {
    vi low = along[0], high = low, at_low = across[0], at_high = at_low;
    for (int i = 1; i < 3; i++) {
        at_low = vi_select(vi_gt(low, along[i]), across[i], at_low), low = vi_min(low, along[i]);
        at_high = vi_select(vi_gt(along[i], high), across[i], at_high), high = vi_max(high, along[i]);
    }
    const float reach = (PR_TILE / 2 + MOST_ACROSS) * PR_SUBPIXELS;
    vf rise = vf_from(at_high - at_low), from = vf_from(low - PR_CENTRE(0)) * (1.0f / PR_SUBPIXELS);
    vi is_slanting = vf_gt(vf_abs(rise) * 64.0f, vf_from(high - low));
    vf steps = vf_from(high - low) / (rise * (float)PR_SUBPIXELS); /* for each subpixel across */
    vf a = from + (-reach - vf_from(at_low)) * steps, b = from + (reach - vf_from(at_low)) * steps;
    *start = vi_max(*start, (vi_round(vf_clamp(vf_min(a, b), 0, 2 * PR_TILE)) - 2) & is_slanting);
    *end = vi_select(is_slanting, vi_min(*end, vi_round(vf_clamp(vf_max(a, b), 0, 2 * PR_TILE)) + 3), *end);
}

/* Lists each covered pixel as lane << 12 | step << 6 | its place across, in 16 bits, and returns their count. */
PR_INLINE int walk(const PrTile *tile, const Thin *t, int sample, int is_tall, int32_t *covered) {
    int32_t dx = tile->pattern->dx[sample], dy = tile->pattern->dy[sample];
    const vi *along = is_tall ? t->y : t->x;
    int32_t origin = PR_CENTRE(0) + (is_tall ? dy : dx), steps = is_tall ? tile->height : tile->width;
    vi start = (vi_min(vi_min(along[0], along[1]), along[2]) - origin + (PR_SUBPIXELS - 1)) >> 8;
    vi end = ((vi_max(vi_max(along[0], along[1]), along[2]) - origin) >> 8) + 1;
    narrow_to_tile(along, is_tall ? t->x : t->y, &start, &end);
    int first_step = -largest(-vi_select(t->is_drawn, vi_clamp(start, 0, PR_TILE), vi_all(PR_TILE)));
    int end_step = largest(vi_min(end, vi_all(steps)) & t->is_drawn), count = 0;
    dx += is_tall ? 0 : first_step * PR_SUBPIXELS, dy += is_tall ? first_step * PR_SUBPIXELS : 0;
    Bound bounds[3] = {bound_of(t, 0, dx, dy, is_tall), bound_of(t, 1, dx, dy, is_tall),
                       bound_of(t, 2, dx, dy, is_tall)};

    /* A triangle has a lower bound and an upper one. They are put first, which leaves one that may be either. */
    for (int pass = 0; pass < 3; pass++) {
        Bound *p = bounds + pass % 2, *q = p + 1;
        vi swaps = p->is_upper & ~q->is_upper, *first = (vi *)p, *second = (vi *)q;
        for (size_t k = 0; k < sizeof(Bound) / sizeof(vi); k++) {
            vi differing = (first[k] ^ second[k]) & swaps;
            first[k] ^= differing, second[k] ^= differing;
        }
    }
    Bound lower = bounds[0], either = bounds[1], upper = bounds[2];
    const vi last_pixel = vi_all((is_tall ? tile->width : tile->height) - 1) | ~t->is_drawn;
    vi tag = vi_lanes() << 12 | first_step << 6;
    for (int step = first_step; step < end_step; step++, tag += 1 << 6) {
        vi low = -vi_min(vi_min(lower.quotient, either.quotient & ~either.is_upper), vi_all(0));
        vi high = vi_min(vi_min(upper.quotient, vi_select(either.is_upper, either.quotient, last_pixel)), last_pixel);
        vi minus_length = low - high - 1;
        count += vi_compress(covered + count, (vi)((vu)minus_length << 16) | (tag + low), vi_bits(minus_length));
        advance(&lower), advance(&either), advance(&upper);
    }
    vi_store(covered + count, vi_all(0));
    return complete_runs(covered, count);
}

PR_INLINE void draw_thin(PrTile *tile, const PrRasterState *state, const PrThinTriangles *in, int kept_winding,
                         int is_tall) {
    int32_t covered[PR_TILE * PR_LANES * MOST_ACROSS + 2 * PR_LANES];
    int sample_count = tile->pattern->sample_count;
    for (int first = 0; first < in->count; first += PR_LANES) {
        Thin t;
        set_up_thin(tile, in, first, kept_winding, &t);
        float keys[16] = {0}, keys_dx[16] = {0}, keys_dy[16] = {0}, ids[16] = {0};
        vf_store(keys_dx, FLOATS(t.key_dx)), vf_store(keys_dy, FLOATS(t.key_dy)),
            vf_store(ids, vf_load(in->id + first));
        for (int s = 0; s < sample_count; s++) {
            vf_store(keys,
                     FLOATS(t.key + t.key_dx * (double)tile->pattern->dx[s] + t.key_dy * (double)tile->pattern->dy[s]));
            int count = walk(tile, &t, s, is_tall, covered);
            vi_store(covered + count, vi_all(0));
            for (int done = 0; done < count; done += PR_PACKET) {
                int32_t places[PR_PACKET], sample_ids[PR_PACKET];
                float sample_keys[PR_PACKET];
                int some = count - done < PR_PACKET ? count - done : PR_PACKET;
                for (int i = 0; i < some; i += PR_LANES) {
                    vi entry = vi_load(covered + done + i), lane = entry >> 12;
                    vi column = (is_tall ? entry : entry >> 6) & (PR_TILE - 1),
                       row = (is_tall ? entry >> 6 : entry) & (PR_TILE - 1);
                    vf x = vf_from((column << 8) + PR_CENTRE(0)), y = vf_from((row << 8) + PR_CENTRE(0));
                    vf key = vf_choose(keys, lane) + vf_choose(keys_dy, lane) * y + vf_choose(keys_dx, lane) * x;
                    vf_store(sample_keys + i, vf_min(vf_all(state->nearest), key));
                    vi_store(places + i, place_of_pixel(column, row, sample_count));
                    vf_store(sample_ids + i, vf_choose(ids, lane));
                }
                test_samples(tile->samples + s, places, sample_keys, sample_ids, some);
            }
        }
    }
}

void PR_KERNEL(raster_thin)(PrTile *tile, const PrRasterState *state, const PrDeferred *deferred, int kept_winding) {
    PR_ASSERT(state->depth_mode == PR_DEPTH_OPAQUE && !tile->lens);
    draw_thin(tile, state, &deferred->wide, kept_winding, 0);
    draw_thin(tile, state, &deferred->tall, kept_winding, 1);
}
