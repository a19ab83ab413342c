/* From a tile's samples and colours to the arrays of a frame. */
#ifndef PR_OUTPUT_H
#define PR_OUTPUT_H

#include "shade/accumulation.h"

typedef enum { PR_TONE_NONE, PR_TONE_NEUTRAL, PR_TONE_ACES } PrToneMapping;

typedef struct {
    int tone_mapping;
    float exposure;
    float background[4];       /* linear, premultiplied */
    uint32_t background_bytes; /* the same as it appears in `color` */
    const float *srgb_to_linear;
} PrToneSettings;

/* The outputs that follow from the point that a pixel sees. surface.c has a function write_NAME for each. */
#define PR_POINT_OUTPUTS(X) X(depth) X(position) X(range)

/* A tile's part of an output. Kernels write whole blocks, so a tile that ends inside a block is given scratch memory.
 */
typedef struct {
    char *data;
    size_t stride; /* bytes a row */
} PrRegion;

/* encode_packet         writes opaque, single-sample colours straight to `out` as sRGB bytes
 * encode_accumulation   lays the accumulation buffer over the background, which `color` already holds; `linear` may be
 *                       NULL
 * fill_region           repeats the 16 bytes of `pattern`; `row_bytes` is a multiple of 4
 * copy_region           with `streams`, bypasses the caches: several times faster for a frame that they cannot hold
 * write_points          writes one of PR_POINT_OUTPUTS, by its place there, from `surface`: the nearest sample at each
 *                       pixel's centre, with neighbouring blocks `stride` apart
 * write_ids             writes `table[id >> 7]`, or `rows[id >> 7][id & 127]` if there is no table
 * write_attribute       writes a varying as whole blocks, with zeros in the idle lanes
 * write_values          writes `width` registers of a shader to the lanes in use, and leaves the other pixels alone */
#define PR_OUTPUT_KERNELS(X)                                                                                           \
    X(void, encode_packet,                                                                                             \
      (const PrPacket *packet, const float *color, const PrToneSettings *tone, const PrRegion *out))                   \
    X(void, encode_accumulation,                                                                                       \
      (const PrTile *tile, const PrAccumulation *accumulation, const PrToneSettings *tone, int on_image,               \
       const PrRegion *color, const PrRegion *linear))                                                                 \
    X(uint32_t, encode_color, (const float *rgba))                                                                     \
    X(void, fill_region, (const PrRegion *out, int row_bytes, int rows, const void *pattern))                          \
    X(void, copy_region, (const PrRegion *target, const PrRegion *source, int row_bytes, int rows, int streams))       \
    X(void, write_points,                                                                                              \
      (const PrTile *tile, const PrSamples *surface, int stride, const PrUnprojection *view, int output,               \
       const PrRegion *out))                                                                                           \
    X(void, write_ids,                                                                                                 \
      (const PrTile *tile, const PrSamples *surface, int stride, const int32_t *table, const uint32_t *const *rows,    \
       const PrRegion *out))                                                                                           \
    X(void, write_attribute, (const PrPacket *packet, const float *values, int source, const PrRegion *out))           \
    X(void, write_values, (const PrPacket *packet, const float *values, int width, const PrRegion *out))

#endif
