/* Differentiable interpolation. Takes `rast` and a table of vertex attributes, and gives each pixel the weighted sum of
 * its triangle's three rows, and that sum's derivatives across the image. One pixel at a time. */
#define PR_WIDE
#include "differentiable/channels.h"

/* The lanes that show a triangle, of `count` pixels from `first`. rows[i] gets the vertex at corner i. */
PR_INLINE unsigned find_rows(const PrAttributeArguments *args, size_t first, int count, int32_t rows[3][PR_LANES],
                             int *is_valid) {
    vf rast[4];
    load_pixels(args->rast + 4 * first, 4, count, rast);
    vi triangles = triangles_named(&args->mesh, rast[3], is_valid);
    unsigned lanes = vi_bits(triangles) ^ PR_ALL_LANES;
    if (lanes)
        vertices_of(&args->mesh, vi_max(triangles, vi_all(0)), rows);
    return lanes;
}

/* Writes up to four channels' derivatives in pairs, given how the channels change with u and v. */
PR_INLINE void store_derivatives(float *to, int left, const float *rast_db, vf4 by_u, vf4 by_v) {
    vf4 by_x = rast_db[0] * by_u + rast_db[2] * by_v, by_y = rast_db[1] * by_u + rast_db[3] * by_v;
    store_four(to, left > 1 ? 4 : 2, (vf4){by_x[0], by_y[0], by_x[1], by_y[1]});
    if (left > 2)
        store_four(to + 4, left > 3 ? 4 : 2, (vf4){by_x[2], by_y[2], by_x[3], by_y[3]});
}

PR_INLINE void interpolate_pixel(const PrAttributeArguments *args, size_t pixel, const float *const corner[3],
                                 int channels) {
    float u = args->rast[4 * pixel], v = args->rast[4 * pixel + 1];
    for (int c = 0; c < channels; c += 4) {
        int left = channels - c;
        size_t at = pixel * (size_t)channels + (size_t)c;
        /* Measured from the last corner, so that an attribute that does not vary comes out exactly. */
        vf4 last = load_four(corner[2] + c, left);
        vf4 by_u = load_four(corner[0] + c, left) - last, by_v = load_four(corner[1] + c, left) - last;
        store_four(args->out + at, left, last + (u * by_u + v * by_v));
        if (args->derives_all)
            store_derivatives(args->out_da + 2 * at, left, args->rast_db + 4 * pixel, by_u, by_v);
    }
    for (int k = 0; !args->derives_all && k < args->derived_count; k++) {
        int c = args->derived[k];
        store_derivatives(args->out_da + 2 * (pixel * (size_t)args->derived_count + (size_t)k), 1,
                          args->rast_db + 4 * pixel, (vf4){corner[0][c] - corner[2][c]},
                          (vf4){corner[1][c] - corner[2][c]});
    }
}

PR_INLINE int interpolate_pixels(const PrAttributeArguments *args, size_t image, size_t first, int count,
                                 int channels) {
    const float *table = args->attributes + image * args->attribute_stride;
    int is_valid = 1;
    for (; count > 0; first += PR_LANES, count -= PR_LANES) {
        int32_t rows[3][PR_LANES];
        int here = smaller(count, PR_LANES);
        unsigned lanes = find_rows(args, first, here, rows, &is_valid);
        if (lanes != PR_ALL_LANES) {
            clear_pixels(args->out, first, channels, here);
            clear_pixels(args->out_da, first, 2 * args->derived_count, here);
        }
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            const float *corner[3];
            for (int i = 0; i < 3; i++)
                corner[i] = table + (size_t)rows[i][lane] * (size_t)channels;
            interpolate_pixel(args, first + (size_t)lane, corner, channels);
        }
    }
    return is_valid;
}

int PR_KERNEL(interpolate_attributes)(const PrAttributeArguments *given, size_t image, size_t first, int count) {
    const PrAttributeArguments args = *given; /* a copy, which the compiler knows that no store changes */
    return BY_CHANNELS(args.channels, interpolate_pixels, &args, image, first, count);
}

