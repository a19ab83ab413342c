/* A tile's visibility buffer, and the contract of set-up, rasterization and ordering. Those stages take projected
 * vertices (geometry/cluster.h), and hand the visibility buffer and the layers in front of it to shade/packet.h.
 *
 * A tile is 64x64 pixels in 512 blocks of 4x2, one pixel a lane. "Tile coordinates" are view coordinates (cluster.h)
 * from the tile's centre. Nothing is shaded here: a sample only learns the depth key and id of what it sees. */
#ifndef PR_TILE_H
#define PR_TILE_H

#include "geometry/cluster.h"

#include <stddef.h>

#define PR_TILE 64
#define PR_BLOCK_COLUMNS 16
#define PR_BLOCK_ROWS 32
#define PR_BLOCKS 512
#define PR_MAX_SAMPLES 17
/* No sample is farther than this from its pixel's centre. Small and large triangles round their depth keys differently,
 * so set-up tells them apart by this reach and not by the pattern's own. Depth is then the same for every pattern. */
#define PR_MAX_REACH (PR_SUBPIXELS / 2)
/* Under this many subpixels across, corners and edges fit int16 and edge functions int32, with no bits dropped. */
#define PR_SMALL_EXTENT ((PR_TILE - 2) * PR_SUBPIXELS)
#define PR_HALF_WIDEST (2048 * PR_SUBPIXELS) /* half the width of the widest line or point */
#define PR_SMALL_BLOCKS 127                  /* a triangle whose box has more blocks is rasterized by spans */
#define PR_THIN_WIDTH 6                      /* pixels: a large opaque triangle that is no wider goes to raster_thin */
#define PR_SMALL_POINT 3                     /* pixels: an opaque point that is no wider goes to raster_points */

/* One sample of each pixel of a block. An id is (the cluster's place in the tile's list) << 7 | primitive, or -1. The
 * list is in traversal order and the larger id wins a tie, so the order of drawing never shows. */
typedef struct {
    float depth_key[8];
    int32_t id[8];
} PrSamples;

typedef struct {
    int sample_count;  /* samples a pixel */
    int color_samples; /* how many of them, from the first, give colour; 0 if none is wanted */
    int centre;        /* the sample at the pixel's centre, or -1 if only colour is wanted */
    int reach;         /* the largest offset */
    int is_depth_only; /* nothing reads the ids of opaque primitives, so a rasterizer need not write them */
    int32_t dx[PR_MAX_SAMPLES], dy[PR_MAX_SAMPLES]; /* subpixels from the pixel's centre */
} PrPattern;

/* How a draw meets the depth buffer. All but the first become fragments; sort_fragments.c orders those of the last
 * three. */
typedef enum {
    PR_DEPTH_OPAQUE,
    PR_DEPTH_CUTOUT,   /* opaque where its shader does not discard it (shade/cutouts.h) */
    PR_DEPTH_SORTED,   /* blended, or discarded by its place on the screen: tested, then ordered by depth */
    PR_DEPTH_OVERLAY,  /* no depth test: in front of all else, in traversal order */
    PR_DEPTH_UNDERLAY, /* opaque with no depth write: covered by whatever comes later in traversal order */
} PrDepthMode;

/* What a triangle that is not opaque covers of one sample of a block. `sample` indexes PrTile.samples. */
typedef struct {
    float depth_key[8]; /* -infinity where not covered */
    int32_t id;
    uint16_t sample, depth_mode;
} PrFragment;

/* The box of the samples in each row of blocks, and in each block: left, top, right and bottom. */
typedef struct {
    float rows[4][PR_BLOCK_ROWS], blocks[PR_BLOCK_ROWS][4][PR_BLOCK_COLUMNS];
} PrLensBoxes;

/* Through a lens, each sample lies wherever its ray meets the pinhole image that is rasterized. */
typedef struct {
    /* For each block, x[8] y[8] of each sample and then of the pixels' centres, in whole tile coordinates. A sample is
     * NaN if it has no ray, or if another view draws its pixel. */
    float *positions;
    PrLensBoxes *boxes;
    float stretch[4]; /* by row: from a step in the real image to one that is at least as long in the pinhole image */
} PrLensTile;

