/* Before the pipeline: takes a mesh's positions and indices, and gives each vertex the mean of its faces' normals,
 * weighted by their areas. Those weights come free with the cross product; angles would cost as much as a frame.
 *
 * A call owns a range of the vertices, and adds their faces in the order of the rows. So the sums are the same however
 * the vertices are shared among threads. */
#ifndef PR_VERTEX_NORMALS_H
#define PR_VERTEX_NORMALS_H

#include <float.h>

#include "geometry/partition.h"
#include "simd/simd.h"

#define PR_SIZING_FACES 64 /* from which a mesh's scale is found */
#define PR_FACES_A_RANGE 1024
#define PR_BYTES_AHEAD 2048 /* of prefetching; most meshes use their vertices roughly in order */

typedef float PrXyz __attribute__((vector_size(16), aligned(4), may_alias)); /* the last lane is unused */

/* Float64 positions are subtracted before they are rounded, which keeps the detail of a mesh far from its origin. */
static inline PrXyz pr_edge(const PrMesh *mesh, size_t from, size_t to) {
    if (mesh->is_double) {
        const double *a = (const double *)mesh->positions + 3 * from, *b = (const double *)mesh->positions + 3 * to;
        return (PrXyz){(float)(b[0] - a[0]), (float)(b[1] - a[1]), (float)(b[2] - a[2])};
    }
    const float *a = (const float *)mesh->positions + 3 * from, *b = (const float *)mesh->positions + 3 * to;
    return (PrXyz){b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

/* The same, but quicker: it reads one number past each vertex, so neither may be the last. */
static inline PrXyz pr_inner_edge(const PrMesh *mesh, size_t from, size_t to) {
    if (mesh->is_double) {
        typedef double Xyz __attribute__((vector_size(32), aligned(8), may_alias));
        const double *doubles = mesh->positions;
        return __builtin_convertvector(*(const Xyz *)(doubles + 3 * to) - *(const Xyz *)(doubles + 3 * from), PrXyz);
    }
    const float *floats = mesh->positions;
    return *(const PrXyz *)(floats + 3 * to) - *(const PrXyz *)(floats + 3 * from);
}

static inline PrXyz pr_cross(PrXyz u, PrXyz v) {
    PrXyz zxy = u * (PrXyz){v[1], v[2], v[0], v[0]} - (PrXyz){u[1], u[2], u[0], u[0]} * v;
    return (PrXyz){zxy[1], zxy[2], zxy[0], zxy[0]};
}

static inline void pr_add_to_row(float *row, PrXyz value) {
    row[0] += value[0], row[1] += value[1], row[2] += value[2];
}

/* What brings the edges of a sample of the faces to about 1, so that areas fit float32 in any unit of length. It goes
 * by the mean of their exponents, which a few huge or tiny faces hardly move. */
static float pr_edge_scale(const PrMesh *mesh) {
    int exponents = 0, count = 0, exponent;
    for (uint32_t i = 0; i < PR_SIZING_FACES && mesh->primitive_count; i++) {
        /* Steps of the golden ratio, as a 32-bit fraction, fall in step with no pattern in the rows. */
        const uint32_t *face =
            mesh->indices + 3 * ((uint64_t)(i * 0x9E3779B9u) * (uint64_t)mesh->primitive_count >> 32);
        if (face[0] >= mesh->vertex_count || face[1] >= mesh->vertex_count)
            continue;
        PrXyz edge = pr_edge(mesh, face[0], face[1]);
        float size = __builtin_fabsf(edge[0]) + __builtin_fabsf(edge[1]) + __builtin_fabsf(edge[2]);
        if (size >= FLT_MIN)
            __builtin_frexpf(size, &exponent), exponents += exponent, count++;
    }
    return count ? __builtin_ldexpf(1, -exponents / count) : 1;
}

#define PR_LEAST_SQUARE 1e-30f /* a length's square between this and its inverse is exact enough in float32 */

static void pr_normalize_row(float *row) {
    const float quick = row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
    if (quick > PR_LEAST_SQUARE && quick < 1 / PR_LEAST_SQUARE) {
        const float inverse = 1 / __builtin_sqrtf(quick);
        row[0] *= inverse, row[1] *= inverse, row[2] *= inverse;
        return;
    }
    double x = row[0], y = row[1], z = row[2], square = x * x + y * y + z * z;
    if (square > 0 && square <= DBL_MAX) {
        double inverse = 1 / __builtin_sqrt(square);
        row[0] = (float)(x * inverse), row[1] = (float)(y * inverse), row[2] = (float)(z * inverse);
    } else {
        row[0] = row[1] = row[2] = 0;
    }
}

/* The same for PR_LANES rows, and one more float that it reads. */
PR_INLINE void pr_normalize_rows(float *rows) {
    vf v[4];
    PR_GATHER4(v, rows + 3 * lane);
    const vf squares = v[0] * v[0] + v[1] * v[1] + v[2] * v[2], inverses = 1.0f / vf_sqrt(squares);
    if (vi_bits(vf_gt(squares, vf_all(PR_LEAST_SQUARE)) & vf_lt(squares, vf_all(1 / PR_LEAST_SQUARE))) !=
        PR_ALL_LANES) {
        for (int lane = 0; lane < PR_LANES; lane++)
            pr_normalize_row(rows + 3 * lane);
        return;
    }
    for (int k = 0; k < PR_LANES / 4; k++, rows += 12) {
        const vf4 s = vf_four(inverses, k);
        vf4_store(rows, vf4_load(rows) * (vf4){s[0], s[0], s[0], s[1]});
        vf4_store(rows + 4, vf4_load(rows + 4) * (vf4){s[1], s[1], s[2], s[2]});
        vf4_store(rows + 8, vf4_load(rows + 8) * (vf4){s[2], s[3], s[3], s[3]});
    }
}

/* Adds the normals of some faces to those of their vertices that are among the `count` from `first`. */
PR_INLINE void pr_add_faces(PrMesh mesh, int is_double, const uint32_t *face, size_t face_count, float scale,
                            size_t first, size_t count, float *normals) {
    mesh.is_double = is_double; /* a constant, so that each kind of position gets a loop of its own */
    const size_t vertices = (size_t)mesh.vertex_count, inner = count ? count - 1 : 0;
    for (const uint32_t *end = face + 3 * face_count; face < end; face += 3) {
        const size_t a = face[0], b = face[1], c = face[2];
        if (a - first < inner && b - first < inner && c - first < inner) { /* the usual case */
            __builtin_prefetch((void *)((uintptr_t)mesh.positions + (12 * b << is_double) + PR_BYTES_AHEAD));
            __builtin_prefetch((void *)((uintptr_t)face + PR_BYTES_AHEAD));
            PrXyz normal = pr_cross(pr_inner_edge(&mesh, a, b) * scale, pr_inner_edge(&mesh, a, c) * scale);
            pr_add_to_row(normals + 3 * a, normal), pr_add_to_row(normals + 3 * b, normal);
            pr_add_to_row(normals + 3 * c, normal);
        } else if ((a - first < count || b - first < count || c - first < count) && a < vertices && b < vertices &&
                   c < vertices) {
            PrXyz normal = pr_cross(pr_edge(&mesh, a, b) * scale, pr_edge(&mesh, a, c) * scale);
            if (a - first < count)
                pr_add_to_row(normals + 3 * a, normal);
            if (b - first < count)
                pr_add_to_row(normals + 3 * b, normal);
            if (c - first < count)
                pr_add_to_row(normals + 3 * c, normal);
        }
    }
}

/* Fills `count` rows of `normals` from `first` with unit vectors, or with zero where the sum has no direction. A face
 * with an index out of range is left out. `ranges` is NULL, or has the lowest and the highest index of each
 * PR_FACES_A_RANGE faces, which saves reading those that other threads add. */
static void pr_vertex_normals(const PrMesh *mesh, const uint32_t *ranges, size_t first, size_t count, float *normals) {
    const float scale = pr_edge_scale(mesh);
    const size_t faces = (size_t)mesh->primitive_count;
    float *own = normals + 3 * first;
    memset(own, 0, 3 * count * sizeof *own);
    for (size_t range = 0, done = 0; done < faces; range++, done += PR_FACES_A_RANGE) {
        if (ranges && (ranges[2 * range] >= first + count || ranges[2 * range + 1] < first))
            continue;
        const size_t some = faces - done < PR_FACES_A_RANGE ? faces - done : PR_FACES_A_RANGE;
        if (mesh->is_double)
            pr_add_faces(*mesh, 1, mesh->indices + 3 * done, some, scale, first, count, normals);
        else
            pr_add_faces(*mesh, 0, mesh->indices + 3 * done, some, scale, first, count, normals);
    }
    size_t row = 0;
    for (; row + PR_LANES < count; row += PR_LANES)
        pr_normalize_rows(own + 3 * row);
    for (; row < count; row++)
        pr_normalize_row(own + 3 * row);
}

#endif
