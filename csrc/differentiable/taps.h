/* Which texels a differentiable texture look-up reads, and with what weights. One pixel a lane. */
#ifndef PR_TAPS_H
#define PR_TAPS_H

#include "differentiable/cube_faces.h"

/* Where the pixels look. */
typedef struct {
    vi is_valid; /* elsewhere the result is 0, and there is no gradient */
    vf s, t;     /* from 0 to 1 across the texture or the face */
    CubeFace face;
    vf on_face[2], inverse_distance, outward_slopes[2]; /* of a cube map: s and t from -1 to 1; by X and by Y */
    vf slopes[4];                                       /* ds/dX, ds/dY, dt/dX and dt/dY, in texels of level 0 */
    vi level, has_coarser;                              /* the finer level, and whether the next one counts too */
    vf coarser_share;
} TexturePoint;

/* The four texels around a point in one level: lower left, lower right, upper left and upper right. */
typedef struct {
    vi level, texel[4];
    vi is_missing[4]; /* beyond a "zero" boundary or a cube's corner; `texel` is then some other valid one */
    vf weight[4];
    vf x, y, width, height; /* the point's place among the four, from 0 to 1; the level's size */
} Taps;

/* A pixel covers an ellipse of the texture. Its major axis, squared, is `mean + root`: the larger eigenvalue of the
 * slopes' Gram matrix. */
typedef struct {
    vf mean, half_difference, mixed, root;
} Ellipse;

PR_INLINE Ellipse ellipse_of(const vf slopes[4]) {
    vf by_x = slopes[0] * slopes[0] + slopes[2] * slopes[2], by_y = slopes[1] * slopes[1] + slopes[3] * slopes[3];
    vf half_difference = (by_x - by_y) * 0.5f, mixed = slopes[0] * slopes[1] + slopes[2] * slopes[3];
    return (Ellipse){(by_x + by_y) * 0.5f, half_difference, mixed,
                     vf_sqrt(half_difference * half_difference + mixed * mixed)};
}

PR_INLINE void locate_in_cube(const PrLookupArguments *args, size_t first, int count, TexturePoint *point) {
    vf direction[3], local[3], derivatives[6];
    load_pixels(args->uv + 3 * first, 3, count, direction);
    point->face = face_towards(direction);
    to_face(point->face, direction, local);
    point->inverse_distance = 1.0f / local[2];
    point->is_valid = vf_is_finite(point->inverse_distance);
    for (int k = 0; k < 3; k++)
        point->is_valid &= vf_is_finite(local[k]);
    for (int k = 0; k < 2; k++)
        point->on_face[k] = vf_clamp(local[k] * point->inverse_distance, -1, 1);
    point->s = point->on_face[0] * 0.5f + 0.5f, point->t = point->on_face[1] * 0.5f + 0.5f;
    if (!args->uv_da)
        return;
    load_pixels(args->uv_da + 6 * first, 6, count, derivatives);
    for (int axis = 0; axis < 2; axis++) {
        to_face(point->face, (vf[3]){derivatives[axis], derivatives[2 + axis], derivatives[4 + axis]}, local);
        point->outward_slopes[axis] = local[2];
        for (int k = 0; k < 2; k++)
            point->slopes[2 * k + axis] =
                (local[k] - point->on_face[k] * local[2]) * point->inverse_distance * (0.5f * (float)args->width);
    }
}

PR_INLINE void locate_in_plane(const PrLookupArguments *args, size_t first, int count, TexturePoint *point) {
    vf uv[2];
    load_pixels(args->uv + 2 * first, 2, count, uv);
    point->is_valid = vf_is_finite(uv[0]) & vf_is_finite(uv[1]);
    for (int k = 0; k < 2; k++) /* at -1 and 2, even a level of one texel has been left behind */
        uv[k] = vf_clamp(args->boundary == PR_BOUNDARY_WRAP ? uv[k] - vf_floor(uv[k]) : uv[k], -1, 2);
    point->s = vf_keep(point->is_valid, uv[0]), point->t = vf_keep(point->is_valid, uv[1]);
    if (!args->uv_da)
        return;
    load_pixels(args->uv_da + 4 * first, 4, count, point->slopes);
    for (int k = 0; k < 4; k++)
        point->slopes[k] *= (float)(k < 2 ? args->width : args->height);
}

PR_INLINE void locate(const PrLookupArguments *args, size_t first, int count, TexturePoint *point) {
    *point = (TexturePoint){0};
    if (args->boundary == PR_BOUNDARY_CUBE)
        locate_in_cube(args, first, count, point);
    else
        locate_in_plane(args, first, count, point);
    vf level = {0};
    if (args->bias)
        load_pixels(args->bias + first, 1, count, &level);
    if (args->uv_da) {
        Ellipse ellipse = ellipse_of(point->slopes);
        level += 0.5f * vf_log2(ellipse.mean + ellipse.root);
    }
    float last = (float)(args->level_count - 1);
    vf clamped = vf_clamp(level, 0, last);
    if (args->filter == PR_NEAREST_LEVEL) { /* a half rounds down, as in OpenGL */
        point->level = -vi_trunc(vf_floor(0.5f - clamped));
    } else if (args->filter == PR_TRILINEAR) {
        point->level = vi_trunc(clamped);
        point->has_coarser = vf_ge(level, vf_all(0)) & vf_lt(level, vf_all(last));
        point->coarser_share = clamped - vf_from(point->level);
    }
}

