/* The output of differentiable rasterization, and its gradient. Takes the triangle that each pixel sees, and works out
 * the corners' weights there in homogeneous coordinates (Olano and Greer 1997), so a corner may be behind the eye. One
 * pixel a lane.
 *
 * With the pixel moved to the origin, corner i is at p_i = (x_i, y_i) - w_i * pixel. Its weight is the area p_j x p_k
 * of the other two corners, over the sum of all three areas. */
#define PR_WIDE
#include "differentiable/channels.h"

typedef struct {
    int32_t vertices[3][PR_LANES];
    vf pixel_x, pixel_y; /* from -1 to 1 across the image, which is also the unit of the derivatives here */
    vf x[3], y[3], z[3], w[3];
    vf inverse_sum, sum_dx, sum_dy;
    vf weight[3], weight_dx[2], weight_dy[2];
} Weights;

PR_INLINE void find_weights(const PrRasterArguments *args, size_t image, vi triangles, int left, int row, Weights *at) {
    at->pixel_x = vf_from(2 * (vi_lanes() + left) + (1 - args->width)) * (1.0f / (float)args->width);
    at->pixel_y = vf_all((float)(2 * row + 1 - args->height) * (1.0f / (float)args->height));
    vertices_of(&args->mesh, vi_max(triangles, vi_all(0)), at->vertices);
    for (int i = 0; i < 3; i++) {
        vf corner[4];
        vf_gather4_at(args->positions + image * args->position_stride, at->vertices[i], 4 * sizeof(float), corner);
        at->x[i] = corner[0] - at->pixel_x * corner[3], at->y[i] = corner[1] - at->pixel_y * corner[3];
        at->z[i] = corner[2], at->w[i] = corner[3];
    }
    vf area[3], area_dx[3], area_dy[3];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        area[i] = at->x[j] * at->y[k] - at->y[j] * at->x[k];
        area_dx[i] = at->y[j] * at->w[k] - at->w[j] * at->y[k];
        area_dy[i] = at->w[j] * at->x[k] - at->x[j] * at->w[k];
    }
    /* A triangle with no area can still cover a pixel, once its corners are rounded to subpixels. */
    vf inverse = 1.0f / (area[0] + area[1] + area[2]);
    at->inverse_sum = vf_keep(vf_is_finite(inverse), inverse);
    at->sum_dx = area_dx[0] + area_dx[1] + area_dx[2], at->sum_dy = area_dy[0] + area_dy[1] + area_dy[2];
    for (int i = 0; i < 3; i++)
        at->weight[i] = area[i] * at->inverse_sum;
    for (int i = 0; i < 2; i++) {
        at->weight_dx[i] = (area_dx[i] - at->weight[i] * at->sum_dx) * at->inverse_sum;
        at->weight_dy[i] = (area_dy[i] - at->weight[i] * at->sum_dy) * at->inverse_sum;
    }
}

PR_INLINE vf finite_or_zero(vi mask, vf x) { return vf_keep(mask & vf_is_finite(x), x); }

PR_INLINE void write_pixels(const PrRasterArguments *args, const Weights *at, vi triangles, size_t first, int count) {
    vi covered = ~(triangles >> 31);
    /* Rounding to subpixels can leave the centre just outside the true triangle. */
    vf u = vf_clamp(at->weight[0], 0, 1), v = vf_min(vf_max(at->weight[1], vf_all(0)), 1.0f - u), rest = 1.0f - u - v;
    vf depth = (u * at->z[0] + v * at->z[1] + rest * at->z[2]) / (u * at->w[0] + v * at->w[1] + rest * at->w[2]);
    vf rast[4] = {vf_keep(covered, u), vf_keep(covered, v), vf_keep(covered, vf_clamp(depth, -1, 1)),
                  vf_from(triangles + 1)};
    store_pixels(args->rast + 4 * first, 4, count, rast);
    if (!args->rast_db)
        return;
    vf derivatives[4];
    for (int i = 0; i < 2; i++) {
        derivatives[2 * i] = finite_or_zero(covered, at->weight_dx[i] * (2.0f / (float)args->width));
        derivatives[2 * i + 1] = finite_or_zero(covered, at->weight_dy[i] * (2.0f / (float)args->height));
    }
    store_pixels(args->rast_db + 4 * first, 4, count, derivatives);
}

void PR_KERNEL(write_rast)(const PrRasterArguments *args, size_t image, const PrTile *tile, int left, int first_row,
                           const int32_t *triangles) {
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < tile->width; x += PR_LANES) {
            size_t row = image * (size_t)args->height + (size_t)(first_row + y);
            size_t first = row * (size_t)args->width + (size_t)(left + x);
            int count = smaller(tile->width - x, PR_LANES);
            vi ids = vi_all(-1);
            if (triangles) {
                vf4 parts[PR_LANES / 4];
                for (int i = 0; i < PR_LANES / 4; i++)
                    parts[i] = vf4_load(tile->samples[y / 2 * PR_BLOCK_COLUMNS + x / 4 + i].id + y % 2 * 4);
                ids = (vi)vf_from_fours(parts);
            }
            if (vi_bits(ids) == PR_ALL_LANES) {
                clear_pixels(args->rast, first, 4, count), clear_pixels(args->rast_db, first, 4, count);
                continue;
            }
            vi seen = (vi)vf_gather_at(triangles, vi_max(ids, vi_all(0))) | ids >> 31;
            Weights at;
            find_weights(args, image, seen, left + x, first_row + y, &at);
            write_pixels(args, &at, seen, first, count);
        }
}

