/* Filtered shadow look-up. Every bias is counted in texels, so none depends on the scene's scale. */
#ifndef PR_SHADOW_FILTER_H
#define PR_SHADOW_FILTER_H

#include "simd/vec3.h"

/* Texels along the normal, for the facets that a smooth normal hides (Holbert 2011, "Saying goodbye to shadow acne").
 * More would shorten the shadows of a low light. */
#define LIFT 0.7f

PR_INLINE vf row_times(const float *row, V3 p) { return v3_dot(v3_all(row), p) + row[3]; }

/* The weights of a cubic B-spline over four texels, times 6. */
PR_INLINE void spline_weights(vf t, vf weights[4]) {
    vf s = 1.0f - t;
    weights[0] = s * s * s, weights[3] = t * t * t;
    weights[1] = 4.0f + t * t * (3.0f * t - 6.0f), weights[2] = 4.0f + s * s * (3.0f * s - 6.0f);
}

/* Percentage-closer filtering (Reeves, Salesin and Cook 1987) around a point at least two texels inside the map.
 * Where the surface itself comes nearer to the light, each texel is compared with its plane (Isidoro 2006). */
PR_INLINE vf unshadowed_share(const PrShadowMap *map, vf x, vf y, vf depth, vf slope_x, vf slope_y) {
    vi column = vi_trunc(x - 1.5f), row = vi_trunc(y - 1.5f);
    vf across[4], down[4], shadowed = vf_all(0);
    x -= 1.5f + vf_from(column), y -= 1.5f + vf_from(row);
    spline_weights(x, across), spline_weights(y, down);
    vf deeper[4];
    for (int i = 0; i < 4; i++)
        deeper[i] = slope_x * ((float)(i - 1) - x);
    int32_t index[PR_LANES];
    vi_store(index, row * map->width + column);
    PR_IN_MEMORY(index);
    for (int j = 0; j < 4; j++) {
        vf stored[4], weights[4] = {across[0], across[1], across[2], across[3]}, sum = vf_all(0);
        if (map->glass) {
            vf_gather4_at(map->glass + j * map->width, index, 4, stored);
            for (int i = 0; i < 4; i++)
                weights[i] *= vf_from((vi)((vu)stored[i] >> 24)) * (1.0f / 255);
        }
        vf_gather4_at(map->depths + j * map->width, index, 4, stored);
        vf row_depth = depth + slope_y * ((float)(j - 1) - y);
        for (int i = 0; i < 4; i++)
            sum += vf_keep(vf_lt(stored[i], vf_min(row_depth + deeper[i], depth)) & ~vf_eq(stored[i], vf_all(0)),
                           weights[i]);
        shadowed += sum * down[j];
    }
    return vf_max(1.0f - shadowed * (1.00001f / 36), vf_all(0));
}

/* Only the lanes in `wanted` are changed. */
static __attribute__((noinline)) void apply_shadow(const PrLight *light, const float *position, const float *normal,
                                                   const V3 *to_light, const vi *wanted, vf *strength) {
    V3 p = v3_load(position), n = v3_unit(v3_load(normal));
    vf cosine = v3_dot(n, *to_light), secant = 1.0f / vf_max(cosine, vf_all(0.02f));
    vi pending_by_kind[2] = {*wanted, *wanted};
    for (const PrShadowMap *map = light->maps; map < light->maps + light->map_count; map++) {
        vi *pending = pending_by_kind + (map->glass != NULL);
        if (!vi_bits(*pending))
            continue;
        vf texel = row_times(map->matrix + 12, p) * map->texel;
        V3 lifted = v3_add(p, v3_scale(n, LIFT * texel));
        vf w = row_times(map->matrix + 12, lifted), inverse = 1.0f / w;
        vf x = row_times(map->matrix, lifted) * inverse, y = row_times(map->matrix + 4, lifted) * inverse;
        vf inside_x = vf_clamp(x, 2, (float)(map->width - 2)), inside_y = vf_clamp(y, 2, (float)(map->height - 2));
        vi held = *pending & vf_gt(w, vf_all(0)) & vf_eq(x, inside_x) & vf_eq(y, inside_y);
        if (!vi_bits(held))
            continue;
        vf depth = row_times(map->matrix + 8, lifted);
        depth -= vf_abs(depth) * 2e-6f + secant * texel;
        vf slope = -v3_dot(*to_light, v3_all(map->matrix + 8)) * secant * texel;
        vf share = unshadowed_share(map, inside_x, inside_y, depth, slope * v3_dot(n, v3_all(map->right)),
                                    slope * v3_dot(n, v3_all(map->down)));
        *strength = vf_select(held, *strength * share, *strength);
        *pending &= ~held;
    }
}

#endif
