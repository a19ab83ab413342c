/* Clustering: takes a geometry's positions, in float32 or float64. Gives their bounding box, and each cluster's own
 * float32 copy, which culling and projection read. */
#include "geometry/mesh.h"

/* Four vertices at a time: twelve numbers fill whole vectors, so the compiler can vectorise the loop. */
#define BOX_OF(type)                                                                                                   \
    const type *values = mesh->positions;                                                                              \
    type low[12], high[12];                                                                                            \
    for (int k = 0; k < 12; k++)                                                                                       \
        low[k] = high[k] = values[k % 3];                                                                              \
    for (; i + 12 <= count; i += 12)                                                                                   \
        _Pragma("GCC unroll 1") for (int k = 0; k < 12; k++) {                                                         \
            low[k] = values[i + k] < low[k] ? values[i + k] : low[k];                                                  \
            high[k] = values[i + k] > high[k] ? values[i + k] : high[k];                                               \
        }                                                                                                              \
    for (int k = 0; k < 12; k++)                                                                                       \
        widen(box, k % 3, low[k]), widen(box, k % 3, high[k]);

static inline void widen(double box[6], int64_t axis, double value) {
    box[axis] = value < box[axis] ? value : box[axis];
    box[3 + axis] = value > box[3 + axis] ? value : box[3 + axis];
}

void PR_KERNEL(mesh_box)(const PrMesh *mesh, double *box) {
    int64_t i = 0, count = 3 * mesh->vertex_count;
    for (size_t k = 0; k < 6; k++)
        box[k] = count ? coordinate(mesh, k % 3) : 0;
    if (count && mesh->is_double) {
        BOX_OF(double)
    } else if (count) {
        BOX_OF(float)
    }
    for (; i < count; i++)
        widen(box, i % 3, coordinate(mesh, (size_t)i));
}

void PR_KERNEL(gather_positions)(const PrMesh *given, const double *origin, const uint32_t *vertices, int count,
                                 float *out) {
    PR_ASSERT_EACH(i, (count + 7) / 8 * 8, vertices[i] < given->vertex_count);
    const PrMesh mesh = *given;
    const double from[3] = {origin[0], origin[1], origin[2]};
    /* A cloud's rows are in no order, so nearly every one misses the cache. Asked for together, the misses overlap. */
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const char *)mesh.positions +
                           vertices[i] * (mesh.is_double ? 3 * sizeof(double) : 3 * sizeof(float)));
    for (int first = 0; first < count; first += 8, out += 24)
        for (int lane = 0; lane < 8; lane++)
            for (size_t axis = 0; axis < 3; axis++)
                out[8 * axis + (size_t)lane] =
                    (float)(coordinate(&mesh, 3 * (size_t)vertices[first + lane] + axis) - from[axis]);
}
