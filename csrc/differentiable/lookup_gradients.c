/* A differentiable texture look-up, backward, in two steps.
 *
 * The first gives each pixel the gradients of its coordinates, and notes which stripes of the texture it touches. In
 * the second, each thread owns some stripes, and goes over the pixels that touch them. So a texel's sum is always made
 * in the order of the pixels, on any number of threads. */
#define PR_WIDE
#include "differentiable/taps.h"

/* The lanes whose pixels have a gradient that is not zero. */
PR_INLINE unsigned lanes_with_gradient(const float *grad_out, size_t first, int count, int channels) {
    const float *grad = grad_out + first * (size_t)channels;
    if (count == PR_LANES) {
        vi is_zero = vi_all(-1), any_zero = {0};
        for (int k = 0; k < channels; k++) {
            vi zeros = vf_eq(vf_load(grad + (size_t)k * PR_LANES), vf_all(0));
            is_zero &= zeros, any_zero |= zeros;
        }
        if (vi_bits(is_zero) == PR_ALL_LANES || !vi_bits(any_zero))
            return vi_bits(any_zero) ^ PR_ALL_LANES;
    }
    unsigned lanes = 0;
    for (int lane = 0; lane < count; lane++)
        for (int c = 0; c < channels; c++)
            lanes |= (unsigned)(*grad++ != 0) << lane;
    return lanes;
}

/* The stripe of tap k, as a bit. Each level is cut into equal stripes, over all the textures of the batch. */
PR_INLINE vi stripe_of(const PrLookupArguments *args, int texture, const Taps *taps, int k) {
    float per_texture = (float)PR_STRIPES / (float)args->textures, faces = args->boundary == PR_BOUNDARY_CUBE ? 6 : 1;
    vf place = vf_from(taps->texel[k]) * (per_texture / (taps->width * taps->height * faces));
    return (vi)(1u << (vu)vi_min(vi_trunc(place + (float)texture * per_texture), vi_all(PR_STRIPES - 1)));
}

/* products[k] gets the dot product of each pixel's gradient with its tap k. */
PR_INLINE void multiply_texels(const PrLookupArguments *args, const size_t *starts, const Taps *taps, unsigned lanes,
                               size_t first, vf products[4], int channels) {
    vf4 sums[4][PR_LANES];
    if (lanes != PR_ALL_LANES)
        memset(sums, 0, sizeof sums);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const float *texels = args->levels[taps->level[lane]] + starts[taps->level[lane]];
        const float *grad = args->grad_out + (first + (size_t)lane) * (size_t)channels;
        for (int k = 0; k < 4; k++) {
            const float *texel = texels + (size_t)taps->texel[k][lane] * (size_t)channels;
            vf4 sum = load_four(grad, channels) * load_four(texel, channels);
            for (int c = 4; c < channels; c += 4)
                sum += load_four(grad + c, channels - c) * load_four(texel + c, channels - c);
            sums[k][lane] = sum;
        }
    }
    for (int k = 0; k < 4; k++) {
        vf parts[4];
        PR_GATHER4(parts, &sums[k][lane]);
        products[k] = vf_keep(~taps->is_missing[k], (parts[0] + parts[2]) + (parts[1] + parts[3]));
    }
}

typedef struct {
    vf value, by_s, by_t; /* the filtered product, and its derivatives */
} Filtered;

PR_INLINE Filtered filter_products(const PrLookupArguments *args, const size_t *starts, const Taps *taps,
                                   unsigned lanes, size_t first) {
    vf p[4];
    BY_CHANNELS(args->channels, multiply_texels, args, starts, taps, lanes, first, p);
    if (args->boundary == PR_BOUNDARY_CUBE) {
        vf mean = ((p[0] + p[1]) + (p[2] + p[3])) * (1.0f / 3);
        for (int k = 0; k < 4; k++)
            p[k] = vf_select(taps->is_missing[k], mean, p[k]);
    }
    vf lower_step = p[1] - p[0], upper_step = p[3] - p[2];
    vf lower = p[0] + taps->x * lower_step, upper = p[2] + taps->x * upper_step;
    return (Filtered){lower + taps->y * (upper - lower),
                      (lower_step + taps->y * (upper_step - lower_step)) * taps->width, (upper - lower) * taps->height};
}

