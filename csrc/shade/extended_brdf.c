/* Lighting, second half, for a material that uses glTF's KHR_materials extensions. It takes and hands on the same as
 * the plain model in brdf.c. From the top, the layers are a clear coat, a sheen, and then a metal or a dielectric under
 * a thin film. What the dielectric does not reflect is scattered by Lambert's lobe or transmitted.
 *
 * A layer is worked out only if its bit is set in the input LOBES. */
#define PR_WIDE
#include "shade/incident_light.h"
#include "shade/sheen_lobe.h"
#include "shade/thin_film.h"
#include "shade/views.h"

/* The inputs after the first three, and the registers of each. */
enum { COLOR = 3, BASE, SPECULAR, CLEARCOAT, SHEEN, IRIDESCENCE, ANISOTROPY, TRANSMISSION };
enum { METALLIC, ROUGHNESS, OCCLUSION, LOBES };
enum { F90 = 3 };                                           /* after the dielectric's f0 */
enum { COAT_AMOUNT, COAT_ROUGHNESS, COAT_NORMAL };          /* the normal is three */
enum { SHEEN_ROUGHNESS = 3 };                               /* after the colour */
enum { FILM_AMOUNT, FILM_IOR, FILM_THICKNESS };             /* in nanometres */
enum { STRENGTH = 3 };                                      /* after the direction */
enum { TRANSMITTED_SHARE, TRANSMITTED_ALPHA, ATTENUATION }; /* the attenuation is three */

/* What does not depend on the light. A layer's registers hold nothing unless it is in use. */
typedef struct {
    Receivers at, coat; /* `coat` is placed only if the coat has a normal of its own */
    Registers3 views, tangents, bent_normals, film_fresnels;
    Register coat_fresnels, sheen_albedos, sheen_middles, sheen_lambdas;
    const float *const *in;
    int lobes;
} Layers;

PR_INLINE const float *register_of(const Layers *m, int input, int index) { return m->in[input] + index * PR_PACKET; }

PR_INLINE vf fraction_at(const Layers *m, int input, int index, int i) {
    return vf_clamp(vf_load(register_of(m, input, index) + i), 0, 1);
}

PR_INLINE vf roughness_at(const Layers *m, int input, int index, int i) {
    return vf_max(fraction_at(m, input, index, i), vf_all(input == SHEEN ? LEAST_SHEEN_ROUGHNESS : PR_LEAST_ROUGHNESS));
}

PR_INLINE V3 color_at(const Layers *m, int input, int i) {
    return (V3){fraction_at(m, input, 0, i), fraction_at(m, input, 1, i), fraction_at(m, input, 2, i)};
}

PR_INLINE vf cosine_between(V3 a, V3 b) { return vf_clamp(vf_abs(v3_dot(a, b)), 1e-4f, 1); }

PR_INLINE const Receivers *coat_of(const Layers *m) { return m->lobes & PR_LOBE_COAT_NORMAL ? &m->coat : &m->at; }

typedef struct {
    V3 n, v;
    vf metallic, roughness, n_dot_v;
} Base;

PR_INLINE Base base_at(const Layers *m, int i) {
    V3 n = v3_load(m->at.normals + i), v = v3_load(m->views + i);
    return (Base){n, v, fraction_at(m, BASE, METALLIC, i), roughness_at(m, BASE, ROUGHNESS, i), cosine_between(n, v)};
}

/* A base that is partly metal has one film, over its mean reflectance, as in the viewers that such models are made in.
 */
static void prepare_film(Layers *m) {
    EACH_VECTOR(i, m->at.lanes) {
        vf ior = vf_clamp(vf_load(register_of(m, IRIDESCENCE, FILM_IOR) + i), 1, 1e3f);
        vf thickness = vf_clamp(vf_load(register_of(m, IRIDESCENCE, FILM_THICKNESS) + i), 0, 1e6f);
        ThinFilm film = thin_film(base_at(m, i).n_dot_v, ior, thickness);
        V3 f0 = v3_mix(color_at(m, SPECULAR, i), color_at(m, COLOR, i), fraction_at(m, BASE, METALLIC, i));
        v3_store(m->film_fresnels + i, thin_film_fresnel(&film, f0));
    }
}

