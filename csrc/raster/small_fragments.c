/* Small triangles into fragments, which are one block each. */
#include "raster/small_triangles.h"

void PR_KERNEL(raster_small_layers)(PrTile *tile, const PrPaint *paint, const PrSmallTriangles *small) {
    visit_blocks(tile, paint, small, 0, tile->pattern->cell_count);
}