/* From the gradient of the level, which is half the logarithm of the ellipse's squared major axis. */
PR_INLINE void slope_gradients(const TexturePoint *point, vf grad_level, vf out[4]) {
    Ellipse ellipse = ellipse_of(point->slopes);
    vf scale = grad_level * (0.5f * PR_LOG2_E) / (ellipse.mean + ellipse.root);
    vf inverse_root = vf_keep(vf_gt(ellipse.root, vf_all(0)), 1.0f / ellipse.root); /* a circle has no major axis */
    vf along = ellipse.half_difference * inverse_root, across = ellipse.mixed * inverse_root;
    for (int k = 0; k < 4; k++) {
        vf own = k % 2 ? 1.0f - along : 1.0f + along;
        out[k] = vf_keep(point->has_coarser, scale * (own * point->slopes[k] + across * point->slopes[k ^ 1]));
    }
}

/* locate_in_cube in reverse. `grad_uv` comes with the gradients of s and t, and `grad_da` with those of the slopes. */
PR_INLINE void back_from_cube(const PrLookupArguments *args, const TexturePoint *point, vf grad_uv[3], vf grad_da[6]) {
    vf inverse = point->inverse_distance, on_face[2] = {grad_uv[0] * 0.5f, grad_uv[1] * 0.5f}, outward = {0};
    vf slopes[4] = {grad_da[0], grad_da[1], grad_da[2], grad_da[3]};
    for (int axis = 0; args->uv_da && axis < 2; axis++) {
        vf local[3] = {0}, direction[3];
        for (int k = 0; k < 2; k++) {
            local[k] = slopes[2 * k + axis] * inverse * (0.5f * (float)args->width);
            local[2] -= local[k] * point->on_face[k];
            on_face[k] -= vf_keep(point->has_coarser, local[k] * point->outward_slopes[axis]);
            outward -= vf_keep(point->has_coarser, slopes[2 * k + axis] * point->slopes[2 * k + axis]);
        }
        from_face(point->face, local, direction);
        for (int k = 0; k < 3; k++)
            grad_da[2 * k + axis] = direction[k];
    }
    outward -= on_face[0] * point->on_face[0] + on_face[1] * point->on_face[1];
    from_face(point->face, (vf[3]){on_face[0] * inverse, on_face[1] * inverse, outward * inverse}, grad_uv);
}

PR_INLINE void store_gradient(float *array, size_t first, int channels, int count, unsigned lanes, vf *values) {
    if (!array)
        return;
    for (int k = 0; k < channels; k++)
        values[k] = vf_keep_bits(lanes, values[k]);
    store_pixels(array + first * (size_t)channels, channels, count, values);
}

PR_INLINE void coordinate_gradients(const PrLookupArguments *args, const size_t *starts, const TexturePoint *point,
                                    const Taps taps[2], unsigned lanes, unsigned coarser, size_t first, int count) {
    Filtered fine = filter_products(args, starts, taps, lanes, first);
    vf grad_uv[3] = {fine.by_s, fine.by_t}, grad_da[6] = {0}, grad_level = {0};
    if (coarser) {
        Filtered coarse = filter_products(args, starts, taps + 1, coarser, first);
        grad_uv[0] =
            vf_select(point->has_coarser, fine.by_s + point->coarser_share * (coarse.by_s - fine.by_s), fine.by_s);
        grad_uv[1] =
            vf_select(point->has_coarser, fine.by_t + point->coarser_share * (coarse.by_t - fine.by_t), fine.by_t);
        grad_level = coarse.value - fine.value;
        if (args->uv_da)
            slope_gradients(point, grad_level, grad_da);
    }
    store_gradient(args->grad_bias, first, 1, count, coarser, &grad_level);
    if (args->boundary == PR_BOUNDARY_CUBE) {
        back_from_cube(args, point, grad_uv, grad_da);
        store_gradient(args->grad_uv, first, 3, count, lanes, grad_uv);
        store_gradient(args->grad_uv_da, first, 6, count, coarser, grad_da);
    } else {
        for (int k = 0; k < 4; k++)
            grad_da[k] *= (float)(k < 2 ? args->width : args->height);
        store_gradient(args->grad_uv, first, 2, count, lanes, grad_uv);
        store_gradient(args->grad_uv_da, first, 4, count, coarser, grad_da);
    }
}

