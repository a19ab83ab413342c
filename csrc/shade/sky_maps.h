/* Tests points against the depth maps from all the sky's patches (occlusion.h), and sums what is blocked. */
#ifndef PR_SKY_MAPS_H
#define PR_SKY_MAPS_H

#include "shade/views.h"

#define TEXELS_A_RADIUS (PR_SKY_MAP_SIDE / 2 - PR_SKY_MAP_BORDER)
/* Texels along the normal, and at most as far along the surface toward the eye. A texel's centre is up to 0.71 away. */
#define SKY_LIFT 0.8f
#define FAINT 0.3f      /* a shadow that blocks less than this, of pi, is smoothed ever more widely */
#define FADE_START 0.7f /* the share of its radius from which a finer set gives way to the whole scene's */

typedef struct {
    vf values[PR_BLOCKING_FLOATS];
    vf band_width; /* a typical distance between the edges of neighbouring patches' shadows */
} Blocking;

typedef struct {
    vi is_blocked;
    vf distance; /* in texels, to the farthest blocker */
    vi color;
} Hit;

/* `point` is in texels from the sphere's centre. Outside a map, the nearest texel on its edge serves. */
PR_INLINE Hit cast_ray(const PrSkyMaps *maps, const PrSkyPatch *patch, int index, V3 point) {
    const float middle = PR_SKY_MAP_SIDE / 2, last = PR_SKY_MAP_SIDE - 1;
    vf x = v3_dot(v3_all(patch->right), point) + middle, y = v3_dot(v3_all(patch->down), point) + middle;
    vi place = vi_trunc(vf_clamp(y, 0, last)) * PR_SKY_MAP_SIDE + vi_trunc(vf_clamp(x, 0, last));
    vu texel = (vu)vf_gather_at(maps->texels + (size_t)index * PR_SKY_MAP_SIDE * PR_SKY_MAP_SIDE, place);
    vi level = (vi)(texel >> 16);
    vf distance = (vf_from(level) - 32768.0f) * (TEXELS_A_RADIUS / 32767.0f) - v3_dot(v3_all(patch->toward), point);
    vi is_inside = vf_le(vf_max(vf_abs(x - middle), vf_abs(y - middle)), vf_all(middle));
    return (Hit){is_inside & vi_gt(level, vi_all(0)) & vf_gt(distance, vf_all(0)), distance, (vi)texel};
}

PR_INLINE V3 albedo_of(vi color) {
    return (V3){vf_from(color >> 11 & 31) * (1 / 31.0f), vf_from(color >> 5 & 63) * (1 / 63.0f),
                vf_from(color & 31) * (1 / 31.0f)};
}

/* Sums over the patches. All but the energies are weighted by solid angle, and all but the mirror's by the cosine. */
typedef struct {
    V3 energy, blocked_energy;
    vf angle, blocked_angle, mirror, blocked_mirror;
    V3 lit_albedo, lit_light;       /* of the floor, where it is itself open to the sky */
    V3 shaded_albedo, shaded_light; /* of the other blockers; the light is what they would reflect in the open */
    vf nearness;                    /* one over the width of a patch's penumbra on the surface */
} Sums;

PR_INLINE void add_blocker(V3 albedo, const float *irradiance, vf weight, V3 *albedos, V3 *light) {
    albedo = v3_scale(albedo, weight);
    *albedos = v3_add(*albedos, albedo), *light = v3_add(*light, v3_multiply(albedo, v3_all(irradiance)));
}

/* Returns those of the `open` lanes whose rays meet the floor. One more ray from there tells whether it is lit. */
PR_INLINE vi meet_floor(const PrOcclusion *occlusion, const PrSkyPatch *patch, V3 position, vi open, vf weight,
                        Sums *sums) {
    const PrFloor *floor = &occlusion->floor;
    const PrSkyMaps *whole = occlusion->sets;
    const float *d = patch->toward, *n = floor->normal, descent = -(d[0] * n[0] + d[1] * n[1] + d[2] * n[2]);
    if (!(descent > 0) || !vi_bits(open))
        return vi_all(0);
    vf height = v3_dot(v3_subtract(position, v3_all(floor->centre)), v3_all(n));
    V3 met = v3_add(position, v3_scale(v3_all(d), height * (1 / descent)));
    V3 offset = v3_subtract(met, v3_all(floor->centre));
    vf reach =
        vf_max(vf_abs(v3_dot(offset, v3_all(floor->across[0]))), vf_abs(v3_dot(offset, v3_all(floor->across[1]))));
    vi meets = open & vf_gt(height, vf_all(0)) & vf_lt(reach, vf_all(1));
    if (!vi_bits(meets))
        return meets;
    V3 point = v3_scale(v3_subtract(met, v3_all(whole->centre)), vf_all(TEXELS_A_RADIUS / whole->radius));
    vi is_shaded = cast_ray(whole, occlusion->patches + patch->mirrored, patch->mirrored, point).is_blocked;
    V3 albedo = v3_all(floor->albedo);
    add_blocker(albedo, floor->irradiance, vf_keep(meets & ~is_shaded, weight), &sums->lit_albedo, &sums->lit_light);
    add_blocker(albedo, floor->irradiance, vf_keep(meets & is_shaded, weight), &sums->shaded_albedo,
                &sums->shaded_light);
    return meets;
}

/* How well a blocker is lit is not known, so it is taken to be as open as the point, and to bounce light as the point's
 * blockers do. The bounces are then a geometric series. A white scene under a white sky stays white. */
