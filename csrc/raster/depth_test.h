/* Rasterization, last step: the depth test. Takes the samples of a block that a triangle covers, with their depth
 * keys. An opaque triangle writes those that pass into the visibility buffer, for shade/queue.c. Any other adds a
 * fragment, for sort_fragments.c. */
#ifndef PR_DEPTH_TEST_H
#define PR_DEPTH_TEST_H

#include "raster/blocks.h"

/* Everything that the inner loops read, copied where the compiler can see that no store changes it. */
typedef struct {
    PrSamples *samples;
    PrFragment *next_fragment;
    vf nearest;
    float far_key;
    int depth_mode;
} Target;

PR_INLINE Target target_of(const PrTile *tile, const PrRasterState *state) {
    PrFragment *next = state->depth_mode == PR_DEPTH_OPAQUE ? NULL : tile->fragments + tile->fragment_count;
    return (Target){tile->samples, next, vf_all(state->nearest), tile->far_key, state->depth_mode};
}

PR_INLINE void finish(PrTile *tile, const Target *target) {
    if (target->next_fragment)
        tile->fragment_count = (size_t)(target->next_fragment - tile->fragments);
}

/* A lane is covered unless the sign of `outside` is set. A wide vector's second block is `below` samples further on. */
PR_INLINE void cover_opaque(const Target *target, size_t index, size_t below, vi outside, vf depth_key, vi id) {
    PrSamples *sample = target->samples + index, *second = sample + (PR_EIGHTS - 1) * below;
    vf stored_key = vf_from_eights(sample->depth_key, second->depth_key);
    vi ids = (vi)vf_from_eights(sample->id, second->id);
    vf_keep_nearer(&stored_key, &ids, outside, vf_min(target->nearest, depth_key), id);
    vf_store_eights(sample->depth_key, second->depth_key, stored_key), vf_store_eights(sample->id, second->id, (vf)ids);
}

/* The same, for the depth keys alone. */
PR_INLINE void cover_depth(const Target *target, size_t index, size_t below, vi outside, vf depth_key) {
    PrSamples *sample = target->samples + index, *second = sample + (PR_EIGHTS - 1) * below;
    depth_key = (vf)((vi)vf_min(target->nearest, depth_key) | outside >> 31); /* NaN, which the maximum skips */
    vf_store_eights(sample->depth_key, second->depth_key,
                    vf_max(depth_key, vf_from_eights(sample->depth_key, second->depth_key)));
}

/* For vectors of eight lanes. To avoid a branch, the fragment is always written, and counted if it shows. */
PR_INLINE void add_fragment(Target *target, size_t index, vi outside, vf depth_key, vi id) {
    PR_ASSERT(index < PR_BLOCKS * PR_MAX_SAMPLES && id[0] >= 0 && target->next_fragment);
    const PrSamples *sample = target->samples + index;
    vf stored_key = vf_load(sample->depth_key);
    depth_key = vf_min(target->nearest, depth_key);
    vi shows = vf_ge(depth_key, stored_key);
    if (target->depth_mode == PR_DEPTH_OVERLAY)
        shows = vf_ge(depth_key, vf_all(target->far_key)) & vf_lt(stored_key, vf_all(PR_INFINITY));
    else if (target->depth_mode == PR_DEPTH_UNDERLAY)
        shows &= vi_gt(id, vi_load(sample->id));
    shows &= ~(outside >> 31);
    PrFragment *fragment = target->next_fragment;
    vf_store(fragment->depth_key, vf_select(shows, depth_key, vf_all(-PR_INFINITY)));
    fragment->id = id[0], fragment->sample = (uint16_t)index, fragment->depth_mode = (uint16_t)target->depth_mode;
    target->next_fragment += vi_bits(shows) != 0;
}

#endif
