/* Rasterization of small, opaque points. Takes a cluster's projected vertices, one a lane, and hands the samples in
 * each one's square to sample_list.h. They are the samples that the square's two triangles would cover. */
#define PR_WIDE
#include "raster/sample_list.h"

/* The first pixel whose sample is at or past `edge`. The top and left edges own the samples on them. */
PR_INLINE vi pixel_from(vi edge, int32_t offset) { return (edge + (PR_SUBPIXELS - 1 - PR_CENTRE(0) - offset)) >> 8; }

int PR_KERNEL(raster_points)(PrTile *tile, const PrRasterState *state, const PrCluster *cluster,
                             const PrVertex *vertices, unsigned groups) {
    PR_ASSERT(state->depth_mode == PR_DEPTH_OPAQUE && !tile->lens &&
              state->half_width <= PR_SMALL_POINT * PR_SUBPIXELS / 2);
    const int32_t half = (int32_t)state->half_width, side = (2 * half + PR_SUBPIXELS - 1) / PR_SUBPIXELS;
    const int sample_count = tile->pattern->sample_count, reach = half + tile->pattern->reach;

    /* The points that reach the tile, packed together. */
    int32_t xs[PR_CLUSTER_SIZE + PR_LANES], ys[PR_CLUSTER_SIZE + PR_LANES], keys[PR_CLUSTER_SIZE + PR_LANES];
    int32_t ids[PR_CLUSTER_SIZE + PR_LANES];
    int count = 0, any = 0;
    for (int first = 0; first < cluster->primitive_count; first += PR_LANES) {
        int group = first / 8, second = group + (first + 8 < cluster->primitive_count);
        if (!(groups >> group & ((1u << PR_EIGHTS) - 1)))
            continue;
        int32_t list[PR_LANES];
        vi_store(list, listed_primitives(cluster, group, second));
        Corner v = gather_corner(vertices, (const uint8_t *)list);
        vi is_unclipped = vf_eq(v.x, v.x);
        vi x = (vi_round(v.x) & is_unclipped) - tile->centre[0], y = (vi_round(v.y) & is_unclipped) - tile->centre[1];
        vi misses = (x + (PR_HALF_TILE + reach)) | (PR_HALF_TILE + reach - x) | (y + (PR_HALF_TILE + reach)) |
                    (PR_HALF_TILE + reach - y);
        unsigned lanes = vi_bits(is_unclipped & ~misses) & first_lanes(cluster->primitive_count - first);
        vi_compress(xs + count, x, lanes), vi_compress(ys + count, y, lanes);
        vi_compress(keys + count, (vi)vf_min(vf_all(state->nearest), v.depth_key + 0.0f), lanes);
        count += vi_compress(ids + count, vi_lanes() + (first + state->first_id), lanes);
    }
    vi_store(xs + count, vi_all(0)), vi_store(ys + count, vi_all(0));

    int32_t places[PR_CLUSTER_SIZE + PR_LANES], covered_keys[PR_CLUSTER_SIZE + PR_LANES],
        covered_ids[PR_CLUSTER_SIZE + PR_LANES];
    for (int s = 0; s < sample_count; s++)
        for (int step = 0; step < side * side; step++) { /* one pixel of every square at a time */
            int covered = 0, dx = tile->pattern->dx[s], dy = tile->pattern->dy[s], across = step % side,
                down = step / side;
            for (int first = 0; first < count; first += PR_LANES) {
                vi x = vi_load(xs + first), y = vi_load(ys + first);
                vi column = pixel_from(x - half, dx) + across, row = pixel_from(y - half, dy) + down;
                vi inside = (column - vi_min(pixel_from(x + half, dx), vi_all(tile->width))) &
                            (row - vi_min(pixel_from(y + half, dy), vi_all(tile->height))) & ~(column | row);
                unsigned lanes = vi_bits(inside) & first_lanes(count - first);
                vi_compress(places + covered, place_of_pixel(column & (PR_TILE - 1), row & (PR_TILE - 1), sample_count),
                            lanes);
                vi_compress(covered_keys + covered, vi_load(keys + first), lanes);
                covered += vi_compress(covered_ids + covered, vi_load(ids + first), lanes);
            }
            test_samples(tile->samples + s, places, (const float *)covered_keys, covered_ids, covered);
            any |= covered;
        }
    return any != 0;
}
