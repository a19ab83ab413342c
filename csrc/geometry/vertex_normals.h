/* Before the pipeline: takes a mesh's positions and indices, and gives each vertex the mean of its faces' normals. Each
 * is weighted by the face's angle at that vertex, so the result does not depend on how a polygon was cut into
 * triangles (Thürmer and Wüthrich's weights).
 *
 * A call owns a range of the vertices, and adds their faces in the order of the rows. So the sums are the same however
 * the vertices are shared among threads. */
#ifndef PR_VERTEX_NORMALS_H
#define PR_VERTEX_NORMALS_H

#pragma GCC diagnostic ignored "-Wpsabi" /* no vector crosses a call: they are all inlined */

#include "geometry/partition.h"
#include "simd/elementary.h"

#define PR_FACE_RUN 128
#define PR_THINNEST_FACE 2.5e-7f /* height over length, under which a face's normal is only rounding error */

/* Faces that are worked out together. */
typedef struct {
    const uint32_t *corners[PR_FACE_RUN];
    float edges[6][PR_FACE_RUN]; /* from the first corner to the second, and to the third */
    float normals[3][PR_FACE_RUN], angles[3][PR_FACE_RUN];
} PrFaceRun;

/* Float64 positions are subtracted before they are rounded, which keeps the detail of a mesh far from its origin. */
PR_INLINE void pr_read_edges(const void *positions, int is_double, const uint32_t *corners, PrFaceRun *run, int face) {
    const size_t a = 3 * (size_t)corners[0], b = 3 * (size_t)corners[1], c = 3 * (size_t)corners[2];
    const double *doubles = positions;
    const float *floats = positions;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        run->edges[k][face] = is_double ? (float)(doubles[b + k] - doubles[a + k]) : floats[b + k] - floats[a + k];
        run->edges[3 + k][face] = is_double ? (float)(doubles[c + k] - doubles[a + k]) : floats[c + k] - floats[a + k];
    }
    run->corners[face] = corners;
}

/* atan2(sine, cosine) for a sine above 0, within 2e-5. That is enough for a weight, and quicker than vf_atan2. The
 * polynomial is a least-squares fit of atan(t) that is exact at 1, so a narrow angle is right to 0.2% of itself. */
PR_INLINE vf pr_corner_angle(vf sine, vf cosine) {
    vf t = (vf_abs(cosine) - sine) / vf_max(vf_abs(cosine) + sine, vf_all(FLT_MIN)), t2 = t * t;
    vf arctangent =
        t * (PR_PI / 4 + (1.0f - t2) * (((-0.01991874f * t2 + 0.06327810f) * t2 - 0.11550508f) * t2 + 0.21444338f));
    return PR_PI / 2 - (vf)((vi)(PR_PI / 4 + arctangent) ^ ((vi)cosine & INT32_MIN));
}

/* Eight faces from `first`. One with no area gets a normal of zero. */
PR_INLINE void pr_measure_faces(PrFaceRun *run, int first) {
    vf ux = vf_load(run->edges[0] + first), uy = vf_load(run->edges[1] + first), uz = vf_load(run->edges[2] + first);
    vf vx = vf_load(run->edges[3] + first), vy = vf_load(run->edges[4] + first), vz = vf_load(run->edges[5] + first);
    /* Scaled to about 1, since the squared area goes with the fourth power of the size. */
    vf size = vf_max(vf_abs(ux) + vf_abs(uy) + vf_abs(uz), vf_abs(vx) + vf_abs(vy) + vf_abs(vz));
    vf scale = 1.0f / vf_max(size, vf_all(FLT_MIN));
    ux *= scale, uy *= scale, uz *= scale, vx *= scale, vy *= scale, vz *= scale;
    vf x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx, length = vf_sqrt(x * x + y * y + z * z);
    vf inverse = vf_keep(vf_gt(length, vf_all(PR_THINNEST_FACE)), 1.0f / length);
    vf_store(run->normals[0] + first, x * inverse);
    vf_store(run->normals[1] + first, y * inverse);
    vf_store(run->normals[2] + first, z * inverse);
    /* The cross product of any two edges has the same length. */
    vf at_first = pr_corner_angle(length, ux * vx + uy * vy + uz * vz);
    vf at_second = pr_corner_angle(length, ux * (ux - vx) + uy * (uy - vy) + uz * (uz - vz));
    vf_store(run->angles[0] + first, at_first);
    vf_store(run->angles[1] + first, at_second);
    vf_store(run->angles[2] + first, vf_max(PR_PI - at_first - at_second, vf_all(PR_THINNEST_FACE)));
}

PR_INLINE void pr_add_faces(PrFaceRun *run, int faces, uint32_t first, uint32_t count, float *sums) {
    for (int face = 0; face < faces; face += PR_LANES)
        pr_measure_faces(run, face);
    for (int face = 0; face < faces; face++) {
        const float x = run->normals[0][face], y = run->normals[1][face], z = run->normals[2][face];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = run->corners[face][k];
            float angle = run->angles[k][face], *sum = sums + 3 * (size_t)vertex;
            if (vertex - first < count)
                sum[0] += angle * x, sum[1] += angle * y, sum[2] += angle * z;
        }
    }
}

/* Fills `count` rows of `normals` from `first`, with unit vectors, or with zero for a vertex in no face that has an
 * area. A face with an index out of range is left out. */
static void pr_vertex_normals(const PrMesh *mesh, uint32_t first, uint32_t count, float *normals) {
    const uint32_t vertices = (uint32_t)mesh->vertex_count;
    const uint32_t *corners = mesh->indices, *end = corners + 3 * mesh->primitive_count;
    const void *positions = mesh->positions;
    const int is_double = mesh->is_double;
    PrFaceRun run = {0};
    float *own = normals + 3 * (size_t)first;
    memset(own, 0, 3 * (size_t)count * sizeof *own);
    while (corners < end) {
        int faces = 0;
        for (; corners < end && faces < PR_FACE_RUN; corners += 3) {
            if (corners[0] - first >= count && corners[1] - first >= count && corners[2] - first >= count)
                continue;
            if (corners[0] >= vertices || corners[1] >= vertices || corners[2] >= vertices)
                continue;
            if (is_double)
                pr_read_edges(positions, 1, corners, &run, faces++);
            else
                pr_read_edges(positions, 0, corners, &run, faces++);
        }
        pr_add_faces(&run, faces, first, count, normals);
    }
    for (float *sum = own; sum < own + 3 * (size_t)count; sum += 3) {
        float length = __builtin_sqrtf(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
        float inverse = length > 0 ? 1 / length : 0;
        sum[0] *= inverse, sum[1] *= inverse, sum[2] *= inverse;
    }
}

#endif
