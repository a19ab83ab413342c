/* Lighting, first half: finds the light that arrives at a packet's surfaces. It knows lights, shadows and environments,
 * and nothing of materials. It takes the frame's lights (lighting.h), and hands directions and amounts to the
 * reflection models in brdf.c, through these functions:
 *
 * place_receivers     starts a packet
 * find_blocking       finds how much of the environment the scene hides from it
 * next_light          steps to the next light that reaches any lane, with its direction and strength, shadows included
 * add_light           adds what a surface reflects of that light to a sum
 * diffuse_ambient     the ambient and environment light on a matt surface
 * glossy_ambient      the ambient and environment light that a glossy surface mirrors
 * occlusion_left      how much a material's occlusion map should dim those two
 * total_irradiance    all the light at once, for a model that needs no directions
 *
 * Each step is a short loop over the whole packet. The processor can overlap its iterations, where one long loop would
 * wait on its square roots and divisions. */
#ifndef PR_INCIDENT_LIGHT_H
#define PR_INCIDENT_LIGHT_H

#include "shade/environment_maps.h"
#include "shade/light_culling.h"

#define EACH_VECTOR(i, lanes) for (int i = 0; i < (lanes); i += PR_LANES)
#define EACH_LIT_VECTOR(i, incident) for (int i = (incident).first, end_ = (incident).end; i < end_; i += PR_LANES)

typedef float Register[PR_PACKET] __attribute__((aligned(64))), Registers3[3 * PR_PACKET] __attribute__((aligned(64)));

/* shadows.c. Scales the `strengths` of the lanes from `first` to `end` by the share that the light's shadows leave. */
void PR_KERNEL(apply_shadows)(const PrLight *light, const float *positions, const float *normals, const float *to_light,
                              int first, int end, float *strengths);

/* The points that are lit, one a lane. */
typedef struct {
    Registers3 normals; /* for shading, unit */
    const PrLighting *lighting;
    const float *positions;
    const float *geometric_normals; /* with no normal map, so that a surface does not shadow itself; any length */
    const float *occlusion;         /* from the material's map; or NULL */
    const float *blocking;          /* PR_BLOCKING_FLOATS registers (occlusion.h); or NULL if nothing is blocked */
    int lanes;
} Receivers;

typedef float BlockingRegisters[PR_BLOCKING_FLOATS * PR_PACKET] __attribute__((aligned(64)));

/* What one light brings to each of them. `light` is NULL before the first call of next_light. */
typedef struct {
    Registers3 directions; /* toward the light, unit */
    Register strengths;    /* the cosine at the normal, times falloff, cone and shadow; times the colour, irradiance */
    Register sizes;        /* the sine of its angular radius; only if the light has a radius */
    const PrLight *light;
    int first, end; /* no light falls outside these lanes, and the registers hold nothing there */
    LightSearch search;
} IncidentLight;

/* `in` starts with the three inputs that all reflection models share (calls.h). */
PR_INLINE void place_receivers(const PrLighting *lighting, const float *const *in, int lanes, Receivers *out) {
    PR_ASSERT_RANGE(lanes, 1, PR_PACKET);
    out->lighting = lighting, out->positions = in[0], out->geometric_normals = in[2], out->lanes = lanes;
    out->occlusion = out->blocking = NULL;
    const float *normals = in[1];
    EACH_VECTOR(i, lanes)
        v3_store(out->normals + i, v3_unit(v3_load(normals + i)));
}

PR_INLINE void find_blocking(Receivers *at, BlockingRegisters memory) {
    if (at->lighting->occlusion && !at->lighting->ignores_shadows) {
        PR_KERNEL(read_occlusion)(at->lighting, at->positions, at->geometric_normals, memory, at->lanes);
        at->blocking = memory;
    }
}

/* The factor for all ambient and environment light in the vector from lane `i`. A map that was baked from the mesh
 * holds what the scene blocks too, so then only what it adds to that counts. */
PR_INLINE vf occlusion_left(const Receivers *at, int i) {
    vf occlusion = vf_load(at->occlusion + i);
    if (!at->blocking)
        return occlusion;
    return vf_min(occlusion / (1.0f - vf_load(at->blocking + PR_BLOCKED * PR_PACKET + i)), vf_all(1));
}

/* The mean of the cosine over a disc of the light, part of which may be below the horizon. The parabola joins the plain
 * cosine smoothly, and is exact where half of the disc is hidden. */
PR_INLINE vf cosine_of_disc(vf cosine, vf size) {
    vf reach = size * (8 / (3 * PR_PI)), above = vf_max(cosine + reach, vf_all(0));
    return vf_select(vf_lt(cosine, reach), above * above / (4.0f * reach), cosine);
}

/* Narrows the lit lanes to the vectors that have a bit. Returns whether there are any. */
PR_INLINE int keep_vectors(unsigned bits, IncidentLight *out) {
    out->first = bits ? __builtin_ctz(bits) * PR_LANES : 0, out->end = bits ? (32 - __builtin_clz(bits)) * PR_LANES : 0;
    return bits != 0;
}

