/* Set-up for one large triangle. Takes its corners (PrTriangle), and hands exact edge functions and a depth plane to
 * large_triangles.c, or to the short cuts in first_triangle.c and flat_layers.c. */
#ifndef PR_LARGE_SETUP_H
#define PR_LARGE_SETUP_H

#include "raster/blocks.h"

/* In tile coordinates. A sample is inside where a x + b y + c is at least 0 for all three edges. */
typedef struct {
    int32_t a[3], b[3], id;
    int64_t c[3];
    int32_t left, top, right, bottom;
    double depth_key, key_dx, key_dy;
} Large;

PR_INLINE int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }
PR_INLINE int32_t most(int32_t a, int32_t b) { return a > b ? a : b; }

/* Returns 0 for a triangle with no area or the wrong winding. */
PR_INLINE int set_up_large(const PrTile *tile, const PrTriangle *in, int kept_winding, Large *out) {
    PR_ASSERT_EACH(i, 3, __builtin_fabsf(in->x[i]) <= PR_GUARD_BAND + PR_HALF_WIDEST);
    PR_ASSERT_EACH(i, 3, __builtin_fabsf(in->y[i]) <= PR_GUARD_BAND + PR_HALF_WIDEST);
    vi snapped = vi_round((vf){in->x[0], in->x[1], in->x[2], 0, in->y[0], in->y[1], in->y[2], 0});
    int32_t x[3], y[3];
    for (int i = 0; i < 3; i++)
        x[i] = snapped[i] - tile->centre[0], y[i] = snapped[4 + i] - tile->centre[1];
    int64_t area = (int64_t)(x[1] - x[0]) * (y[2] - y[0]) - (int64_t)(y[1] - y[0]) * (x[2] - x[0]);
    if (area == 0 || area * kept_winding < 0)
        return 0;
    for (int i = 0, sign = area < 0 ? -1 : 1; i < 3; i++) {
        int32_t a = out->a[i] = sign * (y[i] - y[(i + 1) % 3]), b = out->b[i] = sign * (x[(i + 1) % 3] - x[i]);
        int owns_ties = (a > 0) | ((a == 0) & (b > 0));
        out->c[i] = owns_ties - 1 - (int64_t)a * x[i] - (int64_t)b * y[i];
    }
    out->left = least(least(x[0], x[1]), x[2]), out->right = most(most(x[0], x[1]), x[2]);
    out->top = least(least(y[0], y[1]), y[2]), out->bottom = most(most(y[0], y[1]), y[2]);
    out->id = in->id;

    int thick =
        (double)(area < 0 ? -area : area) > (double)PR_THICK * most(out->right - out->left, out->bottom - out->top);
    double px[3], py[3];
    for (int i = 0; i < 3; i++)
        px[i] = thick ? (double)in->x[i] - tile->centre[0] : x[i],
        py[i] = thick ? (double)in->y[i] - tile->centre[1] : y[i];
    double x1 = px[1] - px[0], y1 = py[1] - py[0], x2 = px[2] - px[0], y2 = py[2] - py[0],
           inverse = 1 / (x1 * y2 - y1 * x2);
    double rise1 = ((double)in->depth_key[1] - in->depth_key[0]) * inverse,
           rise2 = ((double)in->depth_key[2] - in->depth_key[0]) * inverse;
    out->key_dx = rise1 * y2 - rise2 * y1, out->key_dy = rise2 * x1 - rise1 * x2;
    out->depth_key = in->depth_key[0] - (out->key_dx * px[0] + out->key_dy * py[0]);
    return 1;
}

/* An edge is evaluated in int64 at the tile's first sample. Samples are whole pixels apart, so dropping the eight low
 * bits changes no sign, and what is left can be stepped in int32: by a for a pixel across, and by b for one down. */
PR_INLINE int32_t edge_at(const Large *t, int i, int32_t x, int32_t y) {
    int64_t value = (t->c[i] + (int64_t)t->a[i] * x + (int64_t)t->b[i] * y) >> 8;
    return (int32_t)(value > 1 << 30 ? 1 << 30 : value < -(1 << 30) ? -(1 << 30) : value);
}

/* Whether all the tile is inside an edge that is `start` at the first sample. */
PR_INLINE int holds_tile(const Large *t, int i, int32_t start) {
    return start + (PR_TILE - 1) * (int64_t)(least(t->a[i], 0) + least(t->b[i], 0)) >= 0;
}

#endif
