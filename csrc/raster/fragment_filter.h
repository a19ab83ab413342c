/* The contract of what rasterization does beyond the plain depth test: clip planes, a coarse depth buffer, and lines
 * that lie on surfaces. raster/rasterize.pyx calls these only in tiles that need them.
 *
 * A wide line has one depth across its width, so a surface that it lies on would hide half of it, and half of
 * one just below the surface would show. It is therefore tested at its axis: it shows at a sample if the plane of the
 * triangle there passes through the axis, or a little behind it. That needs the triangles' slopes and the lines' ends,
 * which set-up leaves in PrTile.placements. */
#ifndef PR_FRAGMENT_FILTER_H
#define PR_FRAGMENT_FILTER_H

#include "raster/tile.h"

#define PR_MAX_CLIP_PLANES 8
/* How steep a surface a line may lie on, as depth over distance on the screen: one degree from edge-on. */
#define PR_STEEPEST 64

typedef struct {
    /* A distance of one subpixel at the depth of a key, as a change of that key: scale * |key| + constant. */
    float unit_scale, unit_constant;
    float reach;               /* subpixels: no sample of a line is farther from its axis */
    const int32_t *is_contour; /* by entry: -1 for a line along the outline of a smooth surface, and else 0; or NULL */
} PrLineTest;

typedef struct {
    int plane_count;
    float planes[PR_MAX_CLIP_PLANES][4]; /* a sample is kept where the dot product with (x, y, key, 1) is at least 0 */
    float key_step;                      /* keys are rounded to multiples of this from the far plane's; or 0 */
    const PrLineTest *lines;             /* or NULL */
    int tests_depth;                     /* the fragments were made against an empty buffer */
} PrFragmentFilter;

/* filter_fragments    applies the filter to the fragments from `first` on, and drops those that it empties
 * keep_fragments      writes those to the visibility buffer, as if they were opaque, and forgets them
 * merge_lines         moves the samples of `lines` that show to the tile's buffer, and leaves `lines` empty
 * fragments_of        makes a fragment of each primitive in each block of `samples`, and leaves that empty. There must
 *                     be room for eight for each of its PrSamples. */
#define PR_FRAGMENT_FILTER_KERNELS(X)                                                                                  \
    X(void, filter_fragments, (PrTile * tile, size_t first, const PrFragmentFilter *filter))                           \
    X(void, keep_fragments, (PrTile * tile, size_t first))                                                             \
    X(void, merge_lines, (PrTile * tile, PrSamples * lines, const PrLineTest *test))                                   \
    X(void, fragments_of, (PrTile * tile, PrSamples * samples))

#endif
