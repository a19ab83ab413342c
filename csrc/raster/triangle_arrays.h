/* Set-up for a vector of the triangles in a PrTriangleArrays (tile.h), one a lane. It is the arithmetic of set_up_large
 * (large_setup.h), so a triangle has the same depth keys whichever rasterizer draws it. */
#ifndef PR_TRIANGLE_ARRAYS_H
#define PR_TRIANGLE_ARRAYS_H

#include "raster/blocks.h"

typedef double vd __attribute__((vector_size(8 * PR_LANES)));
#define DOUBLES(x) __builtin_convertvector(x, vd)
#define FLOATS(x) __builtin_convertvector(x, vf)

/* In whole subpixels, in tile coordinates. */
typedef struct {
    vi x[3], y[3];
    vi left, top, width, height;
    vi is_negative; /* the sign of its area */
    vi is_thick;    /* PR_THICK */
    vi is_drawn;    /* it is in the arrays, and has an area of the winding that is kept */
} Snapped;

typedef struct {
    vd key, key_dx, key_dy; /* at the tile's centre, and for each subpixel */
} DepthPlane;

PR_INLINE Snapped snap_triangles(const PrTile *tile, const PrTriangleArrays *in, int first, int kept_winding) {
    Snapped t;
    vi *x = t.x, *y = t.y;
    for (int i = 0; i < 3; i++) {
        x[i] = vi_round(vf_load(in->x[i] + first)) - tile->centre[0];
        y[i] = vi_round(vf_load(in->y[i] + first)) - tile->centre[1];
    }
    t.left = vi_min3(x[0], x[1], x[2]), t.width = vi_max3(x[0], x[1], x[2]) - t.left;
    t.top = vi_min3(y[0], y[1], y[2]), t.height = vi_max3(y[0], y[1], y[2]) - t.top;
    vd area = DOUBLES(x[1] - x[0]) * DOUBLES(y[2] - y[0]) - DOUBLES(y[1] - y[0]) * DOUBLES(x[2] - x[0]);
    vi negative = t.is_negative = vf_lt(FLOATS(area), vf_all(0)), positive = vf_gt(FLOATS(area), vf_all(0));
    t.is_drawn = kept_winding < 0 ? negative : kept_winding > 0 ? positive : negative | positive;
    t.is_drawn &= vi_gt(vi_all(in->count - first), vi_lanes());
    vf excess = FLOATS(area * DOUBLES(negative | 1) - DOUBLES(vi_max(t.width, t.height)) * (double)PR_THICK);
    t.is_thick = vf_gt(excess, vf_all(0));
    return t;
}

/* The edge function is a (x - x[i]) + b (y - y[i]) + tie, and a sample is inside where all three are at least 0. */
typedef struct {
    vi a, b;
    vi tie; /* the top-left rule: 0 if a sample on the edge is inside, and else -1 */
} InwardEdge;

/* From corner i to the next. */
PR_INLINE InwardEdge inward_edge(const Snapped *t, int i) {
    const int j = (i + 1) % 3;
    const vi negative = t->is_negative, zero = vi_all(0);
    vi a = ((t->y[i] - t->y[j]) ^ negative) - negative, b = ((t->x[j] - t->x[i]) ^ negative) - negative;
    return (InwardEdge){a, b, ~(vi_gt(a, zero) | (vi_eq(a, zero) & vi_gt(b, zero)))};
}

PR_INLINE void find_depth_plane(const PrTile *tile, const PrTriangleArrays *in, int first, vi is_thick,
                                DepthPlane *out) {
    vd x[3], y[3], keys[3];
    for (int i = 0; i < 3; i++) {
        vf exact_x = vf_load(in->x[i] + first), exact_y = vf_load(in->y[i] + first);
        x[i] = DOUBLES(vf_select(is_thick, exact_x, vf_from(vi_round(exact_x)))) - (double)tile->centre[0];
        y[i] = DOUBLES(vf_select(is_thick, exact_y, vf_from(vi_round(exact_y)))) - (double)tile->centre[1];
        keys[i] = DOUBLES(vf_load(in->depth_key[i] + first));
    }
    vd x1 = x[1] - x[0], y1 = y[1] - y[0], x2 = x[2] - x[0], y2 = y[2] - y[0], inverse = 1 / (x1 * y2 - y1 * x2);
    vd rise1 = (keys[1] - keys[0]) * inverse, rise2 = (keys[2] - keys[0]) * inverse;
    out->key_dx = rise1 * y2 - rise2 * y1, out->key_dy = rise2 * x1 - rise1 * x2;
    out->key = keys[0] - (out->key_dx * x[0] + out->key_dy * y[0]);
}

#endif