/* Where a primitive lies, for lines on surfaces (fragment_filter.h). A triangle's four floats are its depth key's
 * slopes along x and y, its least width in subpixels, and infinity. A line's are its two ends, in tile coordinates.
 * Those of any other primitive are 0. */
typedef struct {
    float values[4];
} PrPlacement;

typedef struct {
    const PrPattern *pattern;
    const PrLensTile *lens; /* or NULL */
    int width, height;      /* of the part inside the image */
    int32_t centre[2];      /* in view coordinates */
    int32_t box[4];         /* of the samples, in tile coordinates: left, top, right, bottom */
    float far_key;
    PrSamples *samples;    /* by block, then by sample; +infinity deep outside the image */
    PrFragment *fragments; /* the caller keeps room for what one kernel call can add */
    size_t fragment_count;
    PrPlacement *placements; /* by id, for set-up to fill; or NULL */
} PrTile;

typedef enum { PR_SHAPE_TRIANGLE, PR_SHAPE_LINE, PR_SHAPE_POINT, PR_SHAPE_WIRE } PrShape;

/* Of points and lines. */
typedef enum {
    PR_STYLE_SQUARE,
    PR_STYLE_ROUND,   /* a round point, or a line with two round ends */
    PR_STYLE_SPHERE,  /* a round point whose shader knows where in it a pixel is */
    PR_STYLE_STRIP,   /* lines that are joined by a round start, which the first one lacks */
    PR_STYLE_LOOP,    /* the same, with the first one too */
    PR_STYLE_CONTOUR, /* lines with round ends, along the outline of a smooth surface */
} PrStyle;

typedef struct {
    int shape, depth_mode;
    int kept_winding; /* the sign of screen area that is drawn (negative is counter-clockwise), or 0 for both */
    float half_width; /* of lines and points, in whole subpixels */
    float nearest;    /* depth keys are clamped to this, so that occlusion culling by it is exact */
    int32_t first_id;
    int style, sides;   /* `sides` of the polygon that stands for a circle: from 4 to 64, or 0 for the square style */
    const float *sizes; /* of points, in pixels, by row of the geometry's vertices; NULL if all are as wide */
} PrRasterState;

/* How many pieces each primitive becomes. A piece is a triangle or a rectangle (outlines.h). */
static inline int pr_piece_count(const PrRasterState *state) {
    if (state->shape == PR_SHAPE_TRIANGLE || state->shape == PR_SHAPE_WIRE)
        return state->shape == PR_SHAPE_WIRE ? 3 : 1;
    if (!state->sides)
        return 1;
    int round_ends = state->style == PR_STYLE_STRIP || state->style == PR_STYLE_LOOP ? 1 : 2;
    return state->shape == PR_SHAPE_POINT ? state->sides - 2 : 1 + round_ends * (state->sides / 2 - 1);
}

#define PR_MAX_DEFERRED (2 * PR_CLUSTER_SIZE) /* a rectangle that is not small is cut into two triangles */

/* In view coordinates, within the guard band. */
typedef struct {
    float x[3], y[3], depth_key[3];
    int32_t id;
} PrTriangle;

/* As PrTriangle, with an array for each member. A whole vector of valid triangles can be read from any of them on. */
typedef struct {
    float x[3][PR_MAX_DEFERRED + 16], y[3][PR_MAX_DEFERRED + 16], depth_key[3][PR_MAX_DEFERRED + 16];
    int32_t id[PR_MAX_DEFERRED + 16];
    int count;
} PrTriangleArrays;

/* Triangles that set-up leaves to raster_large, raster_thin and raster_through_lens, and primitives that it leaves to
 * the clipper. */
typedef struct {
    int large_count, clip_count;
    PrTriangle large[PR_MAX_DEFERRED];
    uint8_t clip[PR_CLUSTER_SIZE];
    PrTriangleArrays thin, through_lens;
} PrDeferred;

/* Set-up's result for triangles, or else rectangles, under 64 pixels across, in slots. Edge i is
 * dot16(edge[i], x << 16 | y) + offset[i], and a sample is inside where all are at least 0. An entry of the block list
 * is slot << 9 | block. With sixteen lanes, an opaque triangle's entry stands for the block below too. */
