/* Rasterization of long, thin, opaque triangles, such as the sides of a pipe. Takes those that set-up listed, one a
 * lane, and hands the few samples that they cover to sample_list.h.
 *
 * A triangle is walked "along" the axis on which it is longer, a pixel at each step. At most steps no sample lies
 * "across" it. So the walk is quick and rough, and only lists candidates, which the exact edge functions then test.
 * Coverage and depth keys are the very same as those of large_triangles.c, so it does not matter which of the two
 * draws a triangle. */
#define PR_WIDE
#include "raster/sample_list.h"
#include "raster/triangle_arrays.h"

/* A candidate is one word. From the top: its triangle's lane, its step, and its place across in fixed point. */
#define LANE_SHIFT 28
#define STEP_SHIFT 22
#define FRACTION_BITS 15
#define ONE_PIXEL (1 << FRACTION_BITS)
#define ACROSS_BIAS 32 /* pixels; keeps the place of a candidate beside the tile within its seven bits */

/* Pixels by which the walk widens a triangle on each side. Within the guard band, float32 places an edge to within
 * 0.003 pixels, and 64 steps in fixed point add 0.002. */
#define SLACK (1.0f / 128)

/* The edge function is along * (a step along) + across * (a step across), from a corner. It is positive inside. */
typedef struct {
    vi along, across, corner_along, corner_across;
    vi tie; /* 0 if a sample on the edge is inside, and else -1 */
} Edge;

typedef struct {
    /* The two longest edges bound the triangle across, from below and from above. The third closes one end. */
    Edge lower, upper, end;
    vi first_corner, last_corner; /* along */
    vi is_tall, is_drawn;
    DepthPlane plane;
} Thin;

/* The same functions for one sample of each pixel: start + along * step + across * pixel, modulo 2^32. Near the
 * triangle that is the true value. The three sum to `total` everywhere, which gives the one that closes the end. */
typedef struct {
    vi lower_start, upper_start, total;
} EdgeStarts;

PR_INLINE void swap_where(vi mask, vi *a, vi *b) {
    vi differing = (*a ^ *b) & mask;
    *a ^= differing, *b ^= differing;
}

/* Leaves the larger `across` in `a`. */
PR_INLINE void order_edges(Edge *a, Edge *b) {
    vi swaps = vi_gt(b->across, a->across);
    swap_where(swaps, &a->along, &b->along), swap_where(swaps, &a->across, &b->across);
    swap_where(swaps, &a->corner_along, &b->corner_along), swap_where(swaps, &a->corner_across, &b->corner_across);
    swap_where(swaps, &a->tie, &b->tie);
}

PR_INLINE void set_up_thin(const PrTile *tile, const PrTriangleArrays *in, int first, int kept_winding, Thin *t) {
    const Snapped snapped = snap_triangles(tile, in, first, kept_winding);
    t->is_drawn = snapped.is_drawn, t->is_tall = vi_gt(snapped.height, snapped.width);
    t->first_corner = vi_select(t->is_tall, snapped.top, snapped.left);
    t->last_corner = t->first_corner + vi_max(snapped.width, snapped.height);
    find_depth_plane(tile, in, first, snapped.is_thick, &t->plane);

    Edge edges[3];
    for (int i = 0; i < 3; i++) {
        InwardEdge edge = inward_edge(&snapped, i);
        edges[i] = (Edge){edge.a, edge.b, snapped.x[i], snapped.y[i], edge.tie};
        swap_where(t->is_tall, &edges[i].along, &edges[i].across);
        swap_where(t->is_tall, &edges[i].corner_along, &edges[i].corner_across);
    }
    order_edges(edges, edges + 1), order_edges(edges + 1, edges + 2), order_edges(edges, edges + 1);
    t->lower = edges[0], t->end = edges[1], t->upper = edges[2];
}

/* Where the sample of the tile's first pixel is, in tile coordinates. */
typedef struct {
    vi along, across;
} Origin;