/* One pixel's backward pass. The sums are by channel, for the gradients of u and v and those of `rast_db`. */
typedef struct {
    size_t pixel, rows[3]; /* where each corner's row starts, in the table and in its gradient */
    const float *table;
    float *grad_table;
    vf4 weight_sums[2], slope_sums[4];
} Backward;

/* For up to four channels from `c`. The gradients of their values and of their derivatives may each be NULL. */
PR_INLINE void take_back(const PrAttributeArguments *args, Backward *at, int c, int left, const float *grad_values,
                         const float *grad_pairs) {
    vf4 last = load_four(at->table + at->rows[2] + c, left), grad = {0}, to_corner[2] = {0};
    if (grad_values)
        grad = load_four(grad_values, left);
    for (int i = 0; i < 2; i++) {
        vf4 change = load_four(at->table + at->rows[i] + c, left) - last;
        if (grad_values)
            at->weight_sums[i] += grad * change, to_corner[i] = grad * args->rast[4 * at->pixel + (size_t)i];
        if (grad_pairs) {
            vf4 low = load_four(grad_pairs, left > 1 ? 4 : 2);
            vf4 high = left > 2 ? load_four(grad_pairs + 4, left > 3 ? 4 : 2) : (vf4){0};
            vf4 by_x = {low[0], low[2], high[0], high[2]}, by_y = {low[1], low[3], high[1], high[3]};
            const float *slopes = args->rast_db + 4 * at->pixel + 2 * i;
            at->slope_sums[2 * i] += by_x * change, at->slope_sums[2 * i + 1] += by_y * change;
            to_corner[i] += by_x * slopes[0] + by_y * slopes[1];
        }
    }
    for (int i = 0; at->grad_table && i < 3; i++)
        add_four(at->grad_table + at->rows[i] + c, left, i < 2 ? to_corner[i] : grad - (to_corner[0] + to_corner[1]));
}

PR_INLINE void pixel_backward(const PrAttributeArguments *args, Backward *at, int channels) {
    for (int c = 0; c < channels; c += 4) {
        size_t first = at->pixel * (size_t)channels + (size_t)c;
        take_back(args, at, c, channels - c, args->grad_out ? args->grad_out + first : NULL,
                  args->derives_all && args->grad_out_da ? args->grad_out_da + 2 * first : NULL);
    }
    for (int k = 0; !args->derives_all && args->grad_out_da && k < args->derived_count; k++)
        take_back(args, at, args->derived[k], 1, NULL,
                  args->grad_out_da + 2 * (at->pixel * (size_t)args->derived_count + (size_t)k));
    if (args->grad_rast)
        vf4_store(args->grad_rast + 4 * at->pixel, sums_of(at->weight_sums[0], at->weight_sums[1], (vf4){0}, (vf4){0}));
    if (args->grad_rast_db)
        vf4_store(args->grad_rast_db + 4 * at->pixel,
                  sums_of(at->slope_sums[0], at->slope_sums[1], at->slope_sums[2], at->slope_sums[3]));
}

PR_INLINE int pixel_gradients(const PrAttributeArguments *args, size_t image, size_t first, int count, float *sums,
                              int channels) {
    const float *table = args->attributes + image * args->attribute_stride;
    int is_valid = 1;
    for (; count > 0; first += PR_LANES, count -= PR_LANES) {
        int32_t rows[3][PR_LANES];
        int here = smaller(count, PR_LANES);
        unsigned lanes = find_rows(args, first, here, rows, &is_valid);
        if (lanes != PR_ALL_LANES)
            clear_pixels(args->grad_rast, first, 4, here), clear_pixels(args->grad_rast_db, first, 4, here);
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            Backward at = {.pixel = first + (size_t)lane, .table = table, .grad_table = sums};
            for (int i = 0; i < 3; i++)
                at.rows[i] = (size_t)rows[i][lane] * (size_t)channels;
            pixel_backward(args, &at, channels);
        }
    }
    return is_valid;
}

int PR_KERNEL(interpolate_backward)(const PrAttributeArguments *given, size_t image, size_t first, int count,
                                    float *sums) {
    const PrAttributeArguments args = *given;
    return BY_CHANNELS(args.channels, pixel_gradients, &args, image, first, count, sums);
}