typedef struct {
    int32_t edge[4][PR_CLUSTER_SIZE], offset[4][PR_CLUSTER_SIZE], id[PR_CLUSTER_SIZE];
    float depth_key[PR_CLUSTER_SIZE], key_dx[PR_CLUSTER_SIZE], key_dy[PR_CLUSTER_SIZE];
    uint16_t block_list[PR_CLUSTER_SIZE * PR_SMALL_BLOCKS + 16];
    int block_count;
    int edge_count; /* 3 or 4 */
} PrSmallTriangles;

/* clear_tile         empties the samples
 * clear_to_large     clear_tile and then raster_large in one pass, for an opaque triangle in a full-sized
 *                    tile that has one sample a pixel and no lens. If it returns 0, it has done nothing.
 * farthest_key       the smallest depth key in a box of blocks (left, top, right, bottom, inclusive). It stops
 *                    early, and returns `enough`, once it meets one that is no larger.
 * set_up             sorts the primitives in `groups` (a bit each) into small, thin, large and to be clipped. It takes
 *                    a call for each `piece`, up to pr_piece_count. `tile_xy` (cluster.h) is NULL if any vertex must
 *                    be clipped.
 * raster_small       draws what set_up left in `small`
 * raster_large       draws one triangle of any size; `kept_winding` is as in PrRasterState
 * raster_thin        draws the thin triangles that set_up left
 * raster_through_lens   draws the small, opaque triangles that set_up left in a tile with a lens
 * raster_points      draws the small, opaque points in `groups` with no set-up, and returns whether any covers a sample
 * is_in_order        whether each sample's fragments came strictly front to back, and fill most of their blocks; it
 *                    sets `seen` as insert_fragments does
 * count_layers       fills first[block], zeroes `counts` (one a sample), and returns how many PrSamples the layers
 *                    need
 * insert_fragments   puts some of the fragments among the layers, front to back for each sample: layer k of a block
 *                    starts at first[block] + k * sample_count. `sort_keys` is scratch of 8 floats a sample, or NULL
 *                    if depth alone decides. `seen[id]` is set for each fragment.
 * close_layers       after the last insertion, for one row of blocks: finishes the sorting, and pads a block's
 *                    samples with empty layers until all have the same number */
#define PR_TILE_KERNELS(X)                                                                                             \
    X(void, clear_tile, (PrTile * tile))                                                                               \
    X(int, clear_to_large, (PrTile * tile, const PrRasterState *state, const PrTriangle *triangle, int kept_winding))  \
    X(float, farthest_key, (const PrTile *tile, const int *blocks, float enough))                                      \
    X(void, set_up,                                                                                                    \
      (const PrTile *tile, const PrRasterState *state, const PrCluster *cluster, const PrVertex *vertices,             \
       const int32_t *tile_xy, unsigned groups, int piece, PrSmallTriangles *small, PrDeferred *deferred))             \
    X(void, raster_small, (PrTile * tile, const PrRasterState *state, const PrSmallTriangles *small))                  \
    X(void, raster_large, (PrTile * tile, const PrRasterState *state, const PrTriangle *triangle, int kept_winding))   \
    X(void, raster_thin, (PrTile * tile, const PrRasterState *state, const PrTriangleArrays *thin, int kept_winding))  \
    X(void, raster_through_lens,                                                                                       \
      (PrTile * tile, const PrRasterState *state, const PrTriangleArrays *small, int kept_winding))                    \
    X(int, raster_points,                                                                                              \
      (PrTile * tile, const PrRasterState *state, const PrCluster *cluster, const PrVertex *vertices,                  \
       unsigned groups))                                                                                               \
    X(int, is_in_order, (const PrTile *tile, uint8_t *seen))                                                           \
    X(size_t, count_layers, (const PrTile *tile, size_t *first, uint32_t *counts))                                     \
    X(void, insert_fragments,                                                                                          \
      (const PrTile *tile, size_t start, size_t count, const size_t *first, PrSamples *layers, float *sort_keys,       \
       uint32_t *counts, uint8_t *seen))                                                                               \
    X(void, close_layers,                                                                                              \
      (const PrTile *tile, int row, const size_t *first, uint32_t *counts, PrSamples *layers, float *sort_keys,        \
       int *layer_counts))

#endif
