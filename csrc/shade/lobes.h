/* The lobes of a surface's reflection, and the terms that they are made of. Each takes one vector of lanes, and knows
 * nothing of where its light comes from. The reflection models in brdf.c and extended_brdf.c add them up.
 *
 * A lobe is a BRDF times pi, because a light's colour is its irradiance over pi (lighting.h). All directions are unit:
 * n is the normal, v points to the eye, l to the light, and h is halfway between those two. */
#ifndef PR_LOBES_H
#define PR_LOBES_H

#include "simd/vec3.h"

#define DIELECTRIC_F0 0.04f /* the share that an index of refraction of 1.5 reflects head-on */

/* Blinn 1977, "Models of light reflection for computer synthesized pictures", scaled by (shininess + 2) / 8 so that a
 * tighter highlight is brighter. */
PR_INLINE vf blinn_phong_lobe(vf n_dot_h, vf shininess) {
    return vf_pow(n_dot_h, shininess) * ((shininess + 2.0f) * 0.125f);
}

/* The GGX distribution (Walter and others 2007, "Microfacet models for refraction through rough surfaces") is
 * alpha^2 / (pi d^2). This is d. */
PR_INLINE vf ggx_denominator(V3 n, V3 h, vf alpha2) {
    vf n_dot_h = vf_clamp(v3_dot(n, h), 0, 1);
    V3 aside = v3_subtract(h, v3_scale(n, n_dot_h)); /* its square is 1 - (n.h)^2, with no cancellation */
    return v3_dot(aside, aside) + alpha2 * n_dot_h * n_dot_h;
}

/* Smith's height-correlated visibility (Heitz 2014, "Understanding the masking-shadowing function in microfacet-based
 * BRDFs") is 1 / (2 m). This is m. */
PR_INLINE vf smith_denominator(vf n_dot_v, vf n_dot_l, vf alpha2) {
    return n_dot_l * vf_sqrt(n_dot_v * n_dot_v * (1.0f - alpha2) + alpha2) +
           n_dot_v * vf_sqrt(n_dot_l * n_dot_l * (1.0f - alpha2) + alpha2);
}

/* The distribution times the visibility, in one division. The Fresnel term is left to the caller. */
PR_INLINE vf ggx_lobe(V3 n, V3 l, V3 h, vf n_dot_v, vf roughness) {
    vf alpha = roughness * roughness, alpha2 = alpha * alpha;
    vf d = ggx_denominator(n, h, alpha2), m = smith_denominator(n_dot_v, vf_max(v3_dot(n, l), vf_all(0)), alpha2);
    return 0.5f * alpha2 / vf_max(d * d * m, vf_all(1e-20f));
}

/* ggx_lobe's mean over a disc of light, the sine of whose angular radius is `size`. GGX's distribution of slopes is the
 * form factor of a plane at the height alpha, so its integral over a disc has the closed form of a disc's form factor.
 * The disc's halfway vectors fill an ellipse, which is taken as the circle of the same area. */
PR_INLINE vf ggx_lobe_of_disc(V3 n, V3 l, V3 h, vf n_dot_v, vf roughness, vf size) {
    vf alpha = roughness * roughness, alpha2 = alpha * alpha;
    vf disc = size * size / (4.0f * vf_max(vf_abs(v3_dot(l, h)), vf_all(0.1f)));
    vf outside = ggx_denominator(n, h, alpha2) - disc, blur = 4.0f * alpha2 * disc;
    vf root = vf_sqrt(outside * outside + blur), far = root + vf_abs(outside);
    vf sum = vf_select(vf_lt(outside, vf_all(0)), blur / far, far); /* root + outside, with no cancellation */
    return alpha2 /
           vf_max(root * sum * smith_denominator(n_dot_v, vf_max(v3_dot(n, l), size * 0.5f), alpha2), vf_all(1e-24f));
}

/* ggx_lobe, made rougher along the tangent t as KHR_materials_anisotropy says. The distribution is that of Burley 2012,
 * "Physically-based shading at Disney", and the visibility Heitz's. */
PR_INLINE vf anisotropic_ggx_lobe(V3 n, V3 t, V3 v, V3 l, V3 h, vf roughness, vf strength) {
    V3 b = v3_cross(n, t);
    vf across = roughness * roughness, along = vf_mix(across, vf_all(1), strength * strength);
    V3 slopes = {v3_dot(t, h) / along, v3_dot(b, h) / across, v3_dot(n, h)};
    V3 view = {along * v3_dot(t, v), across * v3_dot(b, v), vf_max(vf_abs(v3_dot(n, v)), vf_all(1e-4f))};
    V3 light = {along * v3_dot(t, l), across * v3_dot(b, l), vf_max(v3_dot(n, l), vf_all(0))};
    vf d = v3_dot(slopes, slopes), m = light.z * vf_sqrt(v3_dot(view, view)) + view.z * vf_sqrt(v3_dot(light, light));
    return 0.5f / vf_max(along * across * d * d * m, vf_all(1e-20f));
}

