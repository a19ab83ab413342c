/* Clustering: reads a geometry's positions and indices (PrMesh), for the other files of this folder. */
#ifndef PR_MESH_H
#define PR_MESH_H

#include "kernels.h"

static inline double coordinate(const PrMesh *mesh, size_t index) {
    return mesh->is_double ? ((const double *)mesh->positions)[index] : ((const float *)mesh->positions)[index];
}

static inline uint32_t vertex_of(const PrMesh *mesh, size_t row, int corner) {
    uint32_t vertex = mesh->indices[row * (size_t)mesh->corners + (size_t)corner];
    return vertex < mesh->vertex_count ? vertex : (uint32_t)(mesh->vertex_count - 1);
}

/* Fills `items` with Morton code << 32 | row for each primitive, in ascending order. Returns 0 if memory ran out. */
int PR_KERNEL(morton_order)(const PrMesh *mesh, int threads, PrBuffer *items);

#endif
