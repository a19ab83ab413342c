/* Projection. Takes a cluster's positions and a matrix, or else a vertex shader's clip positions. Divides by w, and
 * hands each vertex to set-up (triangle_setup.c) as a PrVertex, marked if it must be clipped. One vertex a lane. */
#define PR_WIDE
#include "raster/blocks.h"

typedef struct {
    float near_key;
    uint32_t centre_x, centre_y;
    PrVertex *vertices;
    int32_t *tile_xy;
} Screen;

/* Stores the vertices from `first`, given as X, Y, K and W (cluster.h). Returns the lanes that must be clipped. */
PR_INLINE unsigned divide(vf x, vf y, vf k, vf w, Screen screen, int first) {
    vf inverse = 1.0f / w, screen_x = x * inverse, screen_y = y * inverse, depth_key = k * inverse;
    vi in_front = vf_gt(w, vf_all(0)) & vf_le(depth_key, vf_all(screen.near_key));
    vi inside =
        in_front & vf_le(vf_abs(screen_x), vf_all(PR_GUARD_BAND)) & vf_le(vf_abs(screen_y), vf_all(PR_GUARD_BAND));
    vi across = vi_clamp((vi)((vu)vi_round(screen_x) - screen.centre_x), -PR_TILE_XY_LIMIT, PR_TILE_XY_LIMIT);
    vi down = vi_clamp((vi)((vu)vi_round(screen_y) - screen.centre_y), -PR_TILE_XY_LIMIT, PR_TILE_XY_LIMIT);
    vi_store(screen.tile_xy + first, pack(across, down));
    unsigned clipped = vi_bits(inside) ^ PR_ALL_LANES;
    if (__builtin_expect(clipped, 0)) {
        vf band = w * (float)PR_GUARD_BAND;
        vi planes = (~in_front & PR_OUT_NEAR) | (vf_lt(x, -band) & PR_OUT_LEFT) | (vf_gt(x, band) & PR_OUT_RIGHT) |
                    (vf_lt(y, -band) & PR_OUT_TOP) | (vf_gt(y, band) & PR_OUT_BOTTOM);
        screen_x = (vf)((vi)screen_x | ~inside);
        screen_y = vf_select(inside, screen_y, (vf)planes);
    }
    vf_interleave4(&screen.vertices[first].x, screen_x, screen_y, depth_key, inverse);
    return clipped;
}

int PR_KERNEL(project_vertices)(const PrCluster *cluster, const float *matrix, float near_key, const int32_t *centre,
                                PrVertex *out, int32_t *tile_xy) {
    const Screen screen = {near_key, (uint32_t)centre[0], (uint32_t)centre[1], out, tile_xy};
    PR_ASSERT_RANGE(cluster->vertex_count, 1, PR_CLUSTER_SIZE);
    const float *positions = cluster->positions;
    vf m[16];
    for (int i = 0; i < 16; i++)
        m[i] = vf_all(matrix[i]);
    unsigned clipped = 0;
    for (int first = 0, count = cluster->vertex_count; first < count; first += PR_LANES) {
        const float *a = positions + 3 * first, *b = first + 8 < count ? a + 24 : a;
        vf x = vf_from_eights(a, b), y = vf_from_eights(a + 8, b + 8), z = vf_from_eights(a + 16, b + 16), p[4];
        for (int row = 0; row < 4; row++)
            p[row] = (x * m[4 * row] + y * m[4 * row + 1]) + (z * m[4 * row + 2] + m[4 * row + 3]);
        clipped |= divide(p[0], p[1], p[2], p[3], screen, first);
    }
    return clipped != 0;
}

int PR_KERNEL(project_shaded)(const float *clip, int count, const PrFrustum *frustum, const int32_t *centre,
                              float *homogeneous, PrVertex *out, int32_t *tile_xy) {
    PR_ASSERT_RANGE(count, 1, PR_CLUSTER_SIZE);
    const Screen screen = {frustum->near_key, (uint32_t)centre[0], (uint32_t)centre[1], out, tile_xy};
    unsigned clipped = 0;
    for (int first = 0; first < count; first += PR_LANES) {
        const float *in = clip + first;
        vf x = vf_load(in) * frustum->scale_x, y = vf_load(in + PR_PACKET) * frustum->scale_y;
        vf w = vf_load(in + 3 * PR_PACKET), from_z = vf_load(in + 2 * PR_PACKET) * frustum->key_z;
        vf k = from_z + w * frustum->key_w;
        /* For a perspective camera k should be a constant, but it is a difference of z and w that loses most of its
         * digits. Where it is that constant up to rounding, the exact value replaces it. */
        if (frustum->key_unit != 0)
            k = vf_select(vf_le(vf_abs(k - frustum->key_unit), (vf_abs(from_z) + frustum->key_unit) * 0x1p-17f),
                          vf_all(frustum->key_unit), k);
        float *to = homogeneous + first;
        vf_store(to, x), vf_store(to + PR_PACKET, y), vf_store(to + 2 * PR_PACKET, k), vf_store(to + 3 * PR_PACKET, w);
        clipped |= divide(x, y, k, w, screen, first) & first_lanes(count - first);
    }
    return clipped != 0;
}
