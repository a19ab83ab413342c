/* What the stages that work on a tile share: where the eight pixels of a block lie (tile.h), and how the corners of
 * a cluster's primitives are loaded into lanes (cluster.h). */
#ifndef PR_BLOCKS_H
#define PR_BLOCKS_H

#include "kernels.h"
#include "simd/simd.h"

#define PR_INFINITY __builtin_inff()
#define PR_HALF_TILE (PR_TILE / 2 * PR_SUBPIXELS)

/* The centre of a tile's column or row of pixels, in tile coordinates. */
#define PR_CENTRE(pixel) ((pixel) * PR_SUBPIXELS + PR_SUBPIXELS / 2 - PR_HALF_TILE)
#define PR_FOUR(f, i) f(i), f(i + 1), f(i + 2), f(i + 3)
#define PR_SIXTEEN(f, i) PR_FOUR(f, i), PR_FOUR(f, i + 4), PR_FOUR(f, i + 8), PR_FOUR(f, i + 12)
#define PR_ACROSS(x) PR_CENTRE(x), PR_CENTRE(x + 1), PR_CENTRE(x + 2), PR_CENTRE(x + 3)
#define PR_COLUMN(i) {PR_ACROSS(4 * (i)), PR_ACROSS(4 * (i))}
#define PR_SAME(x) x, x, x, x
#define PR_ROW(i) {PR_SAME(PR_CENTRE(2 * (i))), PR_SAME(PR_CENTRE(2 * (i) + 1))}

/* Pixel centres in tile coordinates, by column and by row of blocks. */
static const _Alignas(64) float COLUMN_X[PR_BLOCK_COLUMNS][8] = {PR_SIXTEEN(PR_COLUMN, 0)};
static const _Alignas(64) float ROW_Y[PR_BLOCK_ROWS][8] = {PR_SIXTEEN(PR_ROW, 0), PR_SIXTEEN(PR_ROW, 16)};
#define LANE_X (vi_lanes() & 3)
#define LANE_Y (vi_lanes() >> 2 & 1)

typedef uint16_t BlockRun __attribute__((vector_size(32), aligned(2), may_alias)); /* sixteen block numbers */
static const BlockRun BLOCK_STEPS = {PR_SIXTEEN(, 0)};

PR_INLINE void check_tile(const PrTile *tile) {
    PR_ASSERT_RANGE(tile->width, 1, PR_TILE);
    PR_ASSERT_RANGE(tile->height, 1, PR_TILE);
    PR_ASSERT_RANGE(tile->pattern->sample_count, 1, PR_MAX_SAMPLES);
    PR_ASSERT(tile->pattern->color_samples <= tile->pattern->sample_count);
    PR_ASSERT(tile->pattern->centre < tile->pattern->sample_count && tile->pattern->reach <= PR_MAX_REACH);
    PR_ASSERT((uintptr_t)tile->samples % 64 == 0);
}

PR_INLINE void check_cluster(const PrCluster *cluster) {
    PR_ASSERT_RANGE(cluster->vertex_count, 1, PR_CLUSTER_SIZE);
    PR_ASSERT_RANGE(cluster->primitive_count, 1, PR_CLUSTER_SIZE);
    PR_ASSERT_EACH(i, 4 * cluster->primitive_count,
                   i % 4 == 3 ? cluster->corners[i] == i / 4 : cluster->corners[i] < cluster->vertex_count);
}

/* All the lanes of a block are checked, idle ones too, because their records are read. */
PR_INLINE void check_packet(const PrPacket *packet) {
    PR_ASSERT_RANGE(packet->count, 1, PR_PACKET_BLOCKS);
    PR_ASSERT_EACH(i, packet->count, 0 <= packet->block[i] && packet->block[i] < PR_BLOCKS);
    if (packet->kind == PR_PACKET_CONSTANT)
        return;
    PR_ASSERT_EACH(i, 8 * packet->count, packet->id[i / 8][i % 8] >= 0);
    PR_ASSERT_EACH(i, 8 * packet->count,
                   packet->kind == PR_PACKET_MIXED ||
                       packet->id[i / 8][i % 8] == packet->id[packet->kind == PR_PACKET_SINGLE ? 0 : i / 8][0]);
}

/* How many blocks, or groups of primitives, a vector holds: 1 or 2. With 1, a `second` argument is ignored. */
#define PR_EIGHTS (PR_LANES / 8)

PR_INLINE const float *lens_positions(const PrTile *tile, unsigned block, int sample) {
    PR_ASSERT(block < PR_BLOCKS && 0 <= sample && sample <= tile->pattern->sample_count);
    return tile->lens->positions + 16 * (block * (size_t)(tile->pattern->sample_count + 1) + (size_t)sample);
}

