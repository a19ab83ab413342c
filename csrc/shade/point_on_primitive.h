/* Interpolation, with multisampling. Takes a pixel's centre from interpolate.c, and hands back the point to shade.
 *
 * A primitive is shaded once in a pixel, at the centre, even if it covers only a sample near the pixel's border. A
 * centre outside the primitive would give extrapolated values, so it is replaced by the primitive's nearest point on
 * the screen. That point depends on the primitive alone, not on which of its samples are hidden. */
#ifndef PR_POINT_ON_PRIMITIVE_H
#define PR_POINT_ON_PRIMITIVE_H

typedef enum {
    PR_AT_CENTRES,    /* no pixel is moved */
    PR_ON_PRIMITIVES, /* every record's origin is its first vertex, so the PrWeightLimits need not be read */
    PR_ON_REBASED,    /* some records are rebased */
} PrShadingPoints;

/* In a multisampled frame, this comes before a tile's first record (interpolation.h). */
typedef struct {
    _Alignas(16) int shading_points;
} PrRecordsHeader;

/* In a multisampled frame, each record ends with this. */
typedef struct {
    float origin[3]; /* the three vertices' weights at the record's origin, in the record's own units */
    float scale;     /* from those units to true weights */
} PrWeightLimits;

#ifdef PR_ISA
#include "raster/blocks.h"

/* A centre that lies on an edge has a weight of 0 give or take rounding, and is left where it is. */
#define WEIGHT_ROUNDING 0x1p-20f

/* A vertex's weight times q (interpolation.h). It is linear on the screen, and 0 on the edge opposite that vertex. */
typedef struct {
    vf value, dx, dy;
} EdgeFunction;

/* `planes` is each lane's PrPlanes, `limits` its PrWeightLimits, and (x, y) its offset from the record's origin.
 * Returns the lanes that were outside; the others stay where they are. Without `to_vertices`, a pixel may be left on an
 * edge's line but past its end. That is enough where only the weights are used, as clamp_weights takes those to the
 * vertex. */
PR_INLINE vi move_onto_primitive(const vf planes[8], const vf limits[4], int any_rebased, int to_vertices, vf *x,
                                 vf *y) {
    const vf *p = planes, scale = limits[3], zero = vf_all(0);
    vf q = 1.0f + (p[6] * *x + p[7] * *y), b1 = p[2] * *x + p[3] * *y, b2 = p[4] * *x + p[5] * *y;
    EdgeFunction edges[3] = {{-(b1 + b2), -(p[2] + p[4]), -(p[3] + p[5])}, {b1, p[2], p[3]}, {b2, p[4], p[5]}};
    for (int i = 0; i < 3 && any_rebased; i++)
        edges[i] = (EdgeFunction){(edges[i].value + limits[i] * q) * scale, (edges[i].dx + limits[i] * p[6]) * scale,
                                  (edges[i].dy + limits[i] * p[7]) * scale};
    if (!any_rebased) /* the same, for the weights (1, 0, 0) and a scale of 1 */
        edges[0] = (EdgeFunction){edges[0].value + q, edges[0].dx + p[6], edges[0].dy + p[7]};
    vi outside = vf_lt(vf_min3(edges[0].value, edges[1].value, edges[2].value), vf_abs(q) * -WEIGHT_ROUNDING);
    if (!vi_bits(outside))
        return outside;

    /* The nearest point is on the edge that the pixel is farthest outside of. Step straight across to its line. */
    vf farthest = zero, across = zero, normal_x = zero, normal_y = zero;
    for (int i = 0; i < 3; i++) {
        vf dx = edges[i].dx, dy = edges[i].dy;
        vf depth = vf_max(-edges[i].value, zero), step = depth / (dx * dx + dy * dy), squared_distance = step * depth;
        vi is_farther = vf_gt(squared_distance, farthest);
        farthest = vf_max(squared_distance, farthest), across = vf_select(is_farther, step, across);
        normal_x = vf_select(is_farther, dx, normal_x), normal_y = vf_select(is_farther, dy, normal_y);
    }
    across = vf_keep(outside, across);
    *x += across * normal_x, *y += across * normal_y;
    if (!to_vertices)
        return outside;

    /* If that is past an end of the edge, and so outside one of the other two, slide back along it to the vertex. */
    vf lowest = zero, rate = vf_all(1);
    for (int i = 0; i < 3; i++) {
        vf value = edges[i].value + across * (edges[i].dx * normal_x + edges[i].dy * normal_y);
        vf own_rate = edges[i].dy * normal_x - edges[i].dx * normal_y; /* exactly 0 for the edge itself */
        vi is_lower = vf_lt(value, lowest) & ~vf_eq(own_rate, zero);
        lowest = vf_select(is_lower, value, lowest), rate = vf_select(is_lower, own_rate, rate);
    }
    vf along = vf_keep(outside, -lowest / rate);
    *x -= along * normal_y, *y += along * normal_x;
    return outside;
}

/* Takes a moved pixel from past an edge's end to the vertex, and removes the rounding error, which is large on a
 * sliver. */
PR_INLINE void clamp_weights(const vf limits[4], vi moved, vf *u, vf *v) {
    *u = vf_select(moved, vf_min(vf_max(*u, -limits[1]), limits[0] + limits[2]), *u);
    *v = vf_select(moved, vf_min(vf_max(*v, -limits[2]), limits[0] - *u), *v);
}
#endif

#endif
