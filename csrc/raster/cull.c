/* Culling. Takes the bounds of eight clusters and a matrix, and drops those that lie outside the view or face away.
 * For the rest it hands on a footprint, the box on the screen and the nearest depth key, by which raster/bin.pyx
 * sorts them into tiles. The bounds themselves, a box and a cone of normals, are measured here too. */
#include "raster/blocks.h"

static void measure_box(const PrCluster *cluster, PrClusterBounds *bounds, int lane) {
    for (int axis = 0; axis < 3; axis++) {
        vf low = vf_load(cluster->positions + 8 * axis), high = low;
        for (int first = 8; first < cluster->vertex_count; first += 8) {
            vf value = vf_load(cluster->positions + 3 * first + 8 * axis);
            low = vf_min(low, value), high = vf_max(high, value);
        }
        float least = 0.5f * vf_smallest(low), most = 0.5f * vf_largest(high);
        /* The padding covers rounding, here and when the vertices are transformed. */
        bounds->centre[axis][lane] = least + most;
        bounds->extent[axis][lane] = most - least + 2e-6f * (__builtin_fabsf(least) + __builtin_fabsf(most));
    }
}

PR_INLINE float sum_of(vf a) { return ((a[0] + a[1]) + (a[2] + a[3])) + ((a[4] + a[5]) + (a[6] + a[7])); }

static void measure_cone(const PrCluster *cluster, PrClusterBounds *bounds, int lane) {
    float points[PR_CLUSTER_SIZE][4];
    float size = bounds->extent[0][lane] + bounds->extent[1][lane] + bounds->extent[2][lane], scale = 1 / size;
    for (int first = 0; first < cluster->vertex_count; first += 8) {
        const float *p = cluster->positions + 3 * first;
        vf_scatter4(points[first], 4, vf_load(p), vf_load(p + 8), vf_load(p + 16), vf_all(0));
    }
    int groups = (cluster->primitive_count + 7) / 8;
    vf normals[PR_CLUSTER_SIZE / 8][3], total[3] = {0};
    for (int group = 0; group < groups; group++) {
        const uint8_t *corners = corners_of(cluster, group);
        vf a[4], b[4], c[4];
        PR_GATHER4(a, points[corners[4 * lane]]);
        PR_GATHER4(b, points[corners[4 * lane + 1]]);
        PR_GATHER4(c, points[corners[4 * lane + 2]]);
        vf ux = (b[0] - a[0]) * scale, uy = (b[1] - a[1]) * scale, uz = (b[2] - a[2]) * scale;
        vf vx = (c[0] - a[0]) * scale, vy = (c[1] - a[1]) * scale, vz = (c[2] - a[2]) * scale;
        vf n[3] = {uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx};
        vf inverse = 1.0f / vf_sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int axis = 0; axis < 3; axis++) {
            normals[group][axis] = n[axis] * inverse; /* NaN for a face with no area, which the minimum below skips */
            total[axis] += vf_keep(vf_lt(inverse, vf_all(PR_INFINITY)), normals[group][axis]);
        }
    }
    float x = sum_of(total[0]), y = sum_of(total[1]), z = sum_of(total[2]);
    float length = __builtin_sqrtf(x * x + y * y + z * z);
    if (!(length > 1e-3f))
        return;
    x /= length, y /= length, z /= length;
    vf cosines = vf_all(1);
    for (int group = 0; group < groups; group++)
        cosines = vf_min(normals[group][0] * x + normals[group][1] * y + normals[group][2] * z, cosines);
    float cosine = vf_smallest(cosines);
    bounds->axis[0][lane] = x, bounds->axis[1][lane] = y, bounds->axis[2][lane] = z;
    if (cosine > 0)
        bounds->spread[lane] = __builtin_sqrtf(1 - cosine * cosine) + 0.02f;
}

void PR_KERNEL(measure_cluster)(const PrCluster *cluster, PrClusterBounds *bounds, int lane) {
    check_cluster(cluster);
    PR_ASSERT_RANGE(lane, 0, 7);
    measure_box(cluster, bounds, lane);
    bounds->spread[lane] = 2;
    measure_cone(cluster, bounds, lane);
}

/* Whether every face of each cluster points away from the eye. It is tested in the geometry's own space, so that it
 * holds under any scale or shear. */
PR_INLINE vi faces_away(const PrClusterBounds *bounds, const vf centre[3], const vf extent[3], const float *eye) {
    vf along = {0}, distance = {0}, radius = {0};
    for (int axis = 0; axis < 3; axis++) {
        vf away = centre[axis] * eye[3] - eye[axis];
        along += away * vf_load(bounds->axis[axis]), distance += away * away, radius += extent[axis] * extent[axis];
    }
    return vf_gt(along, vf_load(bounds->spread) * vf_sqrt(distance) + vf_sqrt(radius) * __builtin_fabsf(eye[3]));
}

/* Whether each box is wholly on the negative side of the plane row_a * a + row_b * b. */
PR_INLINE vi is_outside(const float *row_a, float a, const float *row_b, float b, const vf centre[3],
                        const vf extent[3]) {
    vf most = vf_all(row_a[3] * a + row_b[3] * b);
    for (int axis = 0; axis < 3; axis++) {
        float slope = row_a[axis] * a + row_b[axis] * b;
        most += centre[axis] * slope + extent[axis] * __builtin_fabsf(slope);
    }
    return vf_lt(most, vf_all(0));
}

