/* Projection, with a user's vertex shader. Takes a cluster's positions and attributes into the shader's registers.
 * After it has run, its varyings are copied out again as a table, for shade/records.c. */
#include "raster/blocks.h"

void PR_KERNEL(load_positions)(const PrCluster *cluster, const double *origin, int width, float *registers) {
    for (int first = 0; first < cluster->vertex_count; first += 8)
        for (int axis = 0; axis < width; axis++)
            vf_store(registers + axis * PR_PACKET + first,
                     axis < 3 ? vf_load(cluster->positions + 3 * first + 8 * axis) + (float)origin[axis] : vf_all(1));
}

void PR_KERNEL(load_attribute)(const PrCluster *cluster, const float *values, int given_width, int white, int width,
                               float *registers) {
    PR_ASSERT_RANGE(width, 1, 4);
    PR_ASSERT(!values || (1 <= given_width && given_width <= 4));
    for (int first = 0; first < cluster->vertex_count; first += 8) {
        vf v[4] = {vf_all((float)white), vf_all((float)white), vf_all((float)white), vf_all(1)};
        if (values) {
            const uint32_t *rows = cluster->vertices + first;
            for (int i = 0; i < 4; i++)
                v[i] = vf_join(row_of(values, rows[i], given_width), row_of(values, rows[i + 4], given_width));
            vf_transpose(v);
        }
        for (int i = 0; i < width; i++)
            vf_store(registers + i * PR_PACKET + first, v[i]);
    }
}

void PR_KERNEL(tabulate)(const float *registers, int width, int count, float *table) {
    PR_ASSERT(1 <= width && width <= 4 && count <= PR_CLUSTER_SIZE);
    for (int first = 0; first < count; first += 8) {
        vf v[4];
        for (int i = 0; i < 4; i++)
            v[i] = i < width ? vf_load(registers + i * PR_PACKET + first) : vf_all(0);
        vf_scatter4(table + 4 * first, 4, v[0], v[1], v[2], v[3]);
    }
}
