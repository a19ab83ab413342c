/* Divides a geometry's primitives into clusters (cluster.h) of neighbours. */
#ifndef PR_PARTITION_H
#define PR_PARTITION_H

#include "buffer.h"
#include "geometry/cluster.h"

typedef struct {
    const void *positions; /* rows of three floats or doubles */
    const uint32_t *indices;
    int64_t vertex_count, primitive_count;
    int is_double, corners;
} PrMesh;

/* A cluster's part of the arrays below. */
typedef struct {
    int64_t first_vertex, first_group, first_row;
    int32_t vertex_count, primitive_count;
} PrSpan;

/* The contents are as PrCluster describes. */
typedef struct {
    PrBuffer spans, vertices, corners, rows;
    int64_t count, vertex_slots, groups;
} PrPartition;

/* mesh_box           the box of all positions: three lows, then three highs
 * partition          fills a zeroed `out`, whose buffers the caller releases, and returns 0 if memory ran out. An index
 *                    out of range counts as the last vertex. `ordered` keeps the primitives' own order.
 * gather_positions   copies a cluster's positions, less `origin`, into its own form */
#define PR_PARTITION_KERNELS(X)                                                                                        \
    X(void, mesh_box, (const PrMesh *mesh, double *box))                                                               \
    X(int, partition, (const PrMesh *mesh, int ordered, int threads, PrPartition *out))                                \
    X(void, gather_positions,                                                                                          \
      (const PrMesh *mesh, const double *origin, const uint32_t *vertices, int count, float *out))

#endif
