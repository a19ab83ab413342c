/* Between directions and the faces of a cube map, in OpenGL's order and orientation (OpenGL 4.6, table 8.19). One
 * pixel a lane. A face's own axes are s, t, and outward. */
#ifndef PR_CUBE_FACES_H
#define PR_CUBE_FACES_H

#include "differentiable/channels.h"
#include "simd/elementary.h"

typedef struct {
    vi is_x, is_y, is_negative; /* masks */
} CubeFace;

PR_INLINE CubeFace face_towards(const vf v[3]) {
    vf x = vf_abs(v[0]), y = vf_abs(v[1]), z = vf_abs(v[2]);
    vi is_x = vf_gt(x, vf_max(y, z)), is_y = ~is_x & vf_gt(y, z);
    return (CubeFace){is_x, is_y, (vi)vf_select(is_x, v[0], vf_select(is_y, v[1], v[2])) >> 31};
}

PR_INLINE vi face_number(CubeFace face) { return (face.is_y & 2) + (~(face.is_x | face.is_y) & 4) - face.is_negative; }

PR_INLINE void to_face(CubeFace face, const vf v[3], vf out[3]) {
    vf x = vf_flip_sign(v[0], face.is_negative), y = vf_flip_sign(v[1], face.is_negative);
    vf z = vf_flip_sign(v[2], face.is_negative);
    out[0] = vf_select(face.is_x, -z, vf_select(face.is_y, v[0], x));
    out[1] = vf_select(face.is_y, z, -v[1]);
    out[2] = vf_select(face.is_x, x, vf_select(face.is_y, y, z));
}

/* The inverse of to_face, which is also its transpose, and so takes gradients back. */
PR_INLINE void from_face(CubeFace face, const vf v[3], vf out[3]) {
    vf s = vf_flip_sign(v[0], face.is_negative), t = vf_flip_sign(v[1], face.is_negative);
    vf outward = vf_flip_sign(v[2], face.is_negative);
    out[0] = vf_select(face.is_x, outward, vf_select(face.is_y, v[0], s));
    out[1] = vf_select(face.is_y, outward, -v[1]);
    out[2] = vf_select(face.is_x, -s, vf_select(face.is_y, t, outward));
}

/* The number of the texel at a column and a row of a face. One that is a step beyond an edge is folded onto the next
 * face. `*is_missing` gets the lanes that are beyond a corner, where only three texels meet. */
PR_INLINE vi cube_texel(CubeFace face, vi column, vi row, vi size, vi *is_missing) {
    vi last = size - 1, off_column = column >> 31 | vi_gt(column, last), off_row = row >> 31 | vi_gt(row, last);
    *is_missing = off_column & off_row;
    if (vi_bits(off_column | off_row)) {
        /* In half texels from the cube's centre. The fold takes the step outward off the face's distance. */
        vi s = vi_select(*is_missing, vi_all(0), vi_min(vi_max(2 * column - last, -size), size));
        vi t = vi_min(vi_max(2 * row - last, -size), size);
        vf on_face[3] = {vf_from(s), vf_from(t), vf_from(size + (off_column | off_row))}, direction[3];
        from_face(face, on_face, direction);
        face = face_towards(direction);
        to_face(face, direction, on_face);
        column = (vi_trunc(on_face[0]) + last) >> 1, row = (vi_trunc(on_face[1]) + last) >> 1;
    }
    return (face_number(face) * size + row) * size + column;
}

#endif
