/* Glass, while a backdrop is drawn (shade/backdrop.h). Takes a rasterized tile, removes the nearest layers of glass
 * from its fragments before they are sorted, and notes how far away its opaque surfaces are. */
#include "raster/blocks.h"

/* Moves each sample's limit back to its nearest glass beyond that limit. Returns whether any has some. */
static int pass_a_layer(const PrTile *tile, const uint8_t *is_glass, size_t floats, float *limits, float *nearest) {
    const vf none = vf_all(-PR_INFINITY);
    vi any = {0};
    for (size_t i = 0; i < floats; i += PR_LANES)
        vf_store(nearest + i, none);
    for (const PrFragment *fragment = tile->fragments; fragment < tile->fragments + tile->fragment_count; fragment++) {
        if (!is_glass[fragment->id >> PR_CLUSTER_BITS])
            continue;
        size_t at = (size_t)fragment->sample * PR_LANES;
        vf key = vf_load(fragment->depth_key);
        vf_store(nearest + at, vf_max(vf_select(vf_lt(key, vf_load(limits + at)), key, none), vf_load(nearest + at)));
    }
    for (size_t i = 0; i < floats; i += PR_LANES) {
        vi found = vf_gt(vf_load(nearest + i), none);
        vf_store(limits + i, vf_select(found, vf_load(nearest + i), vf_load(limits + i))), any |= found;
    }
    return vi_bits(any) != 0;
}

int PR_KERNEL(peel_glass)(PrTile *tile, const uint8_t *is_glass, int layers, float *scratch) {
    const vf none = vf_all(-PR_INFINITY);
    size_t floats = (size_t)(PR_BLOCKS * tile->pattern->sample_count) * PR_LANES, kept = 0;
    float *limits = scratch; /* the depth key of the last glass that is removed */
    int peeled = 0;
    for (size_t i = 0; i < floats; i += PR_LANES)
        vf_store(limits + i, vf_all(PR_INFINITY));
    while (peeled < layers && pass_a_layer(tile, is_glass, floats, limits, scratch + floats))
        peeled++;
    for (size_t i = 0; i < tile->fragment_count; i++) {
        PrFragment fragment = tile->fragments[i];
        vf key = vf_load(fragment.depth_key);
        key = vf_select(vf_lt(key, vf_load(limits + (size_t)fragment.sample * PR_LANES)), key, none);
        vf_store(fragment.depth_key, key);
        tile->fragments[kept] = fragment, kept += vi_bits(vf_gt(key, none)) != 0;
    }
    tile->fragment_count = kept;
    return peeled;
}

/* The nearest of each pixel's samples, or -infinity. */
PR_INLINE vf opaque_keys(const PrTile *tile, int block) {
    vf nearest = vf_all(-PR_INFINITY);
    for (int s = 0, count = tile ? tile->pattern->sample_count : 0; s < count; s++) {
        const PrSamples *samples = tile->samples + block * count + s;
        vi is_covered = vi_gt(vi_load(samples->id), vi_all(-1));
        nearest = vf_select(is_covered, vf_max(vf_load(samples->depth_key), nearest), nearest);
    }
    return nearest;
}

void PR_KERNEL(note_depths)(const PrTile *tile, int left, int top, const PrBackdrop *backdrop) {
    _Static_assert(PR_DEPTH_CELL == 4, "a cell is two blocks");
    const int width = (int)backdrop->colors.widths[0], height = (int)backdrop->colors.heights[0];
    for (int y = top; y < top + PR_TILE && y < height; y += PR_DEPTH_CELL)
        for (int x = left; x < left + PR_TILE && x < width; x += PR_DEPTH_CELL) {
            int block = (y - top) / 2 * PR_BLOCK_COLUMNS + (x - left) / 4;
            int columns = width - x < 4 ? width - x : 4, rows = height - y < 4 ? height - y : 4;
            float keys[4][4];
            vf_store(keys[0], opaque_keys(tile, block)), vf_store(keys[2], opaque_keys(tile, block + PR_BLOCK_COLUMNS));
            vf4 sum = {0};
            for (int row = 0; row < rows; row++)
                for (int column = 0; column < columns; column++) {
                    float key = backdrop->keys[(size_t)(y + row) * width + x + column] = keys[row][column];
                    sum += key > -PR_INFINITY ? (vf4){key, 1} : (vf4){0};
                }
            size_t cell = (size_t)(y / PR_DEPTH_CELL) * (size_t)backdrop->depths.widths[0] + x / PR_DEPTH_CELL;
            vf4_store(backdrop->depths.texels + 4 * cell, sum / (float)(rows * columns));
        }
}
