/* The three reflection models, under any number of lights and an environment. Each step is a short loop over the whole
 * packet, which the processor can overlap where one long loop would wait on its square roots and divisions. */
#define PR_WIDE
#include "shade/shadow_filter.h"
#include "texture/texels.h"

#define LEAST_ROUGHNESS 0.03f /* a smoother highlight is narrower than float32 resolves */
#define DIELECTRIC_F0 0.04f
#define EACH_VECTOR(i) for (int i = 0; i < lanes; i += PR_LANES)

typedef float Register[PR_PACKET] __attribute__((aligned(64))), Registers3[3 * PR_PACKET] __attribute__((aligned(64)));

PR_INLINE void normalize(const float *vectors, int lanes, float *out) {
    EACH_VECTOR(i)
        v3_store(out + i, v3_unit(v3_load(vectors + i)));
}

PR_INLINE void look_to_eye(const PrLighting *lighting, const float *positions, int lanes, float *out) {
    EACH_VECTOR(i)
        v3_store(out + i,
                 lighting->eye[3] == 0 ? v3_all(lighting->eye) : v3_unit(v3_scale(v3_load(positions + i), vf_all(-1))));
}

/* The direction toward a light, and how much of it falls on each surface. Falloff and cones are those of
 * KHR_lights_punctual. Returns whether any does. */
static int receive(const PrLight *given, const float *const *in, const float *normals, int lanes, float *directions,
                   float *strengths) {
    const PrLight light = *given;
    vi any = {0};
    EACH_VECTOR(i) {
        V3 to_light = v3_all(light.backward);
        vf strength = vf_all(1);
        if (light.kind != PR_LIGHT_DIRECTIONAL) {
            V3 offset = v3_subtract(v3_all(light.position), v3_load(in[0] + i));
            vf squared = vf_max(v3_dot(offset, offset), vf_all(1e-30f)), inverse = 1.0f / vf_sqrt(squared);
            vf reach = squared * light.inverse_range * light.inverse_range;
            to_light = v3_scale(offset, inverse),
            strength = inverse * inverse * vf_max(1.0f - reach * reach, vf_all(0));
        }
        if (light.kind == PR_LIGHT_SPOT) {
            vf cone = vf_clamp(v3_dot(to_light, v3_all(light.backward)) * light.cone_scale + light.cone_offset, 0, 1);
            strength *= cone * cone;
        }
        strength = vf_max(v3_dot(v3_load(normals + i), to_light) * strength, vf_all(0));
        v3_store(directions + i, to_light), vf_store(strengths + i, strength), any |= (vi)strength;
    }
    for (int i = 0; i < lanes && light.map_count; i += PR_LANES) {
        V3 to_light = v3_load(directions + i);
        vi wanted = vf_gt(vf_load(strengths + i), vf_all(0));
        apply_shadow(given, in[0] + i, in[2] + i, &to_light, &wanted, (vf *)(strengths + i));
    }
    return vi_bits(-any) != 0;
}

/* Exactly nothing where no light falls, so that skipping a light never changes a lane. */
PR_INLINE void add_light(float *sum, const PrLight *light, vf strength, V3 reflected) {
    V3 before = v3_load(sum), after = v3_add(before, v3_multiply(v3_scale(v3_all(light->color), strength), reflected));
    vi is_lit = vf_gt(strength, vf_all(0));
    v3_store(sum, (V3){vf_select(is_lit, after.x, before.x), vf_select(is_lit, after.y, before.y),
                       vf_select(is_lit, after.z, before.z)});
}

