/* A short cut for transparency. A flat layer is a large blended triangle of one colour. Where a tile's only layers are
 * flat layers that do not cross, a bit for each sample stands in for their fragments, and all are blended in one pass.
 */
#ifndef PR_FLAT_LAYERS_H
#define PR_FLAT_LAYERS_H

#include "shade/accumulation.h"

#define PR_MAX_FLAT_LAYERS 64

typedef struct {
    _Alignas(64) uint8_t lanes[PR_BLOCKS];
    PrTriangle triangle;
    PrRasterState state; /* with `kept_winding` as raster_large takes it */
    float nearest, farthest;
    float color[4];
} PrFlatLayer;

/* For one sample a pixel and no lens.
 *
 * order_flat_layers   fills in where each shows, and lists those that do front to back. Returns their count, or -1 if
 * some may cross. `any_opaque` is whether the tile's samples hold anything. blend_flat_layers   fills the whole
 * accumulation buffer */
#define PR_FLAT_LAYER_KERNELS(X)                                                                                       \
    X(int, order_flat_layers,                                                                                          \
      (const PrTile *tile, int any_opaque, PrFlatLayer *flat_layers, int count, const PrFlatLayer **order))            \
    X(void, blend_flat_layers, (const PrFlatLayer *const *order, int count, PrAccumulation *accumulation))

#endif
