/* Differentiable interpolation. Takes `rast` and a table of vertex attributes, and gives each pixel the weighted sum of
 * its triangle's three rows, and that sum's derivatives across the image. One pixel at a time. */
#define PR_WIDE
#include "differentiable/channels.h"

/* The lanes that show a triangle, of `count` pixels from `first`. rows[i] gets the vertex at corner i. */
PR_INLINE unsigned find_rows(const PrAttributeJob *job, size_t first, int count, int32_t rows[3][PR_LANES],
                             int *is_valid) {
    vf rast[4];
    load_pixels(job->rast + 4 * first, 4, count, rast);
    vi triangles = triangles_named(&job->mesh, rast[3], is_valid);
    unsigned lanes = vi_bits(triangles) ^ PR_ALL_LANES;
    if (lanes)
        vertices_of(&job->mesh, vi_max(triangles, vi_all(0)), rows);
    return lanes;
}

PR_INLINE void interpolate_pixel(const PrAttributeJob *job, size_t pixel, const float *const corner[3], int channels) {
    float u = job->rast[4 * pixel], v = job->rast[4 * pixel + 1];
    for (int c = 0; c < channels; c += 4) {
        int left = channels - c;
        /* Measured from the last corner, so that an attribute that does not vary comes out exactly. */
        vf4 last = load_four(corner[2] + c, left);
        vf4 change = u * (load_four(corner[0] + c, left) - last) + v * (load_four(corner[1] + c, left) - last);
        store_four(job->out + pixel * (size_t)channels + c, left, last + change);
    }
    for (int k = 0; k < job->derived_count; k++) {
        int c = job->derived[k];
        vf4 by_u = load_four(job->rast_db + 4 * pixel, 2), by_v = load_four(job->rast_db + 4 * pixel + 2, 2);
        vf4 derivatives = by_u * (corner[0][c] - corner[2][c]) + by_v * (corner[1][c] - corner[2][c]);
        store_four(job->out_da + 2 * (pixel * (size_t)job->derived_count + (size_t)k), 2, derivatives);
    }
}

PR_INLINE int interpolate_pixels(const PrAttributeJob *job, size_t image, size_t first, int count, int channels) {
    const float *table = job->attributes + image * job->attribute_stride;
    int is_valid = 1;
    for (; count > 0; first += PR_LANES, count -= PR_LANES) {
        int32_t rows[3][PR_LANES];
        int here = smaller(count, PR_LANES);
        unsigned lanes = find_rows(job, first, here, rows, &is_valid);
        if (lanes != PR_ALL_LANES) {
            clear_pixels(job->out, first, channels, here);
            clear_pixels(job->out_da, first, 2 * job->derived_count, here);
        }
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            const float *corner[3];
            for (int i = 0; i < 3; i++)
                corner[i] = table + (size_t)rows[i][lane] * (size_t)channels;
            interpolate_pixel(job, first + (size_t)lane, corner, channels);
        }
    }
    return is_valid;
}

int PR_KERNEL(interpolate_attributes)(const PrAttributeJob *given, size_t image, size_t first, int count) {
    const PrAttributeJob job = *given; /* a copy, which the compiler knows that no store changes */
    return BY_CHANNELS(job.channels, interpolate_pixels, &job, image, first, count);
}

/* `at` is where each corner's row starts, in `table` and in `sums`. */
PR_INLINE void through_values(const PrAttributeJob *job, size_t pixel, const float *table, const size_t at[3],
                              float *sums, int channels) {
    float u = job->rast[4 * pixel], v = job->rast[4 * pixel + 1], weights[3] = {u, v, 1.0f - u - v};
    vf4 by_u = {0}, by_v = {0};
    for (int c = 0; c < channels; c += 4) {
        int left = channels - c;
        vf4 grad = load_four(job->grad_out + pixel * (size_t)channels + c, left);
        if (job->grad_rast) {
            vf4 last = load_four(table + at[2] + c, left);
            by_u += grad * (load_four(table + at[0] + c, left) - last);
            by_v += grad * (load_four(table + at[1] + c, left) - last);
        }
        for (int i = 0; sums && i < 3; i++)
            add_four(sums + at[i] + c, left, grad * weights[i]);
    }
    if (job->grad_rast)
        store_four(job->grad_rast + 4 * pixel, 2, (vf4){sum_of_four(by_u), sum_of_four(by_v)});
}

PR_INLINE void through_derivatives(const PrAttributeJob *job, size_t pixel, const float *table, const size_t at[3],
                                   float *sums) {
    vf4 rast_db = vf4_load(job->rast_db + 4 * pixel), grad_db = {0};
    for (int k = 0; k < job->derived_count; k++) {
        size_t c = (size_t)job->derived[k];
        const float *pair = job->grad_out_da + 2 * (pixel * (size_t)job->derived_count + (size_t)k);
        vf4 grad = {pair[0], pair[1], pair[0], pair[1]}, products = grad * rast_db;
        float by_u = table[at[0] + c] - table[at[2] + c], by_v = table[at[1] + c] - table[at[2] + c];
        grad_db += grad * (vf4){by_u, by_u, by_v, by_v};
        if (sums) {
            float first = products[0] + products[1], second = products[2] + products[3];
            sums[at[0] + c] += first, sums[at[1] + c] += second, sums[at[2] + c] -= first + second;
        }
    }
    if (job->grad_rast_db)
        vf4_store(job->grad_rast_db + 4 * pixel, grad_db);
}

PR_INLINE int pixel_gradients(const PrAttributeJob *job, size_t image, size_t first, int count, float *sums,
                              int channels) {
    const float *table = job->attributes + image * job->attribute_stride;
    int is_valid = 1;
    for (; count > 0; first += PR_LANES, count -= PR_LANES) {
        int32_t rows[3][PR_LANES];
        int here = smaller(count, PR_LANES);
        clear_pixels(job->grad_rast, first, 4, here), clear_pixels(job->grad_rast_db, first, 4, here);
        for (unsigned lanes = find_rows(job, first, here, rows, &is_valid); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            size_t at[3];
            for (int i = 0; i < 3; i++)
                at[i] = (size_t)rows[i][lane] * (size_t)channels;
            if (job->grad_out)
                through_values(job, first + (size_t)lane, table, at, sums, channels);
            if (job->grad_out_da)
                through_derivatives(job, first + (size_t)lane, table, at, sums);
        }
    }
    return is_valid;
}

int PR_KERNEL(interpolate_backward)(const PrAttributeJob *given, size_t image, size_t first, int count, float *sums) {
    const PrAttributeJob job = *given;
    return BY_CHANNELS(job.channels, pixel_gradients, &job, image, first, count, sums);
}