/* The normal at which one look-up of the environment stands for that lobe: bent toward the eye, about the grooves. From
 * McAuley 2015, "Rendering the world of Far Cry 4", with the weight that KHR_materials_anisotropy suggests. */
PR_INLINE V3 bent_normal(V3 n, V3 t, V3 v, vf roughness, vf strength) {
    V3 groove = v3_cross(n, t), facing = v3_unit(v3_subtract(v, v3_scale(groove, v3_dot(groove, v))));
    vf kept = 1.0f - strength * (1.0f - roughness);
    return v3_unit(v3_mix(facing, n, kept * kept * kept * kept));
}

/* (1 - cosine)^5, from Schlick 1994, "An inexpensive BRDF model for physically-based rendering". */
PR_INLINE vf schlick_weight_at(vf cosine) {
    vf grazing = vf_max(1.0f - cosine, vf_all(1e-6f)), squared = grazing * grazing;
    return squared * squared * grazing;
}

PR_INLINE vf schlick_weight(V3 v, V3 h) { return schlick_weight_at(vf_abs(v3_dot(v, h))); }

/* Schlick's Fresnel term: `f0` head-on, and white at a grazing angle. */
PR_INLINE V3 schlick_fresnel(V3 f0, vf weight) { return v3_offset(v3_scale(f0, 1.0f - weight), weight); }

/* Lambert's lobe, less what the dielectric's surface reflects first (the glTF 2.0 specification, appendix B). */
PR_INLINE V3 lambert_lobe(V3 color, vf schlick_weight) {
    return v3_scale(color, (1 - DIELECTRIC_F0) * (1.0f - schlick_weight));
}

/* The GGX lobe's integral over all directions of light, after Karis 2013, "Real shading in Unreal Engine 4": one bounce
 * reflects f0 * scale + bias. */
typedef struct {
    vf scale, bias;
    vf lost; /* 1 - scale - bias, the light that bounces again among the microfacets */
} SplitSum;

/* `lost` is a rational function, fitted to the integral of ggx_lobe by least squares; it is within 0.025 where
 * n.v > 0.1. The bias is from Karis 2014, "Physically based shading on mobile", and fades out head-on, where
 * that fit gives 0.006 and the integral gives 0. */
PR_INLINE SplitSum split_sum(vf roughness, vf n_dot_v) {
    vf x = n_dot_v, a = roughness * roughness, a2 = a * a, smooth = 1.0f - roughness;
    vf lost = a2 * (0.239f + 5.182f * a * x) / (x * (x - 1.711f * a) + a2 * (2.986f + 5.461f * x));
    vf falloff = 1.0f - x * (0.804f - x * (0.3188f - x * 0.0673f)); /* 2^(-9.28 x / 8), to be squared three times */
    falloff *= falloff, falloff *= falloff, falloff *= falloff;
    vf rim = vf_min(smooth * smooth, falloff) * smooth + (0.0425f - 0.0275f * roughness);
    vf bias = vf_max(1.04f * rim + (0.022f * roughness - 0.04f), vf_all(0)) * (1.0f - x * x * x * x);
    return (SplitSum){vf_max(1.0f - lost - bias, vf_all(0)), vf_min(bias, 1.0f - lost), lost};
}

PR_INLINE V3 single_scattering(V3 f0, SplitSum sum) { return v3_offset(v3_scale(f0, sum.scale), sum.bias); }

/* What all further bounces add, as a multiple of single_scattering. From Fdez-Aguera 2019, "A multiple-scattering
 * microfacet model for real-time image-based lighting". */
PR_INLINE V3 multiple_scattering_gain(V3 f0, SplitSum sum) {
    V3 mean_fresnel = v3_offset(v3_scale(f0, vf_all(20.0f / 21)), vf_all(1.0f / 21));
    V3 again = v3_scale(mean_fresnel, sum.lost);
    return (V3){again.x / (1.0f - again.x), again.y / (1.0f - again.y), again.z / (1.0f - again.z)};
}

/* Lambert's lobe under light from all around, less what the dielectric's surface reflects first. */
PR_INLINE V3 lambert_albedo(V3 color, SplitSum sum) {
    return v3_scale(color, 1.0f - (DIELECTRIC_F0 * sum.scale + sum.bias));
}

#endif