/* The square of the distance as a share of the range. */
PR_INLINE vf reach_of(const PrLight *light, vf squared) {
    return squared * light->inverse_range * light->inverse_range;
}

PR_INLINE unsigned vectors_in_range(const PrLight *light, const float *positions, int lanes) {
    unsigned bits = 0;
    EACH_VECTOR(i, lanes) {
        V3 offset = v3_subtract(v3_all(light->position), v3_load(positions + i));
        bits |= (unsigned)(vi_bits(vf_lt(reach_of(light, v3_dot(offset, offset)), vf_all(1))) != 0) << i / PR_LANES;
    }
    return bits;
}

/* Fills in `out` for its light, and returns whether that reaches any lane. Falloff and cones are those of
 * KHR_lights_punctual. */
static int measure_light(const Receivers *at, IncidentLight *out) {
    const PrLight light = *out->light;
    const float *positions = at->positions;
    const int lanes = at->lanes;
    PR_ASSERT(PR_LIGHT_DIRECTIONAL <= light.kind && light.kind <= PR_LIGHT_SPOT && (!light.map_count || light.maps));
    out->first = 0, out->end = lanes;
    if (light.inverse_range > 0 && !keep_vectors(vectors_in_range(&light, positions, lanes), out))
        return 0;
    EACH_LIT_VECTOR(i, *out) {
        V3 to_light = v3_all(light.backward);
        vf strength = vf_all(1), size = vf_all(light.radius);
        if (light.kind != PR_LIGHT_DIRECTIONAL) {
            V3 offset = v3_subtract(v3_all(light.position), v3_load(positions + i));
            vf squared = vf_max(v3_dot(offset, offset), vf_all(1e-30f)), inverse = 1.0f / vf_sqrt(squared);
            vf reach = reach_of(&light, squared);
            to_light = v3_scale(offset, inverse);
            strength = inverse * inverse * vf_max(1.0f - reach * reach, vf_all(0));
            size *= inverse;
        }
        if (light.kind == PR_LIGHT_SPOT) {
            vf cone = vf_clamp(v3_dot(to_light, v3_all(light.backward)) * light.cone_scale + light.cone_offset, 0, 1);
            strength *= cone * cone;
        }
        vf cosine = v3_dot(v3_load(at->normals + i), to_light);
        if (light.radius > 0) { /* inside a lamp, it gets no brighter */
            strength /= vf_max(size * size, vf_all(1)), size = vf_min(size, vf_all(1));
            cosine = cosine_of_disc(cosine, size), vf_store(out->sizes + i, size);
        }
        if (light.is_ambient && at->occlusion)
            strength *= occlusion_left(at, i);
        v3_store(out->directions + i, to_light), vf_store(out->strengths + i, vf_max(cosine * strength, vf_all(0)));
    }
    if (light.map_count && !at->lighting->ignores_shadows)
        PR_KERNEL(apply_shadows)(out->light, positions, at->geometric_normals, out->directions, out->first, out->end,
                                 out->strengths);
    unsigned lit = 0;
    EACH_LIT_VECTOR(i, *out)
        lit |= (unsigned)(vi_bits(-vi_load(out->strengths + i)) != 0) << i / PR_LANES;
    return keep_vectors(lit, out);
}

/* Returns 0 after the last. */
PR_INLINE int next_light(const Receivers *at, IncidentLight *incident) {
    if (!incident->light)
        start_search(at->lighting, at->positions, at->lanes, &incident->search);
    while ((incident->light = next_candidate(at->lighting, incident->light, &incident->search)))
        if (measure_light(at, incident))
            return 1;
    return 0;
}

/* For the vector from lane `i`. It adds exactly nothing where no light falls, even if `reflectance` is NaN there, so a
 * lane's result does not depend on whether its neighbours kept the light from being skipped. */
PR_INLINE void add_light(const IncidentLight *incident, int i, V3 reflectance, float *sums) {
    vf strength = vf_load(incident->strengths + i);
    V3 before = v3_load(sums + i);
    V3 after = v3_add(before, v3_multiply(v3_scale(v3_all(incident->light->color), strength), reflectance));
    vi is_lit = vf_gt(strength, vf_all(0));
    v3_store(sums + i, (V3){vf_select(is_lit, after.x, before.x), vf_select(is_lit, after.y, before.y),
                            vf_select(is_lit, after.z, before.z)});
}

PR_INLINE int has_ambient(const PrLighting *lighting) {
    return lighting->environment || lighting->ambient[0] + lighting->ambient[1] + lighting->ambient[2] > 0;
}