static void prepare_sheen(Layers *m) {
    EACH_VECTOR(i, m->at.lanes) {
        vf roughness = roughness_at(m, SHEEN, SHEEN_ROUGHNESS, i), n_dot_v = base_at(m, i).n_dot_v;
        vf middle = sheen_curve(vf_all(0.5f), roughness * roughness);
        vf_store(m->sheen_albedos + i, sheen_albedo(n_dot_v, roughness)), vf_store(m->sheen_middles + i, middle);
        vf_store(m->sheen_lambdas + i, sheen_lambda(n_dot_v, roughness * roughness, middle));
    }
}

/* 0 where there is no direction to stretch the highlight in. */
PR_INLINE vf anisotropy_at(const Layers *m, int i) {
    V3 tangent = v3_load(m->tangents + i);
    return vf_keep(vf_gt(v3_dot(tangent, tangent), vf_all(0.5f)), fraction_at(m, ANISOTROPY, STRENGTH, i));
}

static void prepare_tangents(Layers *m) {
    EACH_VECTOR(i, m->at.lanes) {
        Base base = base_at(m, i);
        V3 direction = v3_load(m->in[ANISOTROPY] + i);
        V3 tangent = v3_unit(v3_subtract(direction, v3_scale(base.n, v3_dot(base.n, direction))));
        v3_store(m->tangents + i, tangent);
        v3_store(m->bent_normals + i, bent_normal(base.n, tangent, base.v, base.roughness, anisotropy_at(m, i)));
    }
}

/* The same points with other normals. */
static void place_beside(const Layers *m, const float *const *in, Receivers *out) {
    place_receivers(m->at.lighting, in, m->at.lanes, out);
    out->occlusion = m->at.occlusion, out->blocking = m->at.blocking;
}

static void prepare_coat(Layers *m) {
    const float *own[3] = {m->in[0], register_of(m, CLEARCOAT, COAT_NORMAL), m->in[2]};
    if (m->lobes & PR_LOBE_COAT_NORMAL)
        place_beside(m, own, &m->coat);
    EACH_VECTOR(i, m->at.lanes) {
        vf weight = schlick_weight(v3_load(m->views + i), v3_load(coat_of(m)->normals + i));
        vf_store(m->coat_fresnels + i,
                 fraction_at(m, CLEARCOAT, COAT_AMOUNT, i) * vf_mix(vf_all(DIELECTRIC_F0), vf_all(1), weight));
    }
}

typedef struct {
    V3 dielectric, metal;
} Fresnel;

/* With a split sum's scale and bias it gives the integral over a lobe; with 1 - w and Schlick's weight w, one light's.
 */
PR_INLINE Fresnel fresnel_at(const Layers *m, int i, vf scale, vf bias) {
    Fresnel out = {
        v3_offset(v3_scale(color_at(m, SPECULAR, i), scale), fraction_at(m, SPECULAR, F90, i) * bias),
        v3_offset(v3_scale(color_at(m, COLOR, i), scale), bias),
    };
    if (m->lobes & PR_LOBE_IRIDESCENCE) {
        vi has_film = vf_gt(vf_load(register_of(m, IRIDESCENCE, FILM_THICKNESS) + i), vf_all(0));
        vf amount = vf_keep(has_film, fraction_at(m, IRIDESCENCE, FILM_AMOUNT, i));
        V3 film = v3_scale(v3_load(m->film_fresnels + i), scale + bias);
        out = (Fresnel){v3_mix(out.dielectric, film, amount), v3_mix(out.metal, film, amount)};
    }
    return out;
}

/* The light that enters the dielectric, in its colour. The largest channel of the reflection is taken from all three,
 * so that a tinted reflection leaves no opposite tint. */
PR_INLINE V3 entering(const Layers *m, int i, const Base *base, V3 dielectric_fresnel) {
    return v3_scale(v3_load(m->in[COLOR] + i), (1.0f - base->metallic) * (1.0f - v3_largest(dielectric_fresnel)));
}

PR_INLINE vf diffuse_share(const Layers *m, int i) { return 1.0f - fraction_at(m, TRANSMISSION, TRANSMITTED_SHARE, i); }