PR_INLINE uint32_t stripes_touched(const PrLookupArguments *args, int texture, const Taps *taps, unsigned lanes) {
    vi stripes = {0};
    for (int k = 0; k < 4; k++)
        stripes |= stripe_of(args, texture, taps, k);
    stripes &= vi_from_bits(lanes);
    uint32_t all = 0;
    for (int lane = 0; lane < PR_LANES; lane++)
        all |= (uint32_t)stripes[lane];
    return all;
}

void PR_KERNEL(look_up_backward)(const PrLookupArguments *given, int texture, size_t first, int count,
                                 uint32_t *touched) {
    const PrLookupArguments args = *given; /* a copy, which the compiler knows that no store changes */
    size_t starts[PR_LOOKUP_LEVELS];
    find_starts(&args, texture, starts);
    int axes = args.boundary == PR_BOUNDARY_CUBE ? 3 : 2;
    int moves = args.filter != PR_NEAREST_TEXEL && (args.grad_uv || args.grad_uv_da || args.grad_bias);
    TexturePoint point = {0};
    Taps taps[2] = {0};
    unsigned valid = 0, has_coarser = 0;
    uint32_t stripes = 0;
    int repeats = 0;
    int is_one_place =
        0; /* `point` and what follows from it are those of the last vector, all of whose pixels look at one place */
    for (int done = 0; done < count; done += PR_LANES, first += PR_LANES) {
        int here = smaller(count - done, PR_LANES);
        unsigned lanes = BY_CHANNELS(args.channels, lanes_with_gradient, args.grad_out, first, here);
        if (done % PR_STRIPE_PIXELS == 0) {
            repeats = done && done + PR_STRIPE_PIXELS <= count && (lanes || PR_LANES < PR_STRIPE_PIXELS) &&
                      repeat_last_place(&args, first, PR_STRIPE_PIXELS);
            if (touched)
                touched[done / PR_STRIPE_PIXELS] = repeats ? PR_ONE_PLACE : 0;
        }
        if (!lanes || !moves) {
            clear_pixels(args.grad_uv, first, axes, here), clear_pixels(args.grad_uv_da, first, 2 * axes, here);
            clear_pixels(args.grad_bias, first, 1, here);
        }
        if (lanes && !(repeats && is_one_place)) {
            locate(&args, first, here, &point);
            valid = vi_bits(point.is_valid) & first_lanes(here);
            has_coarser = find_all_taps(&args, &point, valid, taps);
            prefetch_taps(args.levels, starts, taps, valid, args.channels);
            prefetch_taps(args.levels, starts, taps + 1, has_coarser, args.channels);
            stripes = stripes_touched(&args, texture, taps, valid);
            if (has_coarser)
                stripes |= stripes_touched(&args, texture, taps + 1, has_coarser);
        }
        is_one_place = repeats && lanes;
        if (lanes && moves)
            coordinate_gradients(&args, starts, &point, taps, lanes & valid, lanes & has_coarser, first, here);
        if (lanes && touched)
            touched[done / PR_STRIPE_PIXELS] |= stripes;
    }
}

/* A thread's part of the second step. */
typedef struct {
    const PrLookupArguments *args;
    size_t starts[PR_LOOKUP_LEVELS];
    int texture;
    uint32_t stripes;
} Owner;

