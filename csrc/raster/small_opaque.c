/* Rasterization of small opaque triangles: the loop of small_triangles.h, on two blocks at a time where vectors are
 * wide enough. It takes what set-up left, and writes the tile's visibility buffer. */
#define PR_WIDE
#include "raster/small_triangles.h"

void PR_KERNEL(raster_small)(PrTile *tile, const PrRasterState *state, const PrSmallTriangles *small) {
    int sample_count = tile->pattern->sample_count;
    if (state->depth_mode != PR_DEPTH_OPAQUE)
        PR_KERNEL(raster_small_layers)(tile, state, small);
    else if (sample_count == 1 && tile->pattern->is_depth_only)
        cover_blocks(tile, state, small, KEYS, 1);
    else if (sample_count == 1)
        cover_blocks(tile, state, small, KEYS_AND_IDS, 1);
    else if (sample_count == 4)
        cover_blocks(tile, state, small, KEYS_AND_IDS, 4);
    else if (sample_count == 5)
        cover_blocks(tile, state, small, KEYS_AND_IDS, 5);
    else
        cover_blocks(tile, state, small, KEYS_AND_IDS, sample_count);
}