/* For any three registers of unit `normals`. Fills three registers. */
PR_INLINE void diffuse_ambient(const Receivers *at, const float *normals, float *out) {
    const V3 ambient = v3_all(at->lighting->ambient);
    if (!at->lighting->environment) {
        EACH_VECTOR(i, at->lanes)
            v3_store(out + i, ambient);
        return;
    }
    read_irradiance(at->lighting->environment, normals, at->lanes, out);
    for (int i = 0; at->blocking && i < at->lanes; i += PR_LANES) {
        V3 arriving = v3_multiply(v3_load(out + i), v3_load(at->blocking + PR_OPEN * PR_PACKET + i));
        V3 bounced = at->lighting->ignores_bounces ? (V3){0} : v3_load(at->blocking + PR_BOUNCED * PR_PACKET + i);
        v3_store(out + i, v3_add(arriving, bounced));
    }
    EACH_VECTOR(i, at->lanes)
        v3_store(out + i, v3_add(ambient, v3_load(out + i)));
}

/* A smooth surface is blocked as its mirror direction is, and a rough one as a matt one is. What it mirrors instead has
 * the blockers' mean brightness. */
PR_INLINE V3 blocked_reflection(const float *blocking, V3 light, vf roughness) {
    vf matt = vf_clamp(1.5f * roughness - 0.3f, 0, 1), blocked = vf_load(blocking + PR_BLOCKED * PR_PACKET);
    vf mirrored = vf_load(blocking + PR_MIRRORED * PR_PACKET);
    V3 open = v3_mix(v3_offset((V3){0}, 1.0f - mirrored), v3_load(blocking + PR_OPEN * PR_PACKET), matt);
    vf gain = vf_mix(mirrored / vf_max(blocked, vf_all(1e-6f)), vf_all(1), matt);
    return v3_add(v3_multiply(light, open), v3_scale(v3_load(blocking + PR_BOUNCED * PR_PACKET), gain));
}

/* The mean of the light under the GGX lobe, to be multiplied by the lobe's integral (split_sum in lobes.h). Takes unit
 * normals and views, and fills three registers. For the light around any direction, give that as both. */
static void glossy_ambient(const Receivers *at, const float *normals, const float *views, const float *roughnesses,
                           float *out) {
    const PrEnvironment *environment = at->lighting->environment;
    const V3 ambient = v3_all(at->lighting->ambient);
    if (environment)
        read_reflections(environment, normals, views, roughnesses, at->lanes, out);
    EACH_VECTOR(i, at->lanes) {
        V3 light = environment ? v3_scale(v3_load(out + i), vf_all(environment->intensity)) : (V3){0};
        if (at->blocking)
            light = blocked_reflection(at->blocking + i, light, vf_load(roughnesses + i));
        v3_store(out + i, v3_add(ambient, light));
    }
}

PR_INLINE int is_same_everywhere(const PrLight *light) {
    return light->kind == PR_LIGHT_DIRECTIONAL && !light->map_count && light->radius == 0;
}

/* Whether all the lanes get the same irradiance, as a flat face does from distant lights. */
PR_INLINE int is_evenly_lit(const PrLighting *lighting, const float *normals, int lanes) {
    V3 first = {vf_all(normals[0]), vf_all(normals[PR_PACKET]), vf_all(normals[2 * PR_PACKET])};
    if (normals[lanes - 1] != normals[0] || lighting->occlusion)
        return 0;
    vi differs = {0};
    EACH_VECTOR(i, lanes) {
        V3 n = v3_load(normals + i);
        differs |= ((vi)n.x ^ (vi)first.x) | ((vi)n.y ^ (vi)first.y) | ((vi)n.z ^ (vi)first.z);
    }
    int is_even = vi_bits(vi_eq(differs, vi_all(0))) == PR_ALL_LANES;
    for (int i = 0; i < lighting->light_count && is_even; i++)
        is_even = is_same_everywhere(lighting->lights + i);
    return is_even;
}

/* Over pi, as three registers. `in` is as for place_receivers. An evenly lit packet is worked out for one vector. */
PR_INLINE void total_irradiance(const PrLighting *given, const float *const *in, int all_lanes, float *out) {
    const PrLighting lighting = *given;
    int lanes = all_lanes > PR_LANES && is_evenly_lit(&lighting, in[1], all_lanes) ? PR_LANES : all_lanes;
    Receivers at;
    IncidentLight incident;
    BlockingRegisters blocking;
    place_receivers(given, in, lanes, &at), find_blocking(&at, blocking);
    diffuse_ambient(&at, at.normals, out);
    start_search(&lighting, in[0], lanes, &incident.search);
    for (const PrLight *light = NULL; (light = next_candidate(given, light, &incident.search));) {
        V3 color = v3_all(light->color), backward = v3_all(light->backward);
        int is_same = is_same_everywhere(light);
        incident.light = light, incident.first = 0, incident.end = lanes;
        if (!is_same)
            measure_light(&at, &incident);
        EACH_LIT_VECTOR(i, incident) {
            vf strength = is_same ? vf_max(v3_dot(v3_load(at.normals + i), backward), vf_all(0))
                                  : vf_load(incident.strengths + i);
            v3_store(out + i, v3_add(v3_load(out + i), v3_scale(color, strength)));
        }
    }
    V3 first = v3_load(out);
    for (int i = lanes; i < all_lanes; i += PR_LANES)
        v3_store(out + i, first);
}

#endif
