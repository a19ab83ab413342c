/* Small triangles into the tile's cells. */
#define PR_WIDE
#include "raster/small_triangles.h"

void PR_KERNEL(raster_small)(PrTile *tile, const PrPaint *paint, const PrSmallTriangles *small) {
    int cells = tile->pattern->cell_count;
    if (paint->rank != PR_RANK_OPAQUE)
        PR_KERNEL(raster_small_layers)(tile, paint, small);
    else if (cells == 1)
        visit_blocks(tile, paint, small, 1, 1);
    else if (cells == 4)
        visit_blocks(tile, paint, small, 1, 4);
    else if (cells == 5)
        visit_blocks(tile, paint, small, 1, 5);
    else
        visit_blocks(tile, paint, small, 1, cells);
}
