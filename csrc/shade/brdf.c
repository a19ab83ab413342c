/* Lighting, second half: the reflection models that a fragment shader calls (calls.h). Each takes a material's
 * parameters in registers, weighs the light that arrives (incident_light.h) by a sum of lobes (lobes.h), and hands the
 * reflected light back to the shader. */
#define PR_WIDE
#include "shade/incident_light.h"
#include "shade/lobes.h"
#include "shade/views.h"

PR_INLINE V3 halfway(const float *views, const IncidentLight *incident, int i) {
    return v3_unit(v3_add(v3_load(views + i), v3_load(incident->directions + i)));
}

void PR_KERNEL(light_diffuse)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    total_irradiance(lighting, in, lanes, out);
}

PR_INLINE vf luminance(V3 color) { return 0.2126f * color.x + 0.7152f * color.y + 0.0722f * color.z; }

void PR_KERNEL(light_blocked)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    PrLighting changed = *lighting;
    Registers3 arriving, unblocked;
    changed.ignores_bounces = 1, PR_KERNEL(light_diffuse)(&changed, in, arriving, lanes);
    changed.ignores_shadows = 1, PR_KERNEL(light_diffuse)(&changed, in, unblocked, lanes);
    EACH_VECTOR(i, lanes) /* with no light at all, the NaN becomes 0 */
        vf_store(out + i, vf_clamp(1.0f - luminance(v3_load(arriving + i)) / luminance(v3_load(unblocked + i)), 0, 1));
}

void PR_KERNEL(light_unshadowed)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    const float number = in[2][0];
    const PrLight *light = number >= 0 && number < (float)lighting->light_count ? lighting->lights + (int)number : NULL;
    if (!light) {
        memset(out, 0, PR_PACKET * sizeof *out);
        return;
    }
    Registers3 directions;
    EACH_VECTOR(i, lanes) {
        V3 to_light = light->kind == PR_LIGHT_DIRECTIONAL
                          ? v3_all(light->backward)
                          : v3_unit(v3_subtract(v3_all(light->position), v3_load(in[0] + i)));
        v3_store(directions + i, to_light);
        vf_store(out + i, vf_keep(vf_gt(v3_dot(v3_load(in[1] + i), to_light), vf_all(0)), vf_all(1)));
    }
    PR_KERNEL(apply_shadows)(light, in[0], in[1], directions, 0, lanes, out);
}

void PR_KERNEL(light_phong)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    const float *colors = in[3], *speculars = in[4], *shininesses = in[5];
    Receivers at;
    IncidentLight incident;
    Registers3 views;
    Register cosines;
    BlockingRegisters blocking;
    place_receivers(lighting, in, lanes, &at), find_blocking(&at, blocking), find_views(lighting, in[0], lanes, views);
    diffuse_ambient(&at, at.normals, out);
    EACH_VECTOR(i, lanes)
        v3_store(out + i, v3_multiply(v3_load(out + i), v3_load(colors + i)));
    for (incident.light = NULL; next_light(&at, &incident);) {
        EACH_LIT_VECTOR(i, incident)
            vf_store(cosines + i, vf_clamp(v3_dot(v3_load(at.normals + i), halfway(views, &incident, i)), 0, 1));
        EACH_LIT_VECTOR(i, incident) {
            vf highlight = blinn_phong_lobe(vf_load(cosines + i), vf_load(shininesses + i));
            add_light(&incident, i, v3_add(v3_load(colors + i), v3_scale(v3_load(speculars + i), highlight)), out);
        }
    }
}

/* The metallic-roughness model of the glTF 2.0 specification, appendix B. */

enum { COLOR = 3, METALLIC, ROUGHNESS, OCCLUSION }; /* its inputs */

typedef struct {
    V3 n, v;
    V3 diffuse_color; /* of the part that is not metal */
    V3 metal_color;
    V3 f0; /* what the metal and the dielectric together reflect head-on */
    vf metallic, roughness, n_dot_v;
} Surface;