/* As edge_at (large_setup.h). The offsets are split into whole pixels and a rest, so that no needed bit overflows. */
PR_INLINE vi edge_start(const Edge *edge, Origin origin) {
    vi along = origin.along - edge->corner_along, across = origin.across - edge->corner_across;
    vi steps = (along + PR_SUBPIXELS / 2) >> 8, pixels = (across + PR_SUBPIXELS / 2) >> 8;
    vu rest = (vu)edge->along * (vu)(along - steps * PR_SUBPIXELS) +
              (vu)edge->across * (vu)(across - pixels * PR_SUBPIXELS) + (vu)edge->tie;
    return (vi)((vu)edge->along * (vu)steps + (vu)edge->across * (vu)pixels + (vu)((vi)rest >> 8));
}

PR_INLINE EdgeStarts edge_starts(const Thin *t, Origin origin) {
    vi lower = edge_start(&t->lower, origin), upper = edge_start(&t->upper, origin);
    return (EdgeStarts){lower, upper, (vi)((vu)lower + (vu)upper + (vu)edge_start(&t->end, origin))};
}

/* An edge's place across at each step, in pixels: start + slope * step. */
typedef struct {
    vf start, slope;
} Bound;

PR_INLINE Bound bound_of(const Edge *edge, Origin origin, float slack) {
    vf slope = -vf_from(edge->along) / vf_from(edge->across);
    vf subpixels = vf_from(edge->corner_across - origin.across) + slope * vf_from(origin.along - edge->corner_along);
    return (Bound){subpixels * (1.0f / PR_SUBPIXELS) + slack, slope};
}

/* Keeps the steps at which start + slope * step is not negative. */
PR_INLINE void narrow_steps(vf start, vf slope, vf *first, vf *last) {
    vf crossing = -start / slope;
    vi falls = (vi)slope >> 31; /* all ones is a NaN, which the minimum and maximum skip */
    *first = vf_max((vf)((vi)crossing | falls), *first), *last = vf_min((vf)((vi)crossing | ~falls), *last);
}

PR_INLINE int32_t largest(vi values) {
    values = fold_max(values);
    return values[0] > values[PR_LANES - 1] ? values[0] : values[PR_LANES - 1];
}

PR_INLINE vu fixed_point(vf pixels) { return (vu)vi_round(pixels * (float)ONE_PIXEL); }

/* At each step, the last pixel under the upper bound is a candidate if it is over the lower one. Returns the count. */
PR_INLINE int walk(const Thin *t, Origin origin, int32_t *candidates) {
    Bound lower = bound_of(&t->lower, origin, -SLACK), upper = bound_of(&t->upper, origin, SLACK);
    vf first = vf_max(vf_from(t->first_corner - origin.along) * (1.0f / PR_SUBPIXELS), vf_all(0));
    vf last = vf_min(vf_from(t->last_corner - origin.along) * (1.0f / PR_SUBPIXELS), vf_all(PR_TILE - 1));
    narrow_steps(upper.start, upper.slope, &first, &last);
    narrow_steps((PR_TILE - 1.0f) - lower.start, -lower.slope, &first, &last);
    first = -vf_floor(-vf_min(first, vf_all(PR_TILE))), last = vf_floor(vf_max(last, vf_all(-1)));
    vi steps_left = vi_trunc(last - first) | ~t->is_drawn; /* after this one */

    vf top = upper.start + upper.slope * first, bottom = lower.start + lower.slope * first;
    vu word = ((vu)vi_lanes() << LANE_SHIFT) + ((vu)vi_trunc(first) << STEP_SHIFT) + fixed_point(top + ACROSS_BIAS);
    vu word_step = fixed_point(upper.slope) + (1 << STEP_SHIFT);
    vu width = fixed_point(top - bottom), width_step = fixed_point(upper.slope) - fixed_point(lower.slope);
    int count = 0;
    for (int steps = largest(steps_left); steps >= 0; steps--) {
        vi misses = (vi)(width - (word & (ONE_PIXEL - 1))) | steps_left;
        count += vi_compress(candidates + count, (vi)word, vi_bits(~misses));
        word += word_step, width += width_step, steps_left -= 1;
    }
    return count;
}

/* The samples that are covered, for test_samples. */
typedef struct {
    int32_t places[PR_TILE * PR_LANES + PR_LANES], keys[PR_TILE * PR_LANES + PR_LANES];
    int32_t ids[PR_TILE * PR_LANES + PR_LANES];
    int count;
} Covered;

