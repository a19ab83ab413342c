/* The depth test of one block's covered samples. */
#ifndef PR_COVER_H
#define PR_COVER_H

#include "raster/blocks.h"

/* Everything that the inner loops read, copied where the compiler can see that no store changes it. */
typedef struct {
    PrCell *cells;
    PrFragment *next_fragment;
    vf nearest;
    float far_key;
    int rank;
} Target;

PR_INLINE Target target_of(const PrTile *tile, const PrPaint *paint) {
    PrFragment *next = paint->rank == PR_RANK_OPAQUE ? NULL : tile->fragments + tile->fragment_count;
    return (Target){tile->cells, next, vf_all(paint->nearest), tile->far_key, paint->rank};
}

PR_INLINE void finish(PrTile *tile, const Target *target) {
    if (target->next_fragment)
        tile->fragment_count = (size_t)(target->next_fragment - tile->fragments);
}

/* A lane is covered unless the sign of `outside` is set. A wide vector's second block is `below` cells further on. */
PR_INLINE void cover_opaque(const Target *target, size_t index, size_t below, vi outside, vf key, vi id) {
    PrCell *cell = target->cells + index, *second = cell + (PR_EIGHTS - 1) * below;
    vf depth = vf_from_eights(cell->depth, second->depth);
    vi ids = (vi)vf_from_eights(cell->id, second->id);
    vf_keep_nearer(&depth, &ids, outside, vf_min(target->nearest, key), id);
    vf_store_eights(cell->depth, second->depth, depth), vf_store_eights(cell->id, second->id, (vf)ids);
}

/* Eight lanes only. */
PR_INLINE void add_fragment(Target *target, size_t index, vi outside, vf key, vi id) {
    const PrCell *cell = target->cells + index;
    vf depth = vf_load(cell->depth);
    key = vf_min(target->nearest, key);
    vi shows = vf_ge(key, depth);
    if (target->rank == PR_RANK_OVERLAY)
        shows = vf_ge(key, vf_all(target->far_key)) & vf_lt(depth, vf_all(PR_INFINITY));
    else if (target->rank == PR_RANK_UNDERLAY)
        shows &= vi_gt(id, vi_load(cell->id));
    shows &= ~(outside >> 31);
    PrFragment *fragment = target->next_fragment;
    vf_store(fragment->depth, vf_select(shows, key, vf_all(-PR_INFINITY)));
    fragment->id = id[0], fragment->cell = (uint16_t)index, fragment->rank = (uint16_t)target->rank;
    target->next_fragment += vi_bits(shows) != 0;
}

#endif
