/* Interpolation, first step, for the large and the clipped primitives that records.c marked. Their planes come from
 * their homogeneous corners, in float64 and with no division by w. Four primitives are worked out at a time.
 *
 * Olano and Greer 1997, "Triangle scan conversion using 2D homogeneous coordinates": at (x, y, 1), each corner's
 * weight is its row of the adjugate over the sum of the three rows. */
#include "raster/blocks.h"

typedef double vd4 __attribute__((vector_size(32)));

/* X and Y from the tile's centre, and W, of one corner of each primitive. */
PR_INLINE void read_corners(const PrTile *tile, const PrCornerSource *source, const PrVisible *visible,
                            const int places[4], int corner, vd4 out[3]) {
    vd4 point[3];
    int at[4];
    for (int lane = 0; lane < 4; lane++) {
        int vertex = visible->list[places[lane]] >> 8 * corner & 0xFF;
        at[lane] = vertex / 8 * source->floats_an_eight + vertex % 8;
    }
    for (int axis = 0; axis < 3; axis++) {
        const float *values = source->values[axis];
        vf4 given = {values[at[0]], values[at[1]], values[at[2]], values[at[3]]};
        point[axis] = __builtin_convertvector(given, vd4) - source->pivot[axis];
    }
    for (int row = 0; row < 3; row++) {
        const double *m = source->matrix[row];
        out[row] = point[0] * m[0] + point[1] * m[1] + point[2] * m[2] + m[3];
    }
    out[0] -= out[2] * (double)tile->centre[0], out[1] -= out[2] * (double)tile->centre[1];
}

PR_INLINE void cross(const vd4 a[3], const vd4 b[3], vd4 out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1], out[1] = a[2] * b[0] - a[0] * b[2], out[2] = a[0] * b[1] - a[1] * b[0];
}

/* `places` are in `visible`, and may repeat. */
PR_INLINE void rebase_four(const PrTile *tile, const PrCornerSource *source, PrVisible *visible, const int places[4],
                           float *records, size_t stride) {
    const vd4 zero = {0};
    vd4 h[3][3], e[3][3], total[3], x, y;
    for (int i = 0; i < 3; i++)
        read_corners(tile, source, visible, places, i, h[i]);
    if (source->corners == 2) { /* the third corner is infinitely far to the side, and has no weight */
        cross(h[0], h[1], h[2]);
        h[2][2] = zero;
    }
    for (int i = 0; i < 3; i++)
        cross(h[(i + 1) % 3], h[(i + 2) % 3], e[i]);
    vd4 volume = h[0][0] * e[0][0] + h[0][1] * e[0][1] + h[0][2] * e[0][2];
    for (int i = 0; i < 3; i++) {
        e[2][i] = source->corners == 3 ? e[2][i] : zero;
        total[i] = e[0][i] + e[1][i] + e[2][i];
    }

    /* The origin is the tile's corner where 1/w is largest, so it lies in front of the eye. */
    const int32_t half = PR_TILE * PR_SUBPIXELS / 2, whole[4] = {-half, -half, half, half};
    const int32_t *box = tile->lens ? tile->box : whole;
    vd4 rightward = total[0] * volume, downward = total[1] * volume;
    x = (vd4){box[2 * (rightward[0] > 0)], box[2 * (rightward[1] > 0)], box[2 * (rightward[2] > 0)],
              box[2 * (rightward[3] > 0)]};
    y = (vd4){box[1 + 2 * (downward[0] > 0)], box[1 + 2 * (downward[1] > 0)], box[1 + 2 * (downward[2] > 0)],
              box[1 + 2 * (downward[3] > 0)]};
    vd4 inverse = 1 / (total[0] * x + total[1] * y + total[2]), scale = inverse * PR_REBASED_SCALE;
    vd4 b1 = (e[1][0] * x + e[1][1] * y + e[1][2]) * inverse, b2 = (e[2][0] * x + e[2][1] * y + e[2][2]) * inverse;
    vd4 w_at_origin = volume * inverse;
    const vd4 planes[8] = {x,
                           y,
                           (e[1][0] - b1 * total[0]) * scale,
                           (e[1][1] - b1 * total[1]) * scale,
                           (e[2][0] - b2 * total[0]) * scale,
                           (e[2][1] - b2 * total[1]) * scale,
                           total[0] * inverse,
                           total[1] * inverse};
    vf4 rounded[8], w[3];
    for (int i = 0; i < 8; i++)
        rounded[i] = __builtin_convertvector(planes[i], vf4);
    for (int i = 0; i < 3; i++)
        w[i] = __builtin_convertvector(h[i][2] / w_at_origin, vf4);

    for (int lane = 0; lane < 4; lane++) {
        int at = places[lane], is_finite = __builtin_isfinite(__builtin_fabs(b1[lane]) + __builtin_fabs(b2[lane]));
        float *record = records + (size_t)at * stride;
        visible->front_facing[at] = -(source->corners != 3 || (volume[lane] < 0) != source->is_mirrored);
        visible->b1[at] = b1[lane], visible->b2[at] = b2[lane];
        for (int i = 0; i < 3; i++)
            visible->w[at][i] = w[i][lane];
        for (int i = 0; i < 8; i++)
            record[i] = rounded[i][lane];
        if (!is_finite) {
            visible->b1[at] = visible->b2[at] = 0;
            memset(record, 0, sizeof(PrPlanes));
        }
    }
}

void PR_KERNEL(rebase)(const PrTile *tile, const PrCornerSource *source, PrVisible *visible, float *records,
                       int stride) {
    int places[PR_CLUSTER_SIZE + 4], count = 0;
    for (int i = 0; i < visible->count; i++)
        places[count] = i, count += visible->rebased[i] != 0;
    PR_ASSERT(count > 0);
    for (int i = 0; i < 3; i++)
        places[count + i] = places[count - 1];
    for (int first = 0; first < count; first += 4)
        rebase_four(tile, source, visible, places + first, records, (size_t)stride);
}
