/* Rasterization through a lens: boxes in tile coordinates, one a lane, and the search among those of a PrLensTile
 * (tile.h). A box includes its sides. An empty one runs from infinity to -infinity, and meets none. */
#ifndef PR_LENS_BOXES_H
#define PR_LENS_BOXES_H

#include "raster/blocks.h"

typedef struct {
    vf left, top, right, bottom;
} Boxes;

/* The box round those in the lanes of `mask`, in every lane. */
PR_INLINE Boxes box_round(Boxes a, vi mask) {
    const vf none = vf_all(PR_INFINITY);
    return (Boxes){vf_fold_min(vf_select(mask, a.left, none)), vf_fold_min(vf_select(mask, a.top, none)),
                   -vf_fold_min(vf_select(mask, -a.right, none)), -vf_fold_min(vf_select(mask, -a.bottom, none))};
}

PR_INLINE vi meet(Boxes a, Boxes b) {
    return vf_le(a.left, b.right) & vf_le(b.left, a.right) & vf_le(a.top, b.bottom) & vf_le(b.top, a.bottom);
}

/* From a table of `count` lefts, and then as many tops, rights and bottoms: the eight from `first` on. */
PR_INLINE Boxes load_boxes(const void *table, int count, int first) {
    const float *sides = (const float *)table + first;
    return (Boxes){vf_load(sides), vf_load(sides + count), vf_load(sides + 2 * count), vf_load(sides + 3 * count)};
}

/* A bit for each box of such a table that meets `box`, which is the same in every lane. */
PR_INLINE uint32_t boxes_meeting(const void *table, int count, Boxes box) {
    uint32_t bits = 0;
    for (int i = 0; i < count; i += PR_LANES)
        bits |= vi_bits(meet(load_boxes(table, count, i), box)) << i;
    return bits;
}

#endif
