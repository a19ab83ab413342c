/* Texturing, first step of a shader's read. Takes texture coordinates and their derivatives from the shader's
 * registers. It wraps them and chooses the mip level, as OpenGL defines both, and hands them to texels.h. */
#define PR_WIDE
#include "texture/texels.h"

/* Also turns NaN into 0, so that any lane reads inside the atlas. */
PR_INLINE vf wrapped(vf x, int wrap) {
    if (wrap == PR_WRAP_REPEAT)
        return vf_max(x - vf_floor(x), vf_all(0));
    if (wrap == PR_WRAP_MIRROR)
        x = 1.0f - vf_abs(x - 2.0f * vf_floor(x * 0.5f) - 1.0f);
    return vf_clamp(x, 0, 1);
}

/* Half of log2, within 0.0006, and exact at powers of two. */
PR_INLINE vf half_log2(vf x) {
    vi bits = (vi)vf_abs(x);
    vf m = (vf)((bits & 0x7FFFFF) | 0x3F800000) - 1.0f;
    return (vf_from((bits >> 23) - 127) + (m + m * (m - 1.0f) * (0.15638611f * m - 0.42086454f))) * 0.5f;
}

static void read_wrapped(const PrTexture *t, const float *given, const float *levels, float *out, int lanes) {
    _Alignas(64) float uv[2 * PR_PACKET];
    for (int axis = 0; axis < 2; axis++)
        for (int i = axis * PR_PACKET, wrap = t->wrap[axis]; i < axis * PR_PACKET + lanes; i += PR_LANES)
            vf_store(uv + i, wrapped(vf_load(given + i), wrap));
    int any_nearest = t->nearest_when_small || t->nearest_when_large;
    if (t->is_float) {
        read_texture(t, (TexelKind){1, 4, 1}, uv, levels, lanes, out);
    } else if (t->channels == 12) {
        read_texture(t, (TexelKind){0, 12, any_nearest}, uv, levels, lanes, out);
    } else if (t->channels == 8) {
        read_texture(t, (TexelKind){0, 8, any_nearest}, uv, levels, lanes, out);
    } else if (t->is_opaque && !any_nearest) {
        read_texture(t, (TexelKind){0, 3, 0}, uv, levels, lanes, out);
        for (int i = 0; i < lanes; i += PR_LANES)
            vf_store(out + 3 * PR_PACKET + i, vf_all(1));
    } else {
        read_texture(t, (TexelKind){0, 4, any_nearest}, uv, levels, lanes, out);
    }
}

void PR_KERNEL(sample)(const PrTexture *texture, const float *uv, const float *ddx, const float *ddy, float *out,
                       int lanes) {
    _Alignas(64) float levels[PR_PACKET];
    float width = (float)texture->width, height = (float)texture->height;
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf a = vf_load(ddx + i) * width, b = vf_load(ddx + PR_PACKET + i) * height;
        vf c = vf_load(ddy + i) * width, d = vf_load(ddy + PR_PACKET + i) * height;
        vf_store(levels + i, half_log2(vf_max(a * a + b * b, c * c + d * d)));
    }
    read_wrapped(texture, uv, levels, out, lanes);
}

void PR_KERNEL(sample_level)(const PrTexture *texture, const float *uv, const float *level, float *out, int lanes) {
    read_wrapped(texture, uv, level, out, lanes);
}