/* The lanes hold eight boxes, whose corners are projected in turn. With `is_single`, they hold one box's corners. */
PR_INLINE unsigned cull_boxes(const PrClusterBounds *bounds, int is_single, const float *matrix, const float *eye,
                              const PrFrustum *frustum, float margin, PrFootprints *out) {
    vf centre[3], extent[3], middle[4], reach[4][3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = is_single ? vf_all(bounds->centre[axis][0]) : vf_load(bounds->centre[axis]);
        extent[axis] = is_single ? vf_all(bounds->extent[axis][0]) : vf_load(bounds->extent[axis]);
    }
    vi culled = eye ? faces_away(bounds, centre, extent, eye) : vi_all(0);
    if (vi_bits(culled) == 0xFF)
        return 0;

    for (int row = 0; row < 4; row++) {
        const float *m = matrix + 4 * row;
        middle[row] = centre[0] * m[0] + centre[1] * m[1] + centre[2] * m[2] + m[3];
        for (int axis = 0; axis < 3; axis++)
            reach[row][axis] =
                (vf)((vu)(extent[axis] * m[axis]) ^ (is_single ? (vu)vi_lanes() >> axis << 31 : (vu){0}));
    }
    vf left = vf_all(PR_INFINITY), top = left, right = -left, bottom = right, nearest = right;
    vi bounded = vi_all(-1); /* whether the box is wholly past the near plane, and so has a footprint */
    int corners = is_single ? 1 : 8;
#pragma GCC unroll 8
    for (int corner = 0; corner < corners; corner++) {
        vf p[4];
        for (int row = 0; row < 4; row++) {
            p[row] = middle[row];
            for (int axis = 0; axis < 3; axis++)
                p[row] = corner >> axis & 1 ? p[row] + reach[row][axis] : p[row] - reach[row][axis];
        }
        vf inverse = 1.0f / p[3], x = p[0] * inverse, y = p[1] * inverse, depth_key = p[2] * inverse;
        bounded &= vf_gt(p[3], vf_all(0)) & vf_le(depth_key, vf_all(frustum->near_key)) & vf_eq(x, y - y + x);
        left = vf_min(left, x), right = vf_max(right, x), top = vf_min(top, y), bottom = vf_max(bottom, y);
        nearest = vf_max(nearest, depth_key);
    }
    if (is_single) {
        left = vf_fold_min(left), top = vf_fold_min(top), right = -vf_fold_min(-right), bottom = -vf_fold_min(-bottom);
        nearest = -vf_fold_min(-nearest), bounded = fold_max(bounded);
    }
    margin += PR_SUBPIXELS / 8;
    left -= margin, top -= margin, right += margin, bottom += margin, nearest += vf_abs(nearest) * 1e-5f;
    const float *sample_box = frustum->sample_box;
    culled |= bounded & (vf_lt(right, vf_all(sample_box[0])) | vf_lt(bottom, vf_all(sample_box[1])) |
                         vf_gt(left, vf_all(sample_box[2])) | vf_gt(top, vf_all(sample_box[3])) |
                         vf_lt(nearest, vf_all(frustum->far_key)));
    if (vi_bits(bounded) != 0xFF) {
        const float *x = matrix, *y = matrix + 4, *k = matrix + 8, *w = matrix + 12;
        culled |= ~bounded & (is_outside(w, frustum->near_key, k, -1, centre, extent) |
                              is_outside(x, 1, w, margin - sample_box[0], centre, extent) |
                              is_outside(y, 1, w, margin - sample_box[1], centre, extent) |
                              is_outside(x, -1, w, margin + sample_box[2], centre, extent) |
                              is_outside(y, -1, w, margin + sample_box[3], centre, extent));
    }
    vf_store(out->left, left), vf_store(out->top, top), vf_store(out->right, right), vf_store(out->bottom, bottom);
    vf_store(out->nearest, nearest);
    return vi_bits(~culled) | vi_bits(~bounded) << 8;
}

unsigned PR_KERNEL(cull_clusters)(const PrClusterBounds *bounds, const float *matrix, const float *eye,
                                  const PrFrustum *frustum, float margin, PrFootprints *out) {
    return cull_boxes(bounds, 0, matrix, eye, frustum, margin, out);
}

unsigned PR_KERNEL(cull_first)(const PrClusterBounds *bounds, const float *matrix, const PrFrustum *frustum,
                               float margin, PrFootprints *out) {
    return cull_boxes(bounds, 1, matrix, NULL, frustum, margin, out) & 0x101;
}

void PR_KERNEL(measure_groups)(const PrCluster *cluster, const PrVertex *vertices, PrFootprints *out) {
    check_cluster(cluster);
    for (int group = 0; 8 * group < cluster->primitive_count; group++) {
        vf left = vf_all(PR_INFINITY), top = left, right = -left, bottom = right, nearest = right;
        for (int i = 0; i < 3; i++) {
            Corner corner = gather_corner(vertices, corners_of(cluster, group) + i);
            vi clipped = ~vf_eq(corner.x, corner.x); /* all ones is a NaN, which the minimum and maximum skip */
            vf y = (vf)((vi)corner.y | clipped), depth_key = (vf)((vi)corner.depth_key | clipped);
            left = vf_min(corner.x, left), right = vf_max(corner.x, right), top = vf_min(y, top);
            bottom = vf_max(y, bottom), nearest = vf_max(depth_key, nearest);
        }
        PrFootprints *to = out + group / 8;
        to->left[group % 8] = vf_smallest(left), to->top[group % 8] = vf_smallest(top);
        to->right[group % 8] = vf_largest(right), to->bottom[group % 8] = vf_largest(bottom);
        to->nearest[group % 8] = vf_largest(nearest);
    }
}