/* Fills the two columns, or rows, around a coordinate, and returns its place between them. */
PR_INLINE vf pair_around(const PrLookupArguments *args, vf coordinate, vi size, vi pair[2], vi is_outside[2]) {
    vf place = coordinate * vf_from(size) - (args->filter == PR_NEAREST_TEXEL ? 0.0f : 0.5f), whole = vf_floor(place);
    vi first = vi_trunc(whole), last = size - 1;
    if (args->filter == PR_NEAREST_TEXEL) {
        place = whole;
        if (args->boundary != PR_BOUNDARY_ZERO) /* a coordinate can round up to 1 */
            first = vi_min(first, last);
    }
    for (int k = 0; k < 2; k++) {
        vi index = first + k, is_before = index >> 31, is_after = vi_gt(index, last);
        is_outside[k] = args->boundary == PR_BOUNDARY_ZERO ? is_before | is_after : vi_all(0);
        pair[k] = args->boundary == PR_BOUNDARY_CUBE   ? index
                  : args->boundary == PR_BOUNDARY_WRAP ? index + (size & is_before) - (size & is_after)
                                                       : vi_min(vi_max(index, vi_all(0)), last);
    }
    return place - whole;
}

/* A texel beyond a cube's corner stands for the mean of the other three. This gives them its share of `values`. */
PR_INLINE void share_out_missing(const Taps *taps, vf values[4]) {
    vf third = {0};
    for (int k = 0; k < 4; k++)
        third += vf_keep(taps->is_missing[k], values[k] * (1.0f / 3));
    for (int k = 0; k < 4; k++)
        values[k] += third;
}

/* `share` is the weight of the whole level. */
PR_INLINE void find_taps(const PrLookupArguments *args, const TexturePoint *point, vi level, vf share, Taps *taps) {
    vi width = vi_max(args->width >> level, vi_all(1)), height = vi_max(args->height >> level, vi_all(1));
    vi columns[2], rows[2], off_columns[2], off_rows[2];
    taps->level = level, taps->width = vf_from(width), taps->height = vf_from(height);
    taps->x = pair_around(args, point->s, width, columns, off_columns);
    taps->y = pair_around(args, point->t, height, rows, off_rows);
    for (int k = 0; k < 4; k++) {
        taps->weight[k] = (k % 2 ? taps->x : 1.0f - taps->x) * ((k / 2 ? taps->y : 1.0f - taps->y) * share);
        if (args->boundary == PR_BOUNDARY_CUBE)
            taps->texel[k] = cube_texel(point->face, columns[k % 2], rows[k / 2], width, &taps->is_missing[k]);
        else
            taps->texel[k] = rows[k / 2] * width + columns[k % 2],
            taps->is_missing[k] = off_columns[k % 2] | off_rows[k / 2];
    }
    if (args->boundary == PR_BOUNDARY_CUBE)
        share_out_missing(taps, taps->weight);
    for (int k = 0; k < 4; k++)
        taps->weight[k] = vf_keep(~taps->is_missing[k], taps->weight[k]);
}

/* Fills the finer level's taps, and the coarser one's if any of `lanes` has it. Returns those lanes. */
PR_INLINE unsigned find_all_taps(const PrLookupArguments *args, const TexturePoint *point, unsigned lanes,
                                 Taps taps[2]) {
    find_taps(args, point, point->level, 1.0f - point->coarser_share, taps);
    lanes &= vi_bits(point->has_coarser);
    if (lanes)
        find_taps(args, point, point->level + 1, point->coarser_share, taps + 1);
    return lanes;
}

PR_INLINE vi equal_to_last(const float *array, size_t first, int count, int channels) {
    vi same = vi_all(-1);
    for (int k = 0; array && k < count * channels; k += PR_LANES) {
        const float *from = array + first * (size_t)channels + k;
        same &= vi_eq(vi_load(from), vi_load(from - channels));
    }
    return same;
}

/* Whether whole vectors of pixels look just where the pixel before them does, as all of a background does. */
PR_INLINE int repeat_last_place(const PrLookupArguments *args, size_t first, int count) {
    int axes = args->boundary == PR_BOUNDARY_CUBE ? 3 : 2;
    return vi_bits(equal_to_last(args->uv, first, count, axes)) == PR_ALL_LANES &&
           vi_bits(equal_to_last(args->uv_da, first, count, 2 * axes) & equal_to_last(args->bias, first, count, 1)) ==
               PR_ALL_LANES;
}

PR_INLINE int tap_count(const PrLookupArguments *args) { return args->filter == PR_NEAREST_TEXEL ? 1 : 4; }

/* Asks for both rows of each lane's texels at once, so that the waits for memory overlap. */
PR_INLINE void prefetch_taps(const float *const *levels, const size_t *starts, const Taps *taps, unsigned lanes,
                             int channels) {
    for (lanes &= 0x5555; lanes; lanes &= lanes - 1) { /* neighbours mostly share their cache lines */
        int lane = __builtin_ctz(lanes);
        const float *texels = levels[taps->level[lane]] + starts[taps->level[lane]];
        __builtin_prefetch(texels + (size_t)taps->texel[1][lane] * (size_t)channels);
        __builtin_prefetch(texels + (size_t)taps->texel[3][lane] * (size_t)channels);
    }
}

/* Where one texture of the batch starts in each level, in floats. */
PR_INLINE void find_starts(const PrLookupArguments *args, int texture, size_t starts[PR_LOOKUP_LEVELS]) {
    size_t faces = args->boundary == PR_BOUNDARY_CUBE ? 6 : 1;
    for (int level = 0; level < args->level_count; level++) {
        size_t width = (size_t)args->width >> level, height = (size_t)args->height >> level;
        starts[level] = (size_t)texture * faces * (width ? width : 1) * (height ? height : 1) * (size_t)args->channels;
    }
}

#endif
