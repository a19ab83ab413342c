/* Lighting, from an environment's panorama. For the background, it takes directions and gives their colours to
 * blend.c. When an environment is prepared, it blurs the panorama into the levels that incident_light.h reads. */
#include "simd/vec3.h"
#include "texture/texels.h"

/* The panorama's centre is toward -Z, and its top row is +Y. */
void PR_KERNEL(sample_panorama)(const PrEnvironment *environment, const float *directions, float *out, int lanes) {
    float place[3 * PR_PACKET]; /* u, v and the level */
    for (int i = 0; i < lanes; i += PR_LANES) {
        V3 d = v3_turn(environment->rotation, v3_load(directions + i));
        vf u = vf_atan2(d.x, -d.z) * (0.5f / PR_PI) + 0.5f;
        vf v = vf_atan2(vf_sqrt(d.x * d.x + d.z * d.z), d.y) * (1 / PR_PI);
        v3_store(place + i, (V3){vf_clamp(u, 0, 1), vf_clamp(v, 0, 1), vf_all(0)});
    }
    read_texture(environment->panorama, (TexelKind){1, 3, 0}, place, place + 2 * PR_PACKET, lanes, out);
    for (int i = 0; i < lanes; i += PR_LANES)
        v3_store(out + i, v3_scale(v3_load(out + i), vf_all(environment->intensity)));
}

/* Karis 2013, "Real shading in Unreal Engine 4": view, normal and reflection are taken to be the same direction. */
void PR_KERNEL(blur_reflections)(const float *source, int count, const float *directions, int outputs, float roughness,
                                 float *out) {
    PR_ASSERT(count % PR_LANES == 0);
    float a2 = roughness * roughness * roughness * roughness;
    for (; outputs--; directions += 3, out += 4) {
        vf sums[4] = {0};
        for (const float *at = source; at < source + count; at += PR_LANES) {
            vf cosine = v3_dot(v3_all(directions), (V3){vf_load(at), vf_load(at + count), vf_load(at + 2 * count)});
            vf d = (1.0f + cosine) * (0.5f * (a2 - 1)) + 1.0f;
            vf weight = vf_max(cosine, vf_all(0)) * vf_load(at + 3 * count) / (d * d);
            for (int i = 0; i < 3; i++)
                sums[i] += weight * vf_load(at + (4 + i) * count);
            sums[3] += weight;
        }
        double totals[4] = {0};
        for (int lane = 0; lane < 4 * PR_LANES; lane++)
            totals[lane / PR_LANES] += sums[lane / PR_LANES][lane % PR_LANES];
        for (int i = 0; i < 4; i++)
            out[i] = (float)(totals[i] / totals[3]);
    }
}
