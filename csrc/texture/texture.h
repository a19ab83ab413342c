/* Texturing: the contract. All mip levels share one atlas: level 0 at the left, and the others one under another at
 * its right. Each has a border one texel wide that holds what wrapping would reach, so a bilinear read is always two
 * pairs of adjacent texels. */
#ifndef PR_TEXTURE_H
#define PR_TEXTURE_H

#include "shade/shader.h"

#define PR_TEXEL_ONE (255 * 128) /* fits int16, and holds linear bytes exactly */

#define PR_LEVEL_LEFT(width) ((width) + 2) /* where the levels from 1 on start, border included */
#define PR_LEVEL_TOP(height, level) ((height) - ((height) >> ((level) - 1)) + 3 * ((level) - 1))

typedef enum { PR_WRAP_REPEAT, PR_WRAP_CLAMP, PR_WRAP_MIRROR } PrWrap;

struct PrTexture {
    void *texels; /* linear RGBA, as four int16 or four floats */
    int width, height, levels;
    int stride; /* texels a row */
    int is_float, is_opaque;
    int wrap[2];
    int nearest_when_small, nearest_when_large; /* no bilinear filter when minified, and when magnified */
};

/* fill_texture   fills every level from rows of `channels` values: floats, or else bytes or (`wide`) 16-bit words that
 *                index `table`. An alpha channel is linear.
 * sample         picks the level from the derivatives; `out` is four registers
 * sample_level   takes the level as a register */
#define PR_TEXTURE_KERNELS(X)                                                                                          \
    X(void, fill_texture, (const PrTexture *texture, const void *image, int channels, int wide, const int16_t *table)) \
    X(void, sample,                                                                                                    \
      (const PrTexture *texture, const float *uv, const float *ddx, const float *ddy, float *out, int lanes))          \
    X(void, sample_level, (const PrTexture *texture, const float *uv, const float *level, float *out, int lanes))

#endif
