/* Arithmetic on 3D vectors, one in each lane. In memory, x, y and z are three consecutive shader registers. */
#ifndef PR_VEC3_H
#define PR_VEC3_H

#include "kernels.h"
#include "simd/elementary.h"

typedef struct {
    vf x, y, z;
} V3;

PR_INLINE V3 v3_all(const float *v) { return (V3){vf_all(v[0]), vf_all(v[1]), vf_all(v[2])}; }
PR_INLINE V3 v3_load(const float *at) {
    return (V3){vf_load(at), vf_load(at + PR_PACKET), vf_load(at + 2 * PR_PACKET)};
}
PR_INLINE void v3_store(float *at, V3 v) {
    vf_store(at, v.x), vf_store(at + PR_PACKET, v.y), vf_store(at + 2 * PR_PACKET, v.z);
}
PR_INLINE V3 v3_add(V3 a, V3 b) { return (V3){a.x + b.x, a.y + b.y, a.z + b.z}; }
PR_INLINE V3 v3_subtract(V3 a, V3 b) { return (V3){a.x - b.x, a.y - b.y, a.z - b.z}; }
PR_INLINE V3 v3_multiply(V3 a, V3 b) { return (V3){a.x * b.x, a.y * b.y, a.z * b.z}; }
PR_INLINE V3 v3_scale(V3 a, vf s) { return (V3){a.x * s, a.y * s, a.z * s}; }
PR_INLINE V3 v3_offset(V3 a, vf s) { return (V3){a.x + s, a.y + s, a.z + s}; }
PR_INLINE vf v3_dot(V3 a, V3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
PR_INLINE vf v3_largest(V3 a) { return vf_max(vf_max(a.x, a.y), a.z); }
PR_INLINE vf vf_mix(vf a, vf b, vf share) { return a + (b - a) * share; }
PR_INLINE V3 v3_mix(V3 a, V3 b, vf share) { return v3_add(a, v3_scale(v3_subtract(b, a), share)); }
PR_INLINE V3 v3_cross(V3 a, V3 b) { return (V3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

/* The zero vector stays zero. */
PR_INLINE V3 v3_unit(V3 a) { return v3_scale(a, 1.0f / vf_sqrt(vf_max(vf_all(FLT_MIN), v3_dot(a, a)))); }

PR_INLINE V3 v3_turn(const float rows[9], V3 a) {
    return (V3){v3_dot(v3_all(rows), a), v3_dot(v3_all(rows + 3), a), v3_dot(v3_all(rows + 6), a)};
}

#endif
