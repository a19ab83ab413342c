/* Small triangles into fragments, which are one block each. */
#include "raster/small_triangles.h"

void PR_KERNEL(raster_small_layers)(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small) {
    cover_blocks(tile, state, small, 0, tile->pattern->sample_count);
}