PR_INLINE vf bounced(vf open, vf lit_albedo, vf lit_light, vf shaded_albedo, vf shaded_light) {
    return lit_light +
           shaded_light * vf_min((open + lit_albedo) / vf_max(1.0f - shaded_albedo, vf_all(1e-6f)), vf_all(1));
}

PR_INLINE vf share_of(vf part, vf whole) { return vf_min(part / vf_max(whole, vf_all(FLT_MIN)), vf_all(1)); }

PR_INLINE void conclude(const Sums *s, float texel, Blocking *out) {
    vf blocked = share_of(s->blocked_angle, s->angle), open = 1.0f - blocked,
       scale = 1.0f / vf_max(s->angle, vf_all(1e-6f));
    V3 a = v3_scale(s->lit_albedo, scale), b = v3_scale(s->lit_light, scale);
    V3 c = v3_scale(s->shaded_albedo, scale), d = v3_scale(s->shaded_light, scale);
    *out = (Blocking){
        {1.0f - share_of(s->blocked_energy.x, s->energy.x), 1.0f - share_of(s->blocked_energy.y, s->energy.y),
         1.0f - share_of(s->blocked_energy.z, s->energy.z), bounced(open, a.x, b.x, c.x, d.x),
         bounced(open, a.y, b.y, c.y, d.y), bounced(open, a.z, b.z, c.z, d.z), blocked,
         share_of(s->blocked_mirror, s->mirror)},
        (s->blocked_angle + FAINT) * texel / (s->nearness + 1e-3f / TEXELS_A_RADIUS),
    };
}

/* A patch that a lane faces away from adds exact zeros to it, so skipping one never changes a lane. */
static void test_set(const PrOcclusion *occlusion, const PrSkyMaps *maps, const V3 *surface, const V3 *normal,
                     const V3 *view, Blocking *out) {
    const float texel = maps->radius / TEXELS_A_RADIUS;
    /* A point on the very foot of a wall belongs to the side that the eye is on. */
    const V3 n = *normal, lift = v3_add(*view, v3_scale(n, 1.0f - v3_dot(n, *view)));
    const V3 position = v3_add(*surface, v3_scale(lift, vf_all(SKY_LIFT * texel)));
    const V3 mirror = v3_subtract(v3_scale(n, 2.0f * v3_dot(n, *view)), *view);
    const V3 point = v3_scale(v3_subtract(position, v3_all(maps->centre)), vf_all(1 / texel));
    Sums s = {0};
    for (int i = 0; i < occlusion->patch_count; i++) {
        const PrSkyPatch *patch = occlusion->patches + i;
        vf cosine = vf_clamp(v3_dot(n, v3_all(patch->toward)), 0, 1), weight = cosine * patch->solid_angle;
        vi faces = vf_gt(cosine, vf_all(0));
        if (!vi_bits(faces))
            continue;
        vf lobe = vf_clamp(v3_dot(mirror, v3_all(patch->toward)), 0, 1);
        for (int squarings = 0; squarings < 4; squarings++) /* as narrow as the patches allow: 17 degrees to half */
            lobe = vf_max(lobe * lobe, vf_all(1e-9f));
        lobe = vf_keep(faces, lobe * patch->solid_angle);
        V3 energy = v3_scale(v3_all(patch->energy), cosine);
        s.energy = v3_add(s.energy, energy), s.angle += weight, s.mirror += lobe;

        Hit hit = cast_ray(maps, patch, i, point);
        vi is_blocked = faces & hit.is_blocked;
        if (vi_bits(is_blocked)) {
            vf blocked = vf_keep(is_blocked, weight);
            add_blocker(albedo_of(hit.color), patch->behind, blocked, &s.shaded_albedo, &s.shaded_light);
            s.nearness += blocked * cosine / (vf_max(hit.distance, vf_all(1)) * patch->radius);
        }
        is_blocked |= meet_floor(occlusion, patch, position, faces & ~is_blocked, weight, &s);
        s.blocked_energy = v3_add(s.blocked_energy, v3_scale(energy, vf_keep(is_blocked, vf_all(1))));
        s.blocked_angle += vf_keep(is_blocked, weight), s.blocked_mirror += vf_keep(is_blocked, lobe);
    }
    conclude(&s, texel, out);
}

/* `n` is unit, or zero in a lane that is not wanted. */
PR_INLINE void test_maps(const PrOcclusion *occlusion, const PrLighting *lighting, V3 position, V3 n, Blocking *out) {
    V3 view = view_from(lighting, position);
    test_set(occlusion, occlusion->sets, &position, &n, &view, out);
    for (const PrSkyMaps *maps = occlusion->sets + 1; maps < occlusion->sets + occlusion->set_count; maps++) {
        V3 offset = v3_subtract(position, v3_all(maps->centre));
        vf share = vf_clamp((1.0f - vf_sqrt(v3_dot(offset, offset)) / maps->radius) * (1 / (1 - FADE_START)), 0, 1);
        vi is_inside = vf_gt(share, vf_all(0));
        Blocking finer;
        if (!vi_bits(is_inside))
            continue;
        test_set(occlusion, maps, &position, &n, &view, &finer);
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            out->values[c] = vf_select(is_inside, vf_mix(out->values[c], finer.values[c], share), out->values[c]);
        out->band_width = vf_select(is_inside, finer.band_width, out->band_width);
    }
}

#endif