PR_INLINE V3 transmitted(const Layers *m, int i, V3 entered) {
    return v3_multiply(v3_scale(entered, fraction_at(m, TRANSMISSION, TRANSMITTED_SHARE, i)),
                       v3_load(register_of(m, TRANSMISSION, ATTENUATION) + i));
}

PR_INLINE vf under_coat(const Layers *m, int i) {
    return m->lobes & PR_LOBE_CLEARCOAT ? 1.0f - vf_load(m->coat_fresnels + i) : vf_all(1);
}

PR_INLINE vf under_sheen(const Layers *m, int i, vf albedo) {
    return 1.0f - v3_largest(color_at(m, SHEEN, i)) * vf_min(albedo, vf_all(1));
}

/* The share of the base that the eye sees through the sheen and the coat. */
PR_INLINE vf under_both(const Layers *m, int i) {
    return under_coat(m, i) * (m->lobes & PR_LOBE_SHEEN ? under_sheen(m, i, vf_load(m->sheen_albedos + i)) : vf_all(1));
}

/* One light. */

PR_INLINE vf size_at(const IncidentLight *incident, int i) {
    return incident->light->radius > 0 ? vf_load(incident->sizes + i) : vf_all(0);
}

PR_INLINE V3 base_reflectance(const Layers *m, int i, const Base *base, V3 l, V3 h, vf size) {
    vf weight = schlick_weight(base->v, h);
    vf specular = ggx_lobe_of_disc(base->n, l, h, base->n_dot_v, base->roughness, size);
    if (m->lobes & PR_LOBE_ANISOTROPY) {
        vf strength = anisotropy_at(m, i), roughness = vf_max(base->roughness, vf_sqrt(size * 0.5f));
        vf stretched = anisotropic_ggx_lobe(base->n, v3_load(m->tangents + i), base->v, l, h, roughness, strength);
        specular = vf_select(vf_gt(strength, vf_all(0)), stretched, specular);
    }
    Fresnel fresnel = fresnel_at(m, i, 1.0f - weight, weight);
    return v3_add(v3_scale(entering(m, i, base, fresnel.dielectric), diffuse_share(m, i)),
                  v3_scale(v3_mix(fresnel.dielectric, fresnel.metal, base->metallic), specular));
}

/* Where the lobe would reflect more light than arrives, it is scaled down. */
PR_INLINE V3 with_sheen(const Layers *m, int i, const Base *base, V3 l, V3 h, V3 below) {
    vf roughness = roughness_at(m, SHEEN, SHEEN_ROUGHNESS, i), alpha = roughness * roughness;
    vf n_dot_l = cosine_between(base->n, l);
    vf lambdas = vf_load(m->sheen_lambdas + i) + sheen_lambda(n_dot_l, alpha, vf_load(m->sheen_middles + i));
    vf albedo = vf_max(vf_load(m->sheen_albedos + i), sheen_albedo(n_dot_l, roughness));
    vf lobe = sheen_lobe(base->n, h, base->n_dot_v, n_dot_l, alpha, lambdas) / vf_max(albedo, vf_all(1));
    return v3_add(v3_scale(below, under_sheen(m, i, albedo)), v3_scale(color_at(m, SHEEN, i), lobe));
}

PR_INLINE vf coat_reflectance(const Layers *m, int i, const IncidentLight *incident) {
    V3 l = v3_load(incident->directions + i), n = v3_load(coat_of(m)->normals + i), v = v3_load(m->views + i);
    return vf_load(m->coat_fresnels + i) * ggx_lobe_of_disc(n, l, v3_unit(v3_add(v, l)), cosine_between(n, v),
                                                            roughness_at(m, CLEARCOAT, COAT_ROUGHNESS, i),
                                                            size_at(incident, i));
}

static void reflect_lights(const Layers *m, float *out) {
    IncidentLight incident;
    for (incident.light = NULL; next_light(&m->at, &incident);)
        EACH_LIT_VECTOR(i, incident) {
            Base base = base_at(m, i);
            V3 l = v3_load(incident.directions + i), h = v3_unit(v3_add(base.v, l));
            V3 reflectance = base_reflectance(m, i, &base, l, h, size_at(&incident, i));
            if (m->lobes & PR_LOBE_SHEEN)
                reflectance = with_sheen(m, i, &base, l, h, reflectance);
            reflectance = v3_scale(reflectance, under_coat(m, i));
            if (m->lobes & PR_LOBE_CLEARCOAT && !(m->lobes & PR_LOBE_COAT_NORMAL))
                reflectance = v3_offset(reflectance, coat_reflectance(m, i, &incident));
            add_light(&incident, i, reflectance, out);
        }
}

