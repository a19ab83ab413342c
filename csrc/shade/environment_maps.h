/* Look-ups in an environment's two maps of light (lighting.h), for incident_light.h. Each fills three registers. */
#ifndef PR_ENVIRONMENT_MAPS_H
#define PR_ENVIRONMENT_MAPS_H

#include "simd/vec3.h"
#include "texture/texels.h"

typedef struct {
    vf u, v; /* from 0 to 1 */
} OctahedralPlace;

/* Cigolle and others 2014, "A survey of efficient representations for independent unit vectors". */
PR_INLINE OctahedralPlace octahedral_place(const PrEnvironment *environment, V3 direction) {
    V3 d = v3_turn(environment->rotation, direction);
    vf scale = 0.5f / (vf_abs(d.x) + vf_abs(d.y) + vf_abs(d.z)), x = d.x * scale, z = d.z * scale;
    vf fold = vf_max(-d.y * scale, vf_all(0));
    return (OctahedralPlace){vf_clamp(x + vf_flip_sign(fold, (vi)x) + 0.5f, 0, 1),
                             vf_clamp(z + vf_flip_sign(fold, (vi)z) + 0.5f, 0, 1)};
}

/* Over pi, and times the intensity. */
static void read_irradiance(const PrEnvironment *environment, const float *normals, int lanes, float *out) {
    const int cells = environment->irradiance_cells;
    _Alignas(64) int32_t index[PR_PACKET];
    for (int i = 0; i < lanes; i += PR_LANES) { /* `out` holds the weights until the next loop */
        OctahedralPlace place = octahedral_place(environment, v3_load(normals + i));
        vf x = place.u * (float)cells, y = place.v * (float)cells;
        vi column = vi_min(vi_trunc(x), vi_all(cells - 1)), row = vi_min(vi_trunc(y), vi_all(cells - 1));
        vi_store(index + i, vi_dot16(row, vi_all(cells + 1)) + column);
        vf_store(out + i, x - vf_from(column)), vf_store(out + PR_PACKET + i, y - vf_from(row));
    }
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf across = vf_load(out + i), down = vf_load(out + PR_PACKET + i), upper[8], lower[8];
        vf_gather8_at(environment->irradiance, index + i, 16, upper);
        vf_gather8_at(environment->irradiance + 4 * (cells + 1), index + i, 16, lower);
        for (int c = 0; c < 3; c++) {
            vf value = vf_mix(vf_mix(upper[c], upper[4 + c], across), vf_mix(lower[c], lower[4 + c], across), down);
            vf_store(out + c * PR_PACKET + i, value * environment->intensity);
        }
    }
}

/* Not times the intensity. */
static void read_reflections(const PrEnvironment *environment, const float *normals, const float *views,
                             const float *roughnesses, int lanes, float *out) {
    _Alignas(64) float places[3 * PR_PACKET]; /* u, v and the level */
    for (int i = 0; i < lanes; i += PR_LANES) {
        V3 n = v3_load(normals + i), view = v3_load(views + i);
        V3 mirror = v3_subtract(v3_scale(n, 2.0f * v3_dot(n, view)), view);
        vf roughness = vf_clamp(vf_load(roughnesses + i), PR_LEAST_ROUGHNESS, 1);
        OctahedralPlace place = octahedral_place(environment, mirror);
        v3_store(places + i, (V3){place.u, place.v, roughness * (2.0f - roughness) * (PR_REFLECTION_LEVELS - 1.0f)});
    }
    read_texture(&environment->reflections, (TexelKind){1, 3, 0}, places, places + 2 * PR_PACKET, lanes, out);
}

#endif
