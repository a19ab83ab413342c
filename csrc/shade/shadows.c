/* Shadows. Takes the strength of one light at each lane of a packet (incident_light.h), and scales it by the share that
 * the light's maps let through.
 *
 * For each map, three short loops place the points in it, pick out those that are wholly lit or wholly dark, and
 * filter the few that are left (shadow_filter.h). One long loop would wait on its divisions and its reads of memory. */
#define PR_WIDE
#include "shade/shadow_filter.h"
#include "shade/soft_shadows.h"

#define MARGIN 3.0f /* texels along a map's edges that hold no points: room for the lift and the filter */
#define VECTORS (PR_PACKET / PR_LANES)

/* A packet's lanes from `first` to `end`. The first three are three registers each. */
typedef struct {
    const float *positions, *normals, *to_light;
    float *strengths;
    int first, end;
} Packet;

/* A vector of the packet that has points in the map. */
typedef struct {
    SurfacePoint lifted;
    vf lift;                    /* how far its key is above the surface's */
    vf texel;                   /* a texel's size there */
    vi held;                    /* the lanes that take their shadow from this map */
    vf soft_strength, softness; /* for a soft light: its own result, and how far that replaces the filter's */
    int32_t index[PR_LANES];
    int first_lane;
} LookUp;

PR_INLINE vi is_held(const PrShadowMap *map, MapPoint point) {
    vf half_width = vf_all(0.5f * (float)map->width), half_height = vf_all(0.5f * (float)map->height);
    return point.is_in_front & vf_le(vf_abs(point.x - half_width), half_width - (MARGIN + map->margin)) &
           vf_le(vf_abs(point.y - half_height), half_height - (MARGIN + map->margin));
}

/* Lifts each point off its surface. `point` is where `p` lies in the map. x and y may come out beside the map. */
PR_INLINE void lift_point(const PrShadowMap *map, V3 p, MapPoint point, V3 n, V3 to_light, LookUp *out) {
    vf texel = vf_all(map->texel), across = v3_dot(n, v3_all(map->right)), down = v3_dot(n, v3_all(map->down));
    vf toward_light = vf_all(1), unit = texel, cosine = v3_dot(n, to_light);
    if (map->is_perspective) {
        texel *= row_times(map->matrix + 8, p);
        point = map_point(map, v3_add(p, v3_scale(n, LIFT * texel)));
        unit *= point.key, toward_light = -v3_dot(to_light, v3_all(map->matrix + 8));
    } else {
        point.x += LIFT * across, point.y += LIFT * down, point.key += LIFT * texel * cosine;
    }
    vf step = unit / vf_max(cosine, vf_all(0.02f)), rise = step * toward_light;
    vf key = point.key + vf_abs(point.key) * 2e-6f;
    out->lifted = (SurfacePoint){point.x, point.y, key, -rise * across, -rise * down, unit, step};
    out->lift = LIFT * rise, out->texel = texel;
}

/* Lanes whose penumbra is wide need no filter, and are no longer held. */
static void soften(const PrShadowMap *map, float *strengths, LookUp *look_up) {
    const SurfacePoint *at = &look_up->lifted;
    Receiver receiver = {at->x, at->y, at->key + at->step, at->slope_x, at->slope_y};
    vf share, weight, strength = vf_load(strengths);
    soft_share(map, &receiver, &look_up->held, &share, &weight);
    vi is_soft = vf_eq(weight, vf_all(1));
    look_up->soft_strength = strength * share, look_up->softness = vf_keep(~is_soft, weight), look_up->held &= ~is_soft;
    vf_store(strengths, vf_select(is_soft, look_up->soft_strength, strength));
}

/* Asks for the rows around two pixels near the middle of each block. Their cache lines usually hold the other pixels'
 * footprints too, and asking for each of those takes longer than it saves. A row may lie outside the map. */
PR_INLINE void prefetch_footprints(const PrShadowMap *map, const int32_t index[PR_LANES]) {
    const size_t stride = (size_t)map->width * sizeof(float);
    for (int lane = 0; lane < PR_LANES; lane += 8) {
        uintptr_t upper = (uintptr_t)(map->keys + index[lane + 1]),
                  lower = (uintptr_t)(map->keys + index[lane + 6] + 3);
        for (int row = -2; row < 6; row++)
            __builtin_prefetch((void *)(upper + row * stride)), __builtin_prefetch((void *)(lower + row * stride));
    }
}

/* Takes from `pending` the lanes that the map holds, and returns how many vectors have any. */
PR_INLINE int place_points(const PrShadowMap *map, const Packet *packet, vi *pending, LookUp *look_ups) {
    LookUp *out = look_ups;
    for (int i = packet->first; i < packet->end; i += PR_LANES) {
        if (!vi_bits(pending[i / PR_LANES]))
            continue;
        V3 p = v3_load(packet->positions + i);
        MapPoint point = map_point(map, p);
        out->held = pending[i / PR_LANES] & is_held(map, point), out->first_lane = i;
        if (!vi_bits(out->held))
            continue;
        pending[i / PR_LANES] &= ~out->held;
        lift_point(map, p, point, v3_unit(v3_load(packet->normals + i)), v3_load(packet->to_light + i), out);
        if (map->levels) {
            soften(map, packet->strengths + i, out);
            if (!vi_bits(out->held))
                continue;
        }
        out->lifted.x = inside(out->lifted.x, map->width), out->lifted.y = inside(out->lifted.y, map->height);
        index_footprint(map, &out->lifted, out->index);
        PR_IN_MEMORY(out->index);
        prefetch_footprints(map, out->index);
        out++;
    }
    return (int)(out - look_ups);
}