/* A coat with a normal of its own can catch a light that the base faces away from. */
static void reflect_lights_in_coat(const Layers *m, float *out) {
    IncidentLight incident;
    for (incident.light = NULL; next_light(&m->coat, &incident);)
        EACH_LIT_VECTOR(i, incident)
            add_light(&incident, i, v3_offset((V3){0}, coat_reflectance(m, i, &incident)), out);
}

/* The lights behind the surface. KHR_materials_transmission's lobe is the GGX lobe, mirrored in the surface. */
static void transmit_lights(const Layers *m, float *out) {
    Receivers behind;
    IncidentLight incident;
    Registers3 normals, geometric_normals;
    EACH_VECTOR(i, m->at.lanes) {
        v3_store(normals + i, v3_scale(v3_load(m->at.normals + i), vf_all(-1)));
        v3_store(geometric_normals + i, v3_scale(v3_load(m->in[2] + i), vf_all(-1)));
    }
    place_beside(m, (const float *[]){m->in[0], normals, geometric_normals}, &behind);
    for (incident.light = NULL; next_light(&behind, &incident);)
        EACH_LIT_VECTOR(i, incident) {
            Base base = base_at(m, i);
            V3 toward = v3_load(incident.directions + i);
            V3 l = v3_subtract(toward, v3_scale(base.n, 2.0f * v3_dot(base.n, toward))), h = v3_unit(v3_add(base.v, l));
            vf roughness = vf_sqrt(fraction_at(m, TRANSMISSION, TRANSMITTED_ALPHA, i));
            vf lobe = ggx_lobe_of_disc(base.n, l, h, base.n_dot_v, vf_max(roughness, vf_all(PR_LEAST_ROUGHNESS)),
                                       size_at(&incident, i));
            vf weight = schlick_weight(base.v, h);
            V3 entered = entering(m, i, &base, fresnel_at(m, i, 1.0f - weight, weight).dielectric);
            add_light(&incident, i, v3_scale(transmitted(m, i, entered), lobe * under_both(m, i)), out);
        }
}

/* The light from all around. */

/* What bounces more than once among the microfacets. It matters for a dielectric too, where `specular_color` or a high
 * index make that as bright as a metal. */
PR_INLINE Fresnel further_bounces(const Layers *m, int i, Fresnel once, SplitSum sum) {
    Fresnel f0 = fresnel_at(m, i, vf_all(1), vf_all(0));
    return (Fresnel){v3_multiply(once.dielectric, multiple_scattering_gain(f0.dielectric, sum)),
                     v3_multiply(once.metal, multiple_scattering_gain(f0.metal, sum))};
}

static void reflect_ambient_in_base(const Layers *m, float *out) {
    Registers3 glossy_light, diffuse_light;
    const float *normals = m->lobes & PR_LOBE_ANISOTROPY ? m->bent_normals : m->at.normals;
    glossy_ambient(&m->at, normals, m->views, register_of(m, BASE, ROUGHNESS), glossy_light);
    diffuse_ambient(&m->at, m->at.normals, diffuse_light);
    EACH_VECTOR(i, m->at.lanes) {
        Base base = base_at(m, i);
        SplitSum sum = split_sum(base.roughness, base.n_dot_v);
        Fresnel once = fresnel_at(m, i, sum.scale, sum.bias);
        Fresnel again = further_bounces(m, i, once, sum);
        V3 entered = entering(m, i, &base, v3_add(once.dielectric, again.dielectric));
        V3 scattered =
            v3_add(v3_mix(again.dielectric, again.metal, base.metallic), v3_scale(entered, diffuse_share(m, i)));
        V3 reflected =
            v3_add(v3_multiply(v3_mix(once.dielectric, once.metal, base.metallic), v3_load(glossy_light + i)),
                   v3_multiply(scattered, v3_load(diffuse_light + i)));
        v3_store(out + i, v3_scale(reflected, under_both(m, i)));
    }
}

