/* Texturing, first step of a shader's read. Takes texture coordinates and their derivatives from the shader's
 * registers. It wraps them and chooses the mip level, as OpenGL defines both, and hands them to texels.h: once, or
 * several times for an anisotropic filter. */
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

static void unpremultiply(float *rgba, int lanes) {
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf scale = 1.0f / PR_ALPHA_WEIGHT(vf_load(rgba + 3 * PR_PACKET + i));
        for (int c = 0; c < 3; c++)
            vf_store(rgba + c * PR_PACKET + i, vf_load(rgba + c * PR_PACKET + i) * scale);
    }
}

/* A step of one pixel across or down the screen, in texels. */
typedef struct {
    vf u, v;
} Step;

PR_INLINE Step step_of(const PrTexture *t, const float *derivative) {
    return (Step){vf_load(derivative) * (float)t->width, vf_load(derivative + PR_PACKET) * (float)t->height};
}

static void read_isotropic(const PrTexture *t, const float *uv, const float *ddx, const float *ddy, float *out,
                           int lanes) {
    _Alignas(64) float levels[PR_PACKET];
    for (int i = 0; i < lanes; i += PR_LANES) {
        Step x = step_of(t, ddx + i), y = step_of(t, ddy + i);
        vf_store(levels + i, half_log2(vf_max(x.u * x.u + x.v * x.v, y.u * y.u + y.v * y.v)));
    }
    read_wrapped(t, uv, levels, out, lanes);
}

/* A pixel covers an ellipse of the texture. It is read as a row of round taps along its major axis (McCormack and
 * others 1999, "Feline: fast elliptical lines for anisotropic texture mapping"). */
typedef struct {
    _Alignas(64) float levels[PR_PACKET];
    float spacing[2 * PR_PACKET]; /* from one tap to the next, in texture coordinates */
    float reach[PR_PACKET];       /* from the middle tap to the outermost, in taps; not a whole number */
} TapRow;

PR_INLINE void find_taps(const PrTexture *t, const float *ddx, const float *ddy, int i, TapRow *row) {
    /* The squared axes are the eigenvalues of the matrix [uu uv; uv vv]. */
    Step x = step_of(t, ddx + i), y = step_of(t, ddy + i);
    vf uu = x.u * x.u + y.u * y.u, vv = x.v * x.v + y.v * y.v, uv = x.u * x.v + y.u * y.v;
    vf half_gap = (uu - vv) * 0.5f, radius = vf_sqrt(half_gap * half_gap + uv * uv);
    vf major = vf_sqrt((uu + vv) * 0.5f + radius), minor = vf_abs(x.u * y.v - x.v * y.u) / major;
    vf ratio = vf_clamp(major / vf_max(minor, vf_all(1)), 1, (float)t->anisotropy), tap_width = major / ratio;

    vi is_wide = vf_gt(uu, vv);
    Step axis = {vf_select(is_wide, radius + half_gap, uv), vf_select(is_wide, uv, radius - half_gap)};
    vf length = vf_sqrt(axis.u * axis.u + axis.v * axis.v), scale = tap_width / length;
    vi is_oval = vf_gt(length, vf_all(0)) & vf_gt(vf_all(1e30f), length); /* and its derivatives are finite */
    vf_store(row->levels + i, half_log2(tap_width * tap_width));
    vf_store(row->spacing + i, vf_select(is_oval, axis.u * scale / (float)t->width, vf_all(0)));
    vf_store(row->spacing + PR_PACKET + i, vf_select(is_oval, axis.v * scale / (float)t->height, vf_all(0)));
    vf_store(row->reach + i, vf_select(is_oval, (ratio - 1.0f) * 0.5f, vf_all(0)));
}

/* Adds the tap that is `count` places from the middle, on the side of `sign`. The outermost one fades in as the row
 * grows, so that no line shows where the number of taps changes. A lane with a shorter row adds an exact zero. */
static void add_tap(const PrTexture *t, const float *uv, const TapRow *row, float count, float sign, float *sums,
                    int lanes) {
    _Alignas(64) float places[2 * PR_PACKET], tap[PR_MAX_CHANNELS * PR_PACKET];
    for (int i = 0; i < lanes; i += PR_LANES)
        for (int at = i; at < 2 * PR_PACKET; at += PR_PACKET) {
            vf distance = vf_min(vf_load(row->reach + i), vf_all(count)) * sign;
            vf_store(places + at, vf_load(uv + at) + vf_load(row->spacing + at) * distance);
        }
    PR_IN_MEMORY(places);
    read_wrapped(t, places, row->levels, tap, lanes);
    for (int i = 0; i < lanes; i += PR_LANES) {
        vf weight = vf_clamp(vf_load(row->reach + i) - (count - 1), 0, 1);
        for (int at = i; at < t->channels * PR_PACKET; at += PR_PACKET)
            vf_store(sums + at, vf_load(sums + at) + vf_load(tap + at) * weight);
    }
}

static void read_anisotropic(const PrTexture *t, const float *uv, const float *ddx, const float *ddy, float *out,
                             int lanes) {
    TapRow row;
    vf longest = vf_all(0);
    for (int i = 0; i < lanes; i += PR_LANES) {
        find_taps(t, ddx, ddy, i, &row);
        longest = vf_max(longest, vf_load(row.reach + i));
    }
    _Alignas(64) float sums[PR_MAX_CHANNELS * PR_PACKET];
    PR_IN_MEMORY(row);
    read_wrapped(t, uv, row.levels, sums, lanes);
    for (float count = 1; vi_bits(vf_gt(longest, vf_all(count - 1))); count++)
        add_tap(t, uv, &row, count, -1, sums, lanes), add_tap(t, uv, &row, count, 1, sums, lanes);
    for (int i = 0; i < lanes; i += PR_LANES)
        for (int at = i; at < t->channels * PR_PACKET; at += PR_PACKET)
            vf_store(out + at, vf_load(sums + at) / (1.0f + 2.0f * vf_load(row.reach + i)));
}

void PR_KERNEL(sample)(const PrTexture *texture, const float *uv, const float *ddx, const float *ddy, float *out,
                       int lanes) {
    if (texture->anisotropy > 1)
        read_anisotropic(texture, uv, ddx, ddy, out, lanes);
    else
        read_isotropic(texture, uv, ddx, ddy, out, lanes);
    if (texture->is_premultiplied)
        unpremultiply(out, lanes);
}

void PR_KERNEL(sample_level)(const PrTexture *texture, const float *uv, const float *level, float *out, int lanes) {
    read_wrapped(texture, uv, level, out, lanes);
    if (texture->is_premultiplied)
        unpremultiply(out, lanes);
}