typedef struct {
    vf key, key_dx, key_dy;
    vi id;
    float nearest;
} Surface;

PR_INLINE vu of_lane(vi values, vi lane) { return (vu)vf_permute((vf)values, lane); }

/* Replaces each candidate by the next pixel toward the lower bound, if that is within it. Returns how many are. */
PR_INLINE int test_candidates(const Thin *t, EdgeStarts starts, const Surface *surface, int sample_count,
                              int32_t *candidates, int count, Covered *out) {
    int next_count = 0, covered = 0;
    for (int i = 0; i < count; i += PR_LANES) {
        vu word = (vu)vi_load(candidates + i);
        vi lane = (vi)(word >> LANE_SHIFT), step = (vi)(word >> STEP_SHIFT) & (PR_TILE - 1);
        vi pixel = ((vi)(word >> FRACTION_BITS) & 127) - ACROSS_BIAS;
        vu lower_across = of_lane(t->lower.across, lane);
        vu lower =
            of_lane(starts.lower_start, lane) + of_lane(t->lower.along, lane) * (vu)step + lower_across * (vu)pixel;
        vu upper = of_lane(starts.upper_start, lane) + of_lane(t->upper.along, lane) * (vu)step +
                   of_lane(t->upper.across, lane) * (vu)pixel;
        vi outside =
            (vi)(lower | upper | (of_lane(starts.total, lane) - lower - upper)) | pixel | (PR_TILE - 1 - pixel);
        unsigned present = first_lanes(count - i), inside = vi_bits(~outside) & present;
        unsigned continues = vi_bits(~((vi)(lower - lower_across) | (pixel - 1))) & present;
        next_count += vi_compress(candidates + next_count, (vi)(word - ONE_PIXEL), continues);

        vi column = step, row = pixel;
        swap_where((vi)of_lane(t->is_tall, lane), &column, &row);
        vf x = vf_from(column * PR_SUBPIXELS + PR_CENTRE(0)), y = vf_from(row * PR_SUBPIXELS + PR_CENTRE(0));
        vf key = vf_permute(surface->key, lane) + vf_permute(surface->key_dy, lane) * y +
                 vf_permute(surface->key_dx, lane) * x;
        vi_compress(out->places + covered, place_of_pixel(column & (PR_TILE - 1), row & (PR_TILE - 1), sample_count),
                    inside);
        vi_compress(out->keys + covered, (vi)vf_min(vf_all(surface->nearest), key), inside);
        covered += vi_compress(out->ids + covered, (vi)of_lane(surface->id, lane), inside);
    }
    out->count = covered;
    return next_count;
}

void PR_KERNEL(raster_thin)(PrTile *tile, const PrRasterState *state, const PrTriangleArrays *in, int kept_winding) {
    PR_ASSERT(state->depth_mode == PR_DEPTH_OPAQUE && !tile->lens);
    int32_t candidates[PR_TILE * PR_LANES + PR_LANES];
    Covered covered;
    const int sample_count = tile->pattern->sample_count;
    for (int first = 0; first < in->count; first += PR_LANES) {
        Thin t;
        set_up_thin(tile, in, first, kept_winding, &t);
        for (int s = 0; s < sample_count; s++) {
            int32_t dx = tile->pattern->dx[s], dy = tile->pattern->dy[s];
            Surface surface = {FLOATS(t.plane.key + t.plane.key_dx * (double)dx + t.plane.key_dy * (double)dy),
                               FLOATS(t.plane.key_dx), FLOATS(t.plane.key_dy), vi_load(in->id + first), state->nearest};
            Origin origin = {vi_all(PR_CENTRE(0) + dx), vi_all(PR_CENTRE(0) + dy)};
            swap_where(t.is_tall, &origin.along, &origin.across);
            EdgeStarts starts = edge_starts(&t, origin);
            for (int count = walk(&t, origin, candidates); count;) {
                count = test_candidates(&t, starts, &surface, sample_count, candidates, count, &covered);
                test_samples(tile->samples + s, covered.places, (const float *)covered.keys, covered.ids,
                             covered.count);
            }
        }
    }
}
