/* Glass: the contract. A backdrop is a picture of what lies behind the nearest glass, which glass shaders read at the
 * place and with the blur that refraction gives. backdrop.pyx draws it, with the nearest layers of glass peeled off
 * (Everitt 2001, "Interactive order-independent transparency"). */
#ifndef PR_BACKDROP_H
#define PR_BACKDROP_H

#include "raster/tile.h"
#include "shade/lighting.h"

#define PR_DEPTH_CELL 4 /* the pixels along each side of a texel of PrBackdrop.depths */

/* Texels of four floats, row by row. Each level is half the size of the one before, rounded up, and is blurred. */
typedef struct {
    float *texels;
    int levels;
    float widths[PR_MAX_LEVELS], heights[PR_MAX_LEVELS];
    int32_t starts[PR_MAX_LEVELS]; /* the index of each level's first texel */
} PrPyramid;

struct PrBackdrop {
    int is_drawn;     /* until it is, glass is blended as a grey film */
    PrPyramid colors; /* premultiplied; clear where a plain background shows */
    /* These two describe opaque surfaces alone. */
    PrPyramid depths; /* the depth key, premultiplied by the share of the texel that is covered; and that share */
    float *keys;      /* each pixel's nearest depth key, or -infinity */
    float rows[16];   /* from an eye-relative point to its pixel's x and y and its depth key, all times W; and W */
    float unit;       /* the pixels that a length of 1 spans where W is 1 */
    float background[3];
};

/* peel_glass      removes each sample's nearest `layers` fragments of glass, and all those in front of them, and
 *                 returns the most that any sample lost. `is_glass` is by place in the tile's list of clusters, and
 *                 `scratch` has 16 floats for each PrSamples of the tile.
 * note_depths     fills a tile's part of `keys`, and of the first level of `depths`. `tile` is NULL if it is empty.
 * halve_pyramid   fills the texels from `left` up to `right` of one row of a level, from the level before
 * read_backdrop   takes a point, the way from it to where the ray leaves the glass, and the tangent of the angle within
 *                 which half of the rays scatter. It writes eight registers: the colour there, the share in which the
 *                 background shows, `is_drawn`, and the background's colour. `backdrop` may be NULL. */
#define PR_BACKDROP_KERNELS(X)                                                                                         \
    X(int, peel_glass, (PrTile * tile, const uint8_t *is_glass, int layers, float *scratch))                           \
    X(void, note_depths, (const PrTile *tile, int left, int top, const PrBackdrop *backdrop))                          \
    X(void, halve_pyramid, (const PrPyramid *pyramid, int level, int row, int left, int right))                        \
    X(void, read_backdrop,                                                                                             \
      (const PrBackdrop *backdrop, const PrLighting *lighting, const float *const *in, float *out, int lanes))

#endif
