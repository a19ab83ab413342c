/* Texturing: the contract. An atlas holds all the mip levels of one image, or of several maps of one size whose
 * channels are interleaved, so that one look-up reads them all.
 *
 * Each level has a border one texel wide that holds what wrapping would reach. It is cut into upright strips, which are
 * stored one after another, so that texels that are close in the image share pages of memory. Each row of a strip
 * starts with a copy of the texel to its left. A bilinear read is therefore always two pairs of adjacent texels. */
#ifndef PR_TEXTURE_H
#define PR_TEXTURE_H

#include "shade/shader.h"

#include <stddef.h>

#define PR_TEXEL_ONE (255 * 128) /* fits int16, and holds linear bytes exactly */
#define PR_MAX_LEVELS 16
#define PR_MAX_CHANNELS 12

#define PR_STRIP_BITS 5
#define PR_STRIP (1 << PR_STRIP_BITS)             /* the columns of the image that a strip holds */
#define PR_STRIP_ROW (PR_STRIP + 1)               /* texels from one of its rows to the next */
#define PR_STRIPS(width) ((width) / PR_STRIP + 1) /* with room for the right border */

/* How much a texel counts in a filtered colour. It is never quite 0, so that an area with no alpha keeps its colour. */
#define PR_ALPHA_WEIGHT(alpha) ((alpha) + (1.0f - (alpha)) * (1.0f / 1024))

typedef enum { PR_WRAP_REPEAT, PR_WRAP_CLAMP, PR_WRAP_MIRROR } PrWrap;

struct PrTexture {
    void *texels; /* in linear light: `channels` int16, or four floats */
    int width, height, levels;
    int channels; /* 4, 8 or 12 */
    int is_float;
    int is_opaque;        /* the fourth of four channels is 1 everywhere */
    int is_premultiplied; /* four channels, whose colour is stored times PR_ALPHA_WEIGHT */
    int wrap[2];
    int nearest_when_small, nearest_when_large; /* no bilinear filter when minified, and when magnified */
    int nearest_level;                          /* one mip level is read, not a blend of two */
    int anisotropy; /* how many times longer than wide a pixel's footprint may be before it is blurred */

    /* By level: the size without the border, and the index of the first texel. */
    float widths[PR_MAX_LEVELS], heights[PR_MAX_LEVELS];
    int32_t starts[PR_MAX_LEVELS];
};

/* Where one channel of an atlas comes from. */
typedef struct {
    const void *values;       /* floats, or else bytes or (`is_wide`) 16-bit words that index `table` */
    ptrdiff_t step, row_step; /* in bytes; both are 0 for a constant */
    const int16_t *table;
    int is_wide;
} PrChannel;

/* The first three build an atlas, in this order. Each fills `count` strips of a level from `first` on.
 *
 * decode_texels  level 0, from a source for each channel
 * halve_texels   a later level, from the one before
 * add_borders    the level's border, and each row's copy of the texel to its left
 * sample         picks the level from the derivatives; `out` is a register for each channel
 * sample_level   takes the level as a register */
#define PR_TEXTURE_KERNELS(X)                                                                                          \
    X(void, decode_texels, (const PrTexture *texture, const PrChannel *sources, int first, int count))                 \
    X(void, halve_texels, (const PrTexture *texture, int level, int first, int count))                                 \
    X(void, add_borders, (const PrTexture *texture, int level, int first, int count))                                  \
    X(void, sample,                                                                                                    \
      (const PrTexture *texture, const float *uv, const float *ddx, const float *ddy, float *out, int lanes))          \
    X(void, sample_level, (const PrTexture *texture, const float *uv, const float *level, float *out, int lanes))

#endif
