/* The direction from a surface to the eye, which the reflection models and the backdrop share. */
#ifndef PR_VIEWS_H
#define PR_VIEWS_H

#include "simd/vec3.h"

PR_INLINE V3 view_from(const PrLighting *lighting, V3 position) {
    return lighting->eye[3] == 0 ? v3_all(lighting->eye) : v3_unit(v3_scale(position, vf_all(-1)));
}

/* Takes three registers, and fills three. */
PR_INLINE void find_views(const PrLighting *lighting, const float *positions, int lanes, float *out) {
    for (int i = 0; i < lanes; i += PR_LANES)
        v3_store(out + i, view_from(lighting, v3_load(positions + i)));
}

#endif