/* find_weights in reverse. `grad_db` is by the unit of Weights. out[i] gets x, y, z and w of corner i. */
PR_INLINE void corner_gradients(const Weights *at, const vf grad_rast[2], const vf grad_db[4], vf out[3][4]) {
    vf zero = {0}, grad_weight[3] = {zero, zero, zero}, grad_dx[3] = {grad_db[0], grad_db[2], zero};
    vf grad_dy[3] = {grad_db[1], grad_db[3], zero}, through_sum = zero, through_sum_dx = zero, through_sum_dy = zero;
    for (int i = 0; i < 2; i++) {
        grad_weight[i] = grad_rast[i] - (grad_dx[i] * at->sum_dx + grad_dy[i] * at->sum_dy) * at->inverse_sum;
        through_sum += grad_weight[i] * at->weight[i] + (grad_dx[i] * at->weight_dx[i] + grad_dy[i] * at->weight_dy[i]);
        through_sum_dx += grad_dx[i] * at->weight[i], through_sum_dy += grad_dy[i] * at->weight[i];
    }
    vf area[3], area_dx[3], area_dy[3]; /* their gradients */
    for (int i = 0; i < 3; i++) {
        area[i] = (grad_weight[i] - through_sum) * at->inverse_sum;
        area_dx[i] = (grad_dx[i] - through_sum_dx) * at->inverse_sum;
        area_dy[i] = (grad_dy[i] - through_sum_dy) * at->inverse_sum;
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        vf x = (area[k] * at->y[j] - area[j] * at->y[k]) + (area_dy[j] * at->w[k] - area_dy[k] * at->w[j]);
        vf y = (area[j] * at->x[k] - area[k] * at->x[j]) + (area_dx[k] * at->w[j] - area_dx[j] * at->w[k]);
        vf w = (area_dx[j] * at->y[k] - area_dx[k] * at->y[j]) + (area_dy[k] * at->x[j] - area_dy[j] * at->x[k]);
        out[i][0] = x, out[i][1] = y, out[i][2] = zero, out[i][3] = w - (at->pixel_x * x + at->pixel_y * y);
    }
}

PR_INLINE int add_row(const PrRasterArguments *args, size_t image, int row, size_t first, float *sums) {
    int is_valid = 1;
    for (int x = 0; x < args->width; x += PR_LANES, first += PR_LANES) {
        int count = smaller(args->width - x, PR_LANES);
        vf rast[4], grad_rast[4] = {0}, grad_db[4] = {0}, corners[3][4];
        load_pixels(args->rast + 4 * first, 4, count, rast);
        vi triangles = triangles_named(&args->mesh, rast[3], &is_valid);
        if (vi_bits(triangles) == PR_ALL_LANES)
            continue;
        if (args->grad_rast)
            load_pixels(args->grad_rast + 4 * first, 4, count, grad_rast);
        if (args->grad_rast_db)
            load_pixels(args->grad_rast_db + 4 * first, 4, count, grad_db);
        vi unused = vf_eq(grad_rast[0], vf_all(0)) & vf_eq(grad_rast[1], vf_all(0));
        for (int k = 0; k < 4; k++) {
            unused &= vf_eq(grad_db[k], vf_all(0));
            grad_db[k] *= 2.0f / (float)(k % 2 ? args->height : args->width);
        }
        unsigned lanes = vi_bits(unused | triangles) ^ PR_ALL_LANES;
        if (!lanes)
            continue;
        Weights at;
        find_weights(args, image, triangles, x, row, &at);
        corner_gradients(&at, grad_rast, grad_db, corners);
        float by_lane[3][4 * PR_LANES];
        for (int i = 0; i < 3; i++)
            store_pixels(by_lane[i], 4, PR_LANES, corners[i]);
        for (lanes &= ~vi_bits(vf_eq(at.inverse_sum, vf_all(0))); lanes; lanes &= lanes - 1)
            for (int i = 0, lane = __builtin_ctz(lanes); i < 3; i++)
                add_four(sums + 4 * (size_t)at.vertices[i][lane], 4, vf4_load(by_lane[i] + 4 * lane));
    }
    return is_valid;
}

int PR_KERNEL(rasterize_backward)(const PrRasterArguments *args, size_t image, size_t first, int count, float *sums) {
    size_t width = (size_t)args->width;
    PR_ASSERT(first % width == 0 && (size_t)count % width == 0);
    int is_valid = 1;
    for (size_t end = first + (size_t)count; first < end; first += width)
        is_valid &= add_row(args, image, (int)(first / width % (size_t)args->height), first, sums);
    return is_valid;
}