PR_INLINE Surface surface_at(const float *const *in, const Receivers *at, const float *views, int i) {
    V3 n = v3_load(at->normals + i), v = v3_load(views + i), color = v3_load(in[COLOR] + i);
    vf metallic = vf_clamp(vf_load(in[METALLIC] + i), 0, 1), one = vf_all(1);
    V3 metal = {vf_min(color.x, one), vf_min(color.y, one), vf_min(color.z, one)};
    return (Surface){
        .n = n,
        .v = v,
        .diffuse_color = v3_scale(color, 1.0f - metallic),
        .metal_color = metal,
        .f0 = v3_offset(v3_scale(metal, metallic), DIELECTRIC_F0 * (1.0f - metallic)),
        .metallic = metallic,
        .roughness = vf_clamp(vf_load(in[ROUGHNESS] + i), PR_LEAST_ROUGHNESS, 1),
        .n_dot_v = vf_clamp(vf_abs(v3_dot(n, v)), 1e-4f, 1),
    };
}

/* The sum of the lobes, for one light. `specular` is the GGX lobe. */
PR_INLINE V3 direct_reflectance(const Surface *s, V3 h, vf specular) {
    vf weight = schlick_weight(s->v, h);
    return v3_add(lambert_lobe(s->diffuse_color, weight), v3_scale(schlick_fresnel(s->f0, weight), specular));
}

/* The sum of the lobes, times the light from all around. Multiple scattering is not linear in the colour, so the
 * metal's is found on its own. The dielectric's goes into its diffuse lobe. */
PR_INLINE V3 ambient_reflection(const Surface *s, V3 specular_light, V3 diffuse_light) {
    SplitSum sum = split_sum(s->roughness, s->n_dot_v);
    V3 scattered = v3_multiply(v3_scale(single_scattering(s->metal_color, sum), s->metallic),
                               multiple_scattering_gain(s->metal_color, sum));
    return v3_add(v3_multiply(single_scattering(s->f0, sum), specular_light),
                  v3_multiply(v3_add(scattered, lambert_albedo(s->diffuse_color, sum)), diffuse_light));
}

static void reflect_ambient(const Receivers *at, const float *const *in, const float *views, int lanes, float *out) {
    Registers3 glossy_light, diffuse_light;
    glossy_ambient(at, at->normals, views, in[ROUGHNESS], glossy_light);
    diffuse_ambient(at, at->normals, diffuse_light);
    EACH_VECTOR(i, lanes) {
        Surface s = surface_at(in, at, views, i);
        V3 reflected = ambient_reflection(&s, v3_load(glossy_light + i), v3_load(diffuse_light + i));
        v3_store(out + i, v3_scale(reflected, occlusion_left(at, i)));
    }
}

void PR_KERNEL(light_standard)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    Receivers at;
    IncidentLight incident;
    Registers3 views, halves;
    BlockingRegisters blocking;
    place_receivers(lighting, in, lanes, &at), find_blocking(&at, blocking), find_views(lighting, in[0], lanes, views);
    at.occlusion = in[OCCLUSION];
    if (has_ambient(lighting))
        reflect_ambient(&at, in, views, lanes, out);
    else
        EACH_VECTOR(i, lanes)
            v3_store(out + i, (V3){0});
    for (incident.light = NULL; next_light(&at, &incident);) {
        EACH_LIT_VECTOR(i, incident)
            v3_store(halves + i, halfway(views, &incident, i));
        EACH_LIT_VECTOR(i, incident) {
            Surface s = surface_at(in, &at, views, i);
            V3 l = v3_load(incident.directions + i), h = v3_load(halves + i);
            vf specular = incident.light->radius > 0
                              ? ggx_lobe_of_disc(s.n, l, h, s.n_dot_v, s.roughness, vf_load(incident.sizes + i))
                              : ggx_lobe(s.n, l, h, s.n_dot_v, s.roughness);
            add_light(&incident, i, direct_reflectance(&s, h, specular), out);
        }
    }
}
