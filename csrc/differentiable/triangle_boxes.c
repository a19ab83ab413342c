/* Culling for differentiable rasterization. Takes projected vertices (geometry/cluster.h) and a mesh that has no
 * clusters, drops the triangles that lie between the pixels' centres, and finds the tiles of the rest. One triangle a
 * lane. */
#define PR_WIDE
#include "differentiable/channels.h"

/* The first and the last pixel, along one axis, whose centre lies between the corners. */
PR_INLINE void pixels_under(const vf corners[3], int size, vi *first, vi *last) {
    uint32_t first_centre = (uint32_t)((1 - size) * (PR_SUBPIXELS / 2));
    vu low = (vu)vi_round(vf_min3(corners[0], corners[1], corners[2])) - first_centre;
    vu high = (vu)vi_round(vf_max3(corners[0], corners[1], corners[2])) - first_centre;
    *first = vi_max((vi)(low + (PR_SUBPIXELS - 1)) >> 8, vi_all(0));
    *last = vi_min((vi)high >> 8, vi_all(size - 1));
}

int PR_KERNEL(box_triangles)(const PrRasterArguments *args, const PrVertex *vertices, int first, int count,
                             int32_t *triangles, int32_t *boxes) {
    int listed = 0;
    for (int end = first + count; first < end; first += PR_LANES) {
        vi triangle = vi_min(vi_lanes() + first, vi_all(end - 1)), any_clipped = {0}, common_planes = vi_all(-1);
        int32_t corners[3][PR_LANES];
        vf x[3], y[3];
        vertices_of(&args->mesh, triangle, corners);
        for (int i = 0; i < 3; i++) {
            vf vertex[4];
            vf_gather4_at(vertices, corners[i], sizeof(PrVertex), vertex);
            x[i] = vertex[0], y[i] = vertex[1];
            vi clipped = ~vf_eq(x[i], x[i]);
            any_clipped |= clipped, common_planes &= clipped & (vi)y[i];
        }
        vi left, right, bottom, top;
        pixels_under(x, args->width, &left, &right), pixels_under(y, args->height, &bottom, &top);
        vu box = (vu)left / PR_TILE | (vu)right / PR_TILE << 8 | (vu)bottom / PR_TILE << 16 | (vu)top / PR_TILE << 24;
        vi is_kept =
            vi_select(any_clipped, vi_eq(common_planes, vi_all(0)), ~(vi_gt(left, right) | vi_gt(bottom, top)));
        unsigned lanes = vi_bits(is_kept) & first_lanes(end - first);
        vi_compress(boxes + listed, vi_select(any_clipped, vi_all(PR_MUST_CLIP), (vi)box), lanes);
        listed += vi_compress(triangles + listed, triangle, lanes);
    }
    return listed;
}
