/* Clustering: the contract. It takes a geometry's arrays (PrMesh) and gives the arrays that its clusters (cluster.h)
 * point into (PrPartition). It runs on a geometry's first render. */
#ifndef PR_PARTITION_H
#define PR_PARTITION_H

#include "buffer.h"
#include "geometry/cluster.h"

typedef struct {
    const void *positions; /* rows of three floats or doubles */
    const uint32_t *indices;
    int64_t vertex_count, primitive_count;
    int is_double, corners; /* 1, 2 or 3 corners: points, lines or triangles */
} PrMesh;

/* Where one cluster's data lies in the arrays of a PrPartition. */
typedef struct {
    int64_t first_vertex, first_group, first_row;
    int32_t vertex_count, primitive_count;
} PrSpan;

/* A PrSpan for each of `count` clusters, and the arrays that PrCluster describes. `vertex_slots` and `groups` are the
 * lengths of `vertices` and `corners`, in which each cluster is padded to a multiple of eight. */
typedef struct {
    PrBuffer spans, vertices, corners, rows;
    int64_t count, vertex_slots, groups;
} PrPartition;

/* mesh_box           the box of all positions: three lows, then three highs
 * partition          fills a zeroed `out`, whose buffers the caller releases, and returns 0 if memory ran out. An index
 *                    out of range counts as the last vertex. `ordered` keeps the primitives' own order.
 * gather_positions   copies a cluster's positions, minus `origin`, into the layout of PrCluster.positions */
#define PR_PARTITION_KERNELS(X)                                                                                        \
    X(void, mesh_box, (const PrMesh *mesh, double *box))                                                               \
    X(int, partition, (const PrMesh *mesh, int ordered, int threads, PrPartition *out))                                \
    X(void, gather_positions,                                                                                          \
      (const PrMesh *mesh, const double *origin, const uint32_t *vertices, int count, float *out))

#endif
