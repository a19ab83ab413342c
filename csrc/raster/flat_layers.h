/* A short cut for transparency. A sheet is a large blended triangle of one colour. Where a tile's only layers are
 * sheets that do not cross, a bit for each sample stands in for their fragments, and all are blended in one pass. */
#ifndef PR_SHEET_H
#define PR_SHEET_H

#include "shade/accumulation.h"

#define PR_MAX_SHEETS 64

typedef struct {
    _Alignas(64) uint8_t lanes[PR_BLOCKS];
    PrTriangle triangle;
    PrPaint paint; /* with `keep` as raster_large takes it */
    float nearest, farthest;
    float color[4];
} PrSheet;

/* For one sample a pixel and no lens.
 *
 * order_sheets   fills in where each shows, and lists those that do front to back. Returns their count, or -1 if some
 *                may cross. `any_opaque` is whether the tile's cells hold anything.
 * blend_sheets   fills the whole canvas */
#define PR_SHEET_KERNELS(X)                                                                                            \
    X(int, order_sheets, (const PrTile *tile, int any_opaque, PrSheet *sheets, int count, const PrSheet **order))      \
    X(void, blend_sheets, (const PrSheet *const *order, int count, PrCanvas *canvas))

#endif