/* Ramamoorthi and Hanrahan 2001, "An efficient representation for irradiance environment maps". */
PR_INLINE V3 indirect_diffuse(const PrLighting *lighting, V3 normal) {
    const PrEnvironment *environment = lighting->environment;
    if (!environment)
        return v3_all(lighting->ambient);
    V3 n = v3_turn(environment->rotation, normal), sum = v3_all(environment->irradiance[0]);
    vf terms[8] = {n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.x * n.z, n.y * n.y, n.x * n.x - n.z * n.z};
    for (int k = 0; k < 8; k++)
        sum = v3_add(sum, v3_scale(v3_all(environment->irradiance[k + 1]), terms[k]));
    sum = (V3){vf_max(sum.x, vf_all(0)), vf_max(sum.y, vf_all(0)), vf_max(sum.z, vf_all(0))};
    return v3_add(v3_all(lighting->ambient), v3_scale(sum, vf_all(environment->intensity)));
}

/* The octahedral mapping is from Cigolle and others 2014, "A survey of efficient representations for independent unit
 * vectors". */
static void read_reflections(const PrEnvironment *environment, const float *normals, const float *views,
                             const float *roughnesses, int lanes, float *out) {
    Registers3 place; /* u, v and the level */
    EACH_VECTOR(i) {
        V3 n = v3_load(normals + i), view = v3_load(views + i);
        V3 d = v3_turn(environment->rotation, v3_subtract(v3_scale(n, 2.0f * v3_dot(n, view)), view));
        vf scale = 0.5f / (vf_abs(d.x) + vf_abs(d.y) + vf_abs(d.z)), x = d.x * scale, z = d.z * scale;
        vf fold = vf_max(-d.y * scale, vf_all(0)), roughness = vf_clamp(vf_load(roughnesses + i), LEAST_ROUGHNESS, 1);
        v3_store(place + i, (V3){vf_clamp(x + vf_flip_sign(fold, (vi)x) + 0.5f, 0, 1),
                                 vf_clamp(z + vf_flip_sign(fold, (vi)z) + 0.5f, 0, 1),
                                 roughness * (2.0f - roughness) * (PR_REFLECTION_LEVELS - 1.0f)});
    }
    read_texture(&environment->reflections, (TexelKind){1, 3, 0}, place, place + 2 * PR_PACKET, lanes, out);
}

PR_INLINE int is_plain(const PrLight *light) { return light->kind == PR_LIGHT_DIRECTIONAL && !light->map_count; }

/* Whether all the lanes get the same diffuse light, as a flat face does from distant lights. */
PR_INLINE int is_evenly_lit(const PrLighting *lighting, const float *normals, int lanes) {
    V3 first = {vf_all(normals[0]), vf_all(normals[PR_PACKET]), vf_all(normals[2 * PR_PACKET])};
    if (normals[lanes - 1] != normals[0])
        return 0;
    vi differs = {0};
    EACH_VECTOR(i) {
        V3 n = v3_load(normals + i);
        differs |= ((vi)n.x ^ (vi)first.x) | ((vi)n.y ^ (vi)first.y) | ((vi)n.z ^ (vi)first.z);
    }
    int is_even = vi_bits(vi_eq(differs, vi_all(0))) == PR_ALL_LANES;
    for (int i = 0; i < lighting->light_count && is_even; i++)
        is_even = is_plain(lighting->lights + i);
    return is_even;
}

void PR_KERNEL(light_diffuse)(const PrLighting *given, const float *const *in, float *out, int all_lanes) {
    const PrLighting lighting = *given;
    int lanes = all_lanes > PR_LANES && is_evenly_lit(&lighting, in[1], all_lanes) ? PR_LANES : all_lanes;
    Registers3 normals, directions;
    Register strengths;
    normalize(in[1], lanes, normals);
    EACH_VECTOR(i)
        v3_store(out + i, indirect_diffuse(&lighting, v3_load(normals + i)));
    for (const PrLight *light = lighting.lights; light < lighting.lights + lighting.light_count; light++) {
        V3 color = v3_all(light->color), backward = v3_all(light->backward);
        int plain = is_plain(light);
        if (!plain)
            receive(light, in, normals, lanes, directions, strengths);
        EACH_VECTOR(i) {
            vf strength = plain ? vf_max(v3_dot(v3_load(normals + i), backward), vf_all(0)) : vf_load(strengths + i);
            v3_store(out + i, v3_add(v3_load(out + i), v3_scale(color, strength)));
        }
    }
    V3 first = v3_load(out);
    for (int i = lanes; i < all_lanes; i += PR_LANES)
        v3_store(out + i, first);
}

