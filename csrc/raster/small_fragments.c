/* Rasterization of small triangles that are not opaque: the loop of small_triangles.h, on one block at a time. It
 * takes what set-up left, and adds fragments for sort_fragments.c. */
#include "raster/small_triangles.h"

void PR_KERNEL(raster_small_layers)(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small) {
    cover_blocks(tile, state, small, FRAGMENTS, tile->pattern->sample_count);
}
