/* The Fresnel term of a surface under a thin film, as KHR_materials_iridescence simplifies Belcour and Barla 2017, "A
 * practical extension to microfacet theory for the modeling of varying iridescence". */
#ifndef PR_THIN_FILM_H
#define PR_THIN_FILM_H

#include "shade/lobes.h"

/* All that does not depend on what lies under the film. */
typedef struct {
    vf ior;
    vf outer_reflectance;
    vf inner_weight; /* Schlick's, for the ray inside the film */
    V3 fringes[2];   /* in CIE XYZ: how light that crosses the film twice, and four times, interferes with the rest */
} ThinFilm;

/* The Fourier transform of one Gaussian of the paper's fit to the colour matching functions, over the luminance of
 * white. `phase` is 2 pi times the difference of the paths in metres. */
PR_INLINE vf sensitivity(vf phase, float height, float mean, float variance) {
    float area = height * __builtin_sqrtf(2 * PR_PI * variance) / 1.0685e-7f;
    return area * vf_cos(vf_reduce(phase * mean)) * vf_exp(phase * phase * -variance);
}

PR_INLINE vf reflectance_between(vf ior, vf other) {
    vf amplitude = (ior - other) / (ior + other);
    return amplitude * amplitude;
}

/* `ior` is at least 1, and `thickness` is in nanometres. */
PR_INLINE ThinFilm thin_film(vf n_dot_v, vf ior, vf thickness) {
    vf inner_cosine = vf_sqrt(1.0f - (1.0f - n_dot_v * n_dot_v) / (ior * ior));
    ThinFilm film = {
        .ior = ior,
        .outer_reflectance = vf_mix(reflectance_between(ior, vf_all(1)), vf_all(1), schlick_weight_at(n_dot_v)),
        .inner_weight = schlick_weight_at(inner_cosine),
    };
#pragma GCC unroll 1
    for (int order = 0; order < 2; order++) {
        vf phase = ior * thickness * inner_cosine * ((float)(order + 1) * 4e-9f * PR_PI);
        film.fringes[order] = (V3){
            sensitivity(phase, 5.4856e-13f, 1.6810e6f, 4.3278e9f) +
                sensitivity(phase, 9.7470e-14f, 2.2399e6f, 4.5282e9f),
            sensitivity(phase, 4.4201e-13f, 1.7953e6f, 9.3046e9f),
            sensitivity(phase, 5.2481e-13f, 2.2084e6f, 6.6121e9f),
        };
    }
    return film;
}

PR_INLINE vf ior_of(vf f0) {
    vf amplitude = vf_sqrt(vf_clamp(f0 + 1e-4f, 0, 0.9999f));
    return (1.0f + amplitude) / (1.0f - amplitude);
}

/* Airy's sum for one colour, to its second order. */
PR_INLINE vf airy_sum(const ThinFilm *film, vf base_ior, vf first_fringe, vf second_fringe) {
    vf inner = vf_mix(reflectance_between(base_ior, film->ior), vf_all(1), film->inner_weight);
    vf passed = 1.0f - film->outer_reflectance, round_trip = vf_clamp(film->outer_reflectance * inner, 1e-5f, 0.9999f);
    vf returned = passed * passed * inner / (1.0f - round_trip);
    vf interference = vf_sqrt(round_trip) * first_fringe + round_trip * second_fringe;
    return vf_clamp(film->outer_reflectance + returned + 2.0f * (returned - passed) * interference, 0, 1);
}

/* `f0` is what the surface would reflect head-on without the film. */
PR_INLINE V3 thin_film_fresnel(const ThinFilm *film, V3 f0) {
    static const float rgb_from_xyz[9] = {3.2404542f, -1.5371385f, -0.4985314f, -0.9692660f, 1.8760108f,
                                          0.0415560f, 0.0556434f,  -0.2040259f, 1.0572252f};
    V3 base = {ior_of(f0.x), ior_of(f0.y), ior_of(f0.z)}, first = film->fringes[0];
    /* Reflection from a denser base shifts the wave by half a turn. */
    first = (V3){vf_flip_sign(first.x, vf_ge(base.x, film->ior)), vf_flip_sign(first.y, vf_ge(base.y, film->ior)),
                 vf_flip_sign(first.z, vf_ge(base.z, film->ior))};
    V3 a = v3_turn(rgb_from_xyz, first), b = v3_turn(rgb_from_xyz, film->fringes[1]);
    return (V3){airy_sum(film, base.x, a.x, b.x), airy_sum(film, base.y, a.y, b.y), airy_sum(film, base.z, a.z, b.z)};
}

#endif