/* Blinn 1977, scaled by (shininess + 2) / 8 so that a tighter highlight is brighter. */
void PR_KERNEL(light_phong)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    Registers3 normals, views, directions;
    Register strengths, cosines;
    normalize(in[1], lanes, normals), look_to_eye(lighting, in[0], lanes, views);
    EACH_VECTOR(i)
        v3_store(out + i, v3_multiply(indirect_diffuse(lighting, v3_load(normals + i)), v3_load(in[3] + i)));
    for (const PrLight *light = lighting->lights; light < lighting->lights + lighting->light_count; light++) {
        if (!receive(light, in, normals, lanes, directions, strengths))
            continue;
        EACH_VECTOR(i) {
            V3 half = v3_unit(v3_add(v3_load(views + i), v3_load(directions + i)));
            vf_store(cosines + i, vf_clamp(v3_dot(v3_load(normals + i), half), 0, 1));
        }
        EACH_VECTOR(i) {
            vf shininess = vf_load(in[5] + i),
               highlight = vf_pow(vf_load(cosines + i), shininess) * ((shininess + 2.0f) * 0.125f);
            add_light(out + i, light, vf_load(strengths + i),
                      v3_add(v3_load(in[3] + i), v3_scale(v3_load(in[4] + i), highlight)));
        }
    }
}

typedef struct {
    V3 diffuse, metal, f0; /* `diffuse` is the colour of the part that is not metal */
    vf metallic, roughness, n_dot_v;
} Surface;

PR_INLINE Surface surface_at(const float *const *in, int i, V3 n, V3 view) {
    V3 color = v3_load(in[3] + i);
    vf metallic = vf_clamp(vf_load(in[4] + i), 0, 1), one = vf_all(1);
    V3 metal = {vf_min(color.x, one), vf_min(color.y, one), vf_min(color.z, one)};
    return (Surface){v3_scale(color, 1.0f - metallic),
                     metal,
                     v3_offset(v3_scale(metal, metallic), DIELECTRIC_F0 * (1.0f - metallic)),
                     metallic,
                     vf_clamp(vf_load(in[5] + i), LEAST_ROUGHNESS, 1),
                     vf_clamp(vf_abs(v3_dot(n, view)), 1e-4f, 1)};
}

/* The BRDF of the glTF 2.0 specification, appendix B, times pi: GGX (Walter and others 2007), height-correlated
 * masking (Heitz 2014) and Schlick's Fresnel term (1994). */
PR_INLINE V3 reflectance(const Surface *s, V3 n, V3 view, V3 to_light, V3 half) {
    vf n_dot_l = vf_max(v3_dot(n, to_light), vf_all(0)), n_dot_h = vf_clamp(v3_dot(n, half), 0, 1);
    vf alpha = s->roughness * s->roughness, a2 = alpha * alpha;
    V3 aside = v3_subtract(half, v3_scale(n, n_dot_h)); /* gives 1 - (n.h)^2 without cancelling */
    vf d = v3_dot(aside, aside) + a2 * n_dot_h * n_dot_h;
    vf masking = n_dot_l * vf_sqrt(s->n_dot_v * s->n_dot_v * (1.0f - a2) + a2) +
                 s->n_dot_v * vf_sqrt(n_dot_l * n_dot_l * (1.0f - a2) + a2);
    vf specular = 0.5f * a2 / vf_max(d * d * masking, vf_all(1e-20f));
    vf grazing = vf_max(1.0f - vf_abs(v3_dot(view, half)), vf_all(1e-6f)), squared = grazing * grazing;
    vf edge = squared * squared * grazing;
    V3 fresnel = v3_offset(v3_scale(s->f0, 1.0f - edge), edge);
    return v3_add(v3_scale(s->diffuse, (1 - DIELECTRIC_F0) * (1.0f - edge)), v3_scale(fresnel, specular));
}