PR_INLINE void pixel_centres(const PrTile *tile, unsigned block, unsigned second, vf *x, vf *y) {
    if (__builtin_expect(tile->lens != NULL, 0)) {
        const float *a = lens_positions(tile, block, tile->pattern->sample_count);
        const float *b = lens_positions(tile, second, tile->pattern->sample_count);
        *x = vf_from_eights(a, b), *y = vf_from_eights(a + 8, b + 8);
    } else {
        *x = vf_from_eights(COLUMN_X[block % PR_BLOCK_COLUMNS], COLUMN_X[second % PR_BLOCK_COLUMNS]);
        *y = vf_from_eights(ROW_Y[block / PR_BLOCK_COLUMNS], ROW_Y[second / PR_BLOCK_COLUMNS]);
    }
}

PR_INLINE int block_columns(const PrTile *tile) { return (tile->width + 3) / 4; }
PR_INLINE int block_rows(const PrTile *tile) { return (tile->height + 1) / 2; }

/* The block's first pixel in a region of `size`-byte pixels. */
PR_INLINE char *block_in(const PrRegion *region, unsigned block, size_t size) {
    return region->data + block / PR_BLOCK_COLUMNS * 2 * region->stride + block % PR_BLOCK_COLUMNS * 4 * size;
}

PR_INLINE vi load_blocks(const PrRegion *region, unsigned block, unsigned second) {
    vf4 rows[PR_LANES / 4];
    for (int i = 0; i < PR_LANES / 4; i++)
        rows[i] = vf4_load(block_in(region, i < 2 ? block : second, 4) + i % 2 * region->stride);
    return (vi)vf_from_fours(rows);
}

/* The first block is written last, so `second` may repeat it where there is no other. */
PR_INLINE void store_blocks(const PrRegion *region, unsigned block, unsigned second, vi value) {
#pragma GCC unroll 4
    for (int i = PR_LANES / 4 - 1; i >= 0; i--)
        vf4_store(block_in(region, i < 2 ? block : second, 4) + i % 2 * region->stride, vf_four((vf)value, i));
}

PR_INLINE unsigned first_lanes(int count) { return count < PR_LANES ? (1u << count) - 1 : PR_ALL_LANES; }
PR_INLINE vi pack(vi high, vi low) { return (vi)((vu)high << 16) | (low & 0xFFFF); }

typedef struct {
    vf x, y, depth_key, inverse_w;
} Corner;

PR_INLINE const uint8_t *corners_of(const PrCluster *cluster, int group) {
    return cluster->corners + PR_GROUP_BYTES * group;
}

/* `index` points at the first lane's vertex number, and each further lane's is four bytes on. */
PR_INLINE Corner gather_corner(const PrVertex *vertices, const uint8_t *index) {
    vf v[4];
    PR_GATHER4(v, vertices + index[4 * lane]);
    return (Corner){v[0], v[1], v[2], v[3]};
}

/* In a list of primitives, each is one int32: its four bytes of PrCluster.corners. This loads whole groups so. */
PR_INLINE vi listed_primitives(const PrCluster *cluster, int group, int second) {
    return (vi)vf_from_eights(corners_of(cluster, group), corners_of(cluster, second));
}

PR_INLINE void gather_listed(const PrVertex *vertices, const int32_t *list, Corner out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = gather_corner(vertices, (const uint8_t *)list + i);
}

/* Components that the row lacks are those of (0, 0, 0, 1). */
PR_INLINE vf4 row_of(const float *values, size_t row, int width) {
    const float *v = values + row * (size_t)width;
    return width == 4   ? vf4_load(v)
           : width == 3 ? (vf4){v[0], v[1], v[2], 1}
           : width == 2 ? (vf4){v[0], v[1], 0, 1}
                        : (vf4){v[0], 0, 0, 1};
}

PR_INLINE vi vi_min3(vi a, vi b, vi c) { return vi_min(vi_min(a, b), c); }
PR_INLINE vi vi_max3(vi a, vi b, vi c) { return vi_max(vi_max(a, b), c); }
PR_INLINE vf vf_min3(vf a, vf b, vf c) { return vf_min(vf_min(a, b), c); }
PR_INLINE vf vf_max3(vf a, vf b, vf c) { return vf_max(vf_max(a, b), c); }

/* Reduces each eight lanes by f, a minimum or maximum, and leaves the result in all eight. */
#define PR_FOLD(name, type, f)                                                                                         \
    PR_INLINE type name(type a) {                                                                                      \
        a = f(a, (type)vf_swap_fours((vf)a));                                                                          \
        a = f(a, (type)vf_swap_pairs((vf)a));                                                                          \
        return f(a, (type)vf_swap_lanes((vf)a));                                                                       \
    }
PR_FOLD(vf_fold_min, vf, vf_min)
PR_FOLD(fold_max, vi, vi_max)

PR_INLINE float vf_smallest(vf a) { return vf_fold_min(a)[0]; }
PR_INLINE float vf_largest(vf a) { return -vf_smallest(-a); }

/* A triangle at least this thick, in subpixels, is interpolated from its exact corners. A thinner one uses the snapped
 * corners that decided its coverage, or a covered sample could lie far outside it. */
#define PR_THICK 64.0f

#endif