/* Adds a gradient to those taps of one level whose lanes are set in `owned`. */
PR_INLINE void add_to_taps(const Owner *owner, const Taps *taps, const unsigned owned[4], int lane, int c, vf4 grad,
                           int channels) {
    float *texels = owner->args->grad_levels[taps->level[lane]] + owner->starts[taps->level[lane]] + c;
#define ADD(k)                                                                                                         \
    add_four(texels + (size_t)taps->texel[k][lane] * (size_t)channels, channels - c, grad * taps->weight[k][lane])
    if ((owned[0] & owned[1] & owned[2] & owned[3]) >> lane & 1)
        ADD(0), ADD(1), ADD(2), ADD(3);
    else
        for (int k = 0; k < 4; k++)
            if (owned[k] >> lane & 1)
                ADD(k);
#undef ADD
}

/* Each lane stands for `merged` pixels, whose gradients are added up first. */
PR_INLINE void add_to_texels(const Owner *owner, const Taps taps[2], unsigned owned[2][4], size_t first, int merged,
                             int channels) {
    unsigned any[2];
    for (int i = 0; i < 2; i++)
        any[i] = owned[i][0] | owned[i][1] | owned[i][2] | owned[i][3];
    for (unsigned lanes = any[0] | any[1]; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        for (int c = 0; c < channels; c += 4) {
            const float *from = owner->args->grad_out + (first + (size_t)lane) * (size_t)channels + c;
            vf4 grad = load_four(from, channels - c);
            for (int pixel = 1; pixel < merged; pixel++)
                grad += load_four(from + (size_t)pixel * (size_t)channels, channels - c);
            if (any[0] >> lane & 1)
                add_to_taps(owner, taps, owned[0], lane, c, grad, channels);
            if (any[1] >> lane & 1)
                add_to_taps(owner, taps + 1, owned[1], lane, c, grad, channels);
        }
    }
}

/* For one vector of pixels, or with `merged` above 1 for that many pixels that look at one place. */
PR_INLINE void add_pixels(const Owner *owner, size_t first, int count, int merged) {
    const PrLookupArguments *args = owner->args;
    unsigned lanes[2] = {merged > 1 ? 1
                                    : BY_CHANNELS(args->channels, lanes_with_gradient, args->grad_out, first, count)};
    if (!lanes[0])
        return;
    TexturePoint point;
    Taps taps[2];
    locate(args, first, count, &point);
    lanes[0] &= vi_bits(point.is_valid);
    lanes[1] = find_all_taps(args, &point, lanes[0], taps);
    for (int i = 0; i < 2; i++)
        prefetch_taps((const float *const *)args->grad_levels, owner->starts, taps + i, lanes[i], args->channels);
    unsigned owned[2][4] = {0};
    for (int i = 0; i < 2; i++)
        for (int k = 0; lanes[i] && k < tap_count(args); k++) {
            vi is_foreign = vi_eq(stripe_of(args, owner->texture, taps + i, k) & (int32_t)owner->stripes, vi_all(0));
            owned[i][k] = lanes[i] & ~vi_bits(is_foreign | taps[i].is_missing[k]);
        }
    BY_CHANNELS(args->channels, add_to_texels, owner, taps, owned, first, merged);
}

void PR_KERNEL(add_texel_gradients)(const PrLookupArguments *given, int texture, size_t first, int count,
                                    const uint32_t *touched, uint32_t stripes) {
    const PrLookupArguments args = *given;
    Owner owner = {.args = &args, .texture = texture, .stripes = stripes};
    find_starts(&args, texture, owner.starts);
    for (int done = 0; done < count;) {
        int length = 0; /* in steps of PR_STRIPE_PIXELS, so that the sums do not depend on the vectors' width */
        for (const uint32_t *word = touched + done / PR_STRIPE_PIXELS;
             done + length < count && *word & PR_ONE_PLACE && *word & stripes; word++)
            length += PR_STRIPE_PIXELS;
        if (touched[done / PR_STRIPE_PIXELS] & stripes)
            add_pixels(&owner, first + (size_t)done, smaller(count - done, PR_LANES), length ? length : 1);
        done += length ? length : PR_LANES;
    }
}
