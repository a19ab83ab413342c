/* A short cut through rasterization, ordering and blending. A flat layer is a large blended triangle of one colour.
 * If all that is not opaque in a tile is flat layers that do not cross, they need no fragments: a bit for each
 * sample says where each shows, and one pass blends them all into the accumulation buffer. */
#ifndef PR_FLAT_LAYERS_H
#define PR_FLAT_LAYERS_H

#include "shade/accumulation.h"

#define PR_MAX_FLAT_LAYERS 64

typedef struct {
    _Alignas(64) uint8_t lanes[PR_BLOCKS]; /* a bit for each pixel where it shows */
    PrTriangle triangle;
    PrRasterState state;     /* with `kept_winding` as raster_large takes it */
    float nearest, farthest; /* bounds of its depth keys in the tile */
    float color[4];
} PrFlatLayer;

/* order_flat_layers   fills in `lanes`, `nearest` and `farthest`, and lists the layers that show, front to back.
 *                     Returns their count, or -1 if some may cross. `any_opaque` is whether the visibility buffer
 *                     holds anything. The tile must have one sample a pixel and no lens.
 * blend_flat_layers   blends the listed layers, and overwrites the accumulation buffer's colours and transmittance */
#define PR_FLAT_LAYER_KERNELS(X)                                                                                       \
    X(int, order_flat_layers,                                                                                          \
      (const PrTile *tile, int any_opaque, PrFlatLayer *flat_layers, int count, const PrFlatLayer **order))            \
    X(void, blend_flat_layers, (const PrFlatLayer *const *order, int count, PrAccumulation *accumulation))

#endif
