/* Clustering: reads a geometry's positions and indices (PrMesh), for the other files of this folder. */
#ifndef PR_MESH_H
#define PR_MESH_H

#include "kernels.h"

static inline double coordinate(const PrMesh *mesh, size_t index) {
    return mesh->is_double ? ((const double *)mesh->positions)[index] : ((const float *)mesh->positions)[index];
}

/* Null indices stand for 0, 1, 2 and so on. */
static inline uint32_t vertex_of(const PrMesh *mesh, size_t row, int corner) {
    size_t place = row * (size_t)mesh->corners + (size_t)corner;
    uint32_t vertex = mesh->indices ? mesh->indices[place] : (uint32_t)place;
    return vertex < mesh->vertex_count ? vertex : (uint32_t)(mesh->vertex_count - 1);
}

/* An item is a primitive's Morton code << 32 | its row. Both return 0 if memory ran out.
 *
 * morton_order     fills `items` with one for each primitive, in ascending order
 * morton_refine    takes items that share a code, gives them codes in a grid of their own, and sorts them again */
int PR_KERNEL(morton_order)(const PrMesh *mesh, int threads, uint64_t *items);
int PR_KERNEL(morton_refine)(const PrMesh *mesh, int threads, uint64_t *items, size_t count);

#endif