/* The split sum with Karis's fit (2014, "Physically based shading on mobile"), and the energy of further bounces from
 * Fdez-Aguera 2019, "A multiple-scattering microfacet model for real-time image-based lighting". Those are not linear
 * in the colour, so the metal's are found apart; the dielectric's go to its diffuse layer. */
PR_INLINE V3 indirect(const Surface *s, vf falloff, V3 sharp, V3 soft) {
    vf smooth = 1.0f - s->roughness, rim = vf_min(smooth * smooth, falloff) * smooth;
    rim += 0.0425f - 0.0275f * s->roughness;
    vf bias = vf_max(1.04f * rim + (0.022f * s->roughness - 0.04f), vf_all(0));
    vf scale = (1.0f - 0.55f * s->roughness) - bias, lost = 0.55f * s->roughness;
    V3 once = v3_offset(v3_scale(s->f0, scale), bias);
    V3 again = v3_scale(v3_offset(v3_scale(s->metal, vf_all(20.0f / 21)), vf_all(1.0f / 21)), lost);
    V3 further = v3_multiply(v3_scale(v3_offset(v3_scale(s->metal, scale), bias), s->metallic),
                             (V3){again.x / (1.0f - again.x), again.y / (1.0f - again.y), again.z / (1.0f - again.z)});
    vf coat = DIELECTRIC_F0 * scale + bias;
    return v3_add(v3_multiply(once, sharp), v3_multiply(v3_add(further, v3_scale(s->diffuse, 1.0f - coat)), soft));
}

static void light_indirectly(const PrLighting *lighting, const float *const *in, const float *normals,
                             const float *views, int lanes, float *out) {
    const PrEnvironment *environment = lighting->environment;
    Registers3 reflections, soft;
    Register falloffs;
    if (environment)
        read_reflections(environment, normals, views, in[5], lanes, reflections);
    EACH_VECTOR(i)
        v3_store(soft + i, indirect_diffuse(lighting, v3_load(normals + i)));
    EACH_VECTOR(i)
        vf_store(falloffs + i, vf_exp2(-9.28f * surface_at(in, i, v3_load(normals + i), v3_load(views + i)).n_dot_v));
    EACH_VECTOR(i) {
        Surface s = surface_at(in, i, v3_load(normals + i), v3_load(views + i));
        V3 sharp = v3_all(lighting->ambient);
        if (environment)
            sharp = v3_add(sharp, v3_scale(v3_load(reflections + i), vf_all(environment->intensity)));
        v3_store(out + i, v3_scale(indirect(&s, vf_load(falloffs + i), sharp, v3_load(soft + i)), vf_load(in[6] + i)));
    }
}

void PR_KERNEL(light_standard)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    Registers3 normals, views, directions, halves;
    Register strengths;
    normalize(in[1], lanes, normals), look_to_eye(lighting, in[0], lanes, views);
    if (lighting->environment || lighting->ambient[0] + lighting->ambient[1] + lighting->ambient[2] > 0)
        light_indirectly(lighting, in, normals, views, lanes, out);
    else
        EACH_VECTOR(i)
            v3_store(out + i, (V3){0});
    for (const PrLight *light = lighting->lights; light < lighting->lights + lighting->light_count; light++) {
        if (!receive(light, in, normals, lanes, directions, strengths))
            continue;
        EACH_VECTOR(i)
            v3_store(halves + i, v3_unit(v3_add(v3_load(views + i), v3_load(directions + i))));
        EACH_VECTOR(i) {
            V3 n = v3_load(normals + i), view = v3_load(views + i);
            Surface s = surface_at(in, i, n, view);
            add_light(out + i, light, vf_load(strengths + i),
                      reflectance(&s, n, view, v3_load(directions + i), v3_load(halves + i)));
        }
    }
}