/* The lobe is about as wide as Lambert's. */
static void reflect_ambient_in_sheen(const Layers *m, float *out) {
    Registers3 directions, light;
    EACH_VECTOR(i, m->at.lanes)
        v3_store(directions + i, sheen_direction(v3_load(m->at.normals + i), v3_load(m->views + i),
                                                 roughness_at(m, SHEEN, SHEEN_ROUGHNESS, i)));
    PR_IN_MEMORY(directions);
    diffuse_ambient(&m->at, directions, light);
    EACH_VECTOR(i, m->at.lanes) {
        V3 albedo =
            v3_scale(color_at(m, SHEEN, i), vf_min(vf_load(m->sheen_albedos + i), vf_all(1)) * under_coat(m, i));
        v3_store(out + i, v3_add(v3_load(out + i), v3_multiply(albedo, v3_load(light + i))));
    }
}

/* The coat absorbs nothing, so all that its Fresnel term keeps from the base comes back, after one bounce or more. */
static void reflect_ambient_in_coat(const Layers *m, float *out) {
    Registers3 light;
    glossy_ambient(&m->at, coat_of(m)->normals, m->views, register_of(m, CLEARCOAT, COAT_ROUGHNESS), light);
    EACH_VECTOR(i, m->at.lanes)
        v3_store(out + i, v3_add(v3_load(out + i), v3_scale(v3_load(light + i), vf_load(m->coat_fresnels + i))));
}

static void reflect_ambient(const Layers *m, float *out) {
    reflect_ambient_in_base(m, out);
    if (m->lobes & PR_LOBE_SHEEN)
        reflect_ambient_in_sheen(m, out);
    if (m->lobes & PR_LOBE_CLEARCOAT)
        reflect_ambient_in_coat(m, out);
    EACH_VECTOR(i, m->at.lanes)
        v3_store(out + i, v3_scale(v3_load(out + i), occlusion_left(&m->at, i)));
}

PR_INLINE V3 transmitted_albedo(const Layers *m, int i) {
    Base base = base_at(m, i);
    SplitSum sum = split_sum(base.roughness, base.n_dot_v);
    Fresnel once = fresnel_at(m, i, sum.scale, sum.bias);
    V3 entered = entering(m, i, &base, v3_add(once.dielectric, further_bounces(m, i, once, sum).dielectric));
    return v3_scale(transmitted(m, i, entered), under_both(m, i));
}

void PR_KERNEL(light_extended)(const PrLighting *lighting, const float *const *in, float *out, int lanes) {
    Layers m;
    m.in = in, m.lobes = vi_trunc(vf_all(in[BASE][LOBES * PR_PACKET]))[0];
    place_receivers(lighting, in, lanes, &m.at), find_views(lighting, in[0], lanes, m.views);
    BlockingRegisters blocking;
    find_blocking(&m.at, blocking), m.at.occlusion = register_of(&m, BASE, OCCLUSION);
    if (m.lobes & PR_LOBE_IRIDESCENCE)
        prepare_film(&m);
    if (m.lobes & PR_LOBE_SHEEN)
        prepare_sheen(&m);
    if (m.lobes & PR_LOBE_ANISOTROPY)
        prepare_tangents(&m);
    if (m.lobes & PR_LOBE_CLEARCOAT)
        prepare_coat(&m);
    EACH_VECTOR(i, lanes) {
        v3_store(out + i, (V3){0});
        v3_store(out + 3 * PR_PACKET + i, m.lobes & PR_LOBE_TRANSMISSION ? transmitted_albedo(&m, i) : (V3){0});
        vf_store(out + 6 * PR_PACKET + i, under_coat(&m, i));
    }
    if (has_ambient(lighting))
        reflect_ambient(&m, out);
    reflect_lights(&m, out);
    if (m.lobes & PR_LOBE_CLEARCOAT && m.lobes & PR_LOBE_COAT_NORMAL)
        reflect_lights_in_coat(&m, out);
    if (m.lobes & PR_LOBE_TRANSMISSION)
        transmit_lights(&m, out);
}