/* The lanes that need the filter, packed together, since a shadow's edge crosses few of a vector's lanes. */
enum { X, Y, KEY, SLOPE_X, SLOPE_Y, UNIT, STEP, TEXEL, POSITION, LANE = POSITION + 3, FIELDS };
typedef struct {
    _Alignas(64) int32_t fields[FIELDS][PR_PACKET + PR_LANES];
    int count;
} Penumbra;

PR_INLINE void add_to_penumbra(const Packet *packet, const LookUp *look_up, unsigned lanes, Penumbra *out) {
    const SurfacePoint *at = &look_up->lifted;
    V3 p = v3_load(packet->positions + look_up->first_lane);
    const vf values[FIELDS] = {at->x,       at->y,    at->key,  at->slope_x,
                               at->slope_y, at->unit, at->step, look_up->texel,
                               p.x,         p.y,      p.z,      (vf)(vi_lanes() + look_up->first_lane)};
    int count = out->count;
#pragma GCC unroll 12
    for (int field = 0; field < FIELDS; field++)
        out->count = count + vi_compress(out->fields[field] + count, (vi)values[field], lanes);
}

static void filter_penumbra(const PrShadowMap *map, const Penumbra *penumbra, float *strengths) {
    for (int first = 0; first < penumbra->count; first += PR_LANES) {
        vf v[FIELDS];
        vi is_idle = vi_gt(vi_lanes() + first, vi_all(penumbra->count - 1));
        for (int field = 0; field < LANE; field++) /* an idle lane repeats the first */
            v[field] = (vf)vi_select(is_idle, vi_all(penumbra->fields[field][first]),
                                     vi_load(penumbra->fields[field] + first));
        SurfacePoint lifted = {v[X], v[Y], v[KEY], v[SLOPE_X], v[SLOPE_Y], v[UNIT], v[STEP]};
        float shares[PR_LANES];
        vf_store(shares, share_in_penumbra(map, lifted, (V3){v[POSITION], v[POSITION + 1], v[POSITION + 2]}, v[TEXEL]));
        for (int i = first; i < penumbra->count && i < first + PR_LANES; i++)
            strengths[penumbra->fields[LANE][i]] *= shares[i - first];
    }
}

PR_INLINE void apply_map(const PrShadowMap *map, const Packet *packet, vi *pending) {
    LookUp look_ups[VECTORS];
    unsigned in_penumbra[VECTORS], any_in_penumbra = 0;
    const int count = place_points(map, packet, pending, look_ups);
    for (int i = 0; i < count; i++) {
        const LookUp *look_up = look_ups + i;
        float *strengths = packet->strengths + look_up->first_lane;
        Footprint at = read_footprint(map, &look_up->lifted, look_up->index);
        vi is_lit, is_dark;
        classify(&at, look_up->lift, &is_lit, &is_dark);
        is_dark &= map->glass ? vi_all(0) : look_up->held;
        vf_store(strengths, vf_keep(~is_dark, vf_load(strengths)));
        any_in_penumbra |= in_penumbra[i] = vi_bits(look_up->held & ~(is_lit | is_dark));
    }
    if (any_in_penumbra) {
        Penumbra penumbra;
        penumbra.count = 0;
        for (int i = 0; i < count; i++)
            if (in_penumbra[i])
                add_to_penumbra(packet, look_ups + i, in_penumbra[i], &penumbra);
        filter_penumbra(map, &penumbra, packet->strengths);
    }
    for (const LookUp *each = look_ups; map->levels && each < look_ups + count; each++) {
        vf hard = vf_load(packet->strengths + each->first_lane),
           mixed = vf_mix(hard, each->soft_strength, each->softness);
        vf_store(packet->strengths + each->first_lane, vf_select(vf_gt(each->softness, vf_all(0)), mixed, hard));
    }
}

void PR_KERNEL(apply_shadows)(const PrLight *light, const float *positions, const float *normals, const float *to_light,
                              int first, int end, float *strengths) {
    PR_ASSERT(first % PR_LANES == 0 && 0 <= first && end <= PR_PACKET);
    const Packet packet = {positions, normals, to_light, strengths, first, end};
    vi pending[VECTORS];
    for (const PrShadowMap *map = light->maps; map < light->maps + light->map_count; map++) {
        for (int i = first; (map == light->maps || (map->glass && !map[-1].glass)) && i < end; i += PR_LANES)
            pending[i / PR_LANES] = vf_gt(vf_load(strengths + i), vf_all(0));
        apply_map(map, &packet, pending);
    }
}
