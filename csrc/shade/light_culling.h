/* Lighting: finds which lights may reach a packet, from the box around its positions and the lights' bounds
 * (lighting.h), for incident_light.h. A light is left out only where it would add exactly nothing to every lane. */
#ifndef PR_LIGHT_CULLING_H
#define PR_LIGHT_CULLING_H

#include "simd/vec3.h"

#define CONE_MARGIN 0.004f /* radians; four times what float32 can misjudge a narrow cone's angle by */

/* A walk through the lights, in their order. */
typedef struct {
    float low[3], high[3];
    int next_block;
    unsigned pending; /* a bit for each light of the block before it that is still to come */
} LightSearch;

PR_INLINE float least_lane(vf x) {
    float lanes[PR_LANES];
    vf_store(lanes, x);
    x = vf_min(x, vf_repeat_eight(lanes + PR_LANES - 8));
    x = vf_min(x, vf_swap_fours(x)), x = vf_min(x, vf_swap_pairs(x));
    return vf_min(x, vf_swap_lanes(x))[0];
}

/* A lane whose position is NaN gets no light from a point or a spot, so the box leaves it out. */
PR_INLINE void start_search(const PrLighting *lighting, const float *positions, int lanes, LightSearch *out) {
    out->next_block = 0, out->pending = 0;
    if (!lighting->bounds)
        return;
    V3 low = {vf_all(INFINITY), vf_all(INFINITY), vf_all(INFINITY)}, high = v3_scale(low, vf_all(-1));
    for (int i = 0; i < lanes; i += PR_LANES) {
        V3 p = v3_load(positions + i);
        low = (V3){vf_min(p.x, low.x), vf_min(p.y, low.y), vf_min(p.z, low.z)};
        high = (V3){vf_max(p.x, high.x), vf_max(p.y, high.y), vf_max(p.z, high.z)};
    }
    out->low[0] = least_lane(low.x), out->low[1] = least_lane(low.y), out->low[2] = least_lane(low.z);
    out->high[0] = -least_lane(-high.x), out->high[1] = -least_lane(-high.y), out->high[2] = -least_lane(-high.z);
}

PR_INLINE V3 three_rows(const float rows[3][PR_LIGHT_BLOCK], int i) {
    return (V3){vf_load(rows[0] + i), vf_load(rows[1] + i), vf_load(rows[2] + i)};
}

/* For the vector of lights from `i`. */
PR_INLINE unsigned are_in_range(const PrLightBounds *bounds, int i, V3 low, V3 high) {
    V3 p = three_rows(bounds->position, i);
    V3 nearest = {vf_min(vf_max(p.x, low.x), high.x), vf_min(vf_max(p.y, low.y), high.y),
                  vf_min(vf_max(p.z, low.z), high.z)};
    V3 gap = v3_subtract(p, nearest);
    return vi_bits(vf_le(v3_dot(gap, gap), vf_load(bounds->squared_range + i)));
}

typedef struct {
    V3 centre;
    vf radius;
} Sphere;

PR_INLINE Sphere sphere_around(V3 low, V3 high) {
    V3 centre = v3_scale(v3_add(low, high), vf_all(0.5f));
    V3 up = v3_subtract(high, centre), down = v3_subtract(centre, low);
    V3 half = {vf_max(up.x, down.x), vf_max(up.y, down.y), vf_max(up.z, down.z)};
    return (Sphere){centre, vf_sqrt(v3_dot(half, half) + 1e-30f) * (1 + CONE_MARGIN)};
}

/* Whether the sphere lies wholly outside each cone. */
PR_INLINE unsigned miss_with_cones(const PrLightBounds *bounds, int i, Sphere sphere) {
    V3 to_light = v3_subtract(three_rows(bounds->position, i), sphere.centre);
    vf along = v3_dot(to_light, three_rows(bounds->backward, i));
    vf aside = vf_sqrt(vf_max(v3_dot(to_light, to_light) - along * along, vf_all(0)));
    vf beyond = aside * vf_load(bounds->cosine + i) - along * vf_load(bounds->sine + i);
    return vi_bits(vf_gt(beyond, sphere.radius + CONE_MARGIN * (vf_abs(along) + aside)));
}

/* Moves on to the next block in which any light may reach the box, and returns 0 if there is none. */
static int search_blocks(const PrLighting *lighting, LightSearch *search) {
    const V3 low = v3_all(search->low), high = v3_all(search->high);
    const Sphere sphere = sphere_around(low, high);
    const int count = (lighting->light_count + PR_LIGHT_BLOCK - 1) / PR_LIGHT_BLOCK;
    for (int block = search->next_block; block < count; block++) {
        const PrLightBounds *bounds = lighting->bounds + block;
        unsigned bits = 0;
        for (int i = 0; i < PR_LIGHT_BLOCK; i += PR_LANES)
            bits |= are_in_range(bounds, i, low, high) << i;
        if (!bits)
            continue;
        for (int i = 0; i < PR_LIGHT_BLOCK && bounds->has_cones; i += PR_LANES)
            bits &= ~(miss_with_cones(bounds, i, sphere) << i);
        if (bits)
            return search->next_block = block + 1, search->pending = bits, 1;
    }
    return 0;
}

/* The light after `previous`, or the first if that is NULL. Returns NULL after the last. */
PR_INLINE const PrLight *next_candidate(const PrLighting *lighting, const PrLight *previous, LightSearch *search) {
    if (!lighting->bounds) {
        const PrLight *light = previous ? previous + 1 : lighting->lights;
        return light < lighting->lights + lighting->light_count ? light : NULL;
    }
    if (!search->pending && !search_blocks(lighting, search))
        return NULL;
    int index = (search->next_block - 1) * PR_LIGHT_BLOCK + __builtin_ctz(search->pending);
    search->pending &= search->pending - 1;
    PR_ASSERT(index < lighting->light_count);
    return lighting->lights + index;
}

#endif
