/* Rasterization: the depth test for the single samples that thin_triangles.c and points.c list. They cover so little
 * of a block that testing whole blocks (depth_test.h) would waste most of each vector. The result is the same. */
#ifndef PR_SAMPLE_LIST_H
#define PR_SAMPLE_LIST_H

#include "raster/blocks.h"

#define PR_SAMPLE_FLOATS ((int)(sizeof(PrSamples) / sizeof(float)))

/* Where the depth key of a pixel's first sample lies in the visibility buffer, counted in floats. */
PR_INLINE vi place_of_pixel(vi column, vi row, int sample_count) {
    vi block = (row >> 1 << 4) + (column >> 2);
    return vi_dot16(block & (PR_BLOCKS - 1), vi_all(sample_count * PR_SAMPLE_FLOATS)) + ((row & 1) << 2) + (column & 3);
}

/* `samples` is one sample of the tile's first block. Samples may repeat, so they are tested one by one. */
PR_INLINE void test_samples(PrSamples *samples, const int32_t *places, const float *keys, const int32_t *ids,
                            int count) {
    for (int i = 0; i < count; i++) {
        PR_ASSERT_RANGE(places[i], 0, PR_BLOCKS * PR_MAX_SAMPLES * PR_SAMPLE_FLOATS - 9);
        float *stored_key = (float *)samples + (uint32_t)places[i], old_key = *stored_key, key = keys[i];
        int32_t *stored_id = (int32_t *)stored_key + offsetof(PrSamples, id) / sizeof(float), old_id = *stored_id;
        if (__builtin_expect(key == old_key, 0)) {
            *stored_id = ids[i] > old_id ? ids[i] : old_id;
            continue;
        }
        /* Without a branch, because which one is nearer cannot be predicted. */
        *stored_id = old_id ^ ((old_id ^ ids[i]) & -(int32_t)(key > old_key));
        *stored_key = key > old_key ? key : old_key;
    }
}

#endif
