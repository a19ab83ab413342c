/* Shading: the whole kernels that a program can call as one instruction. The shader compiler, the validator and
 * interpreter.c all read this table, so a new line here makes a new instruction.
 *
 * X(name, input widths, output width, flags, statement)
 *
 * Each digit of the widths is one input of that many consecutive registers. The output never overlaps an input. The
 * statement sees `in[]`, `out`, `texture`, `lighting`, `binding` and `lanes`, and must not write to its inputs. */
#ifndef PR_CALLS_H
#define PR_CALLS_H

enum {
    PR_CALL_TEXTURE = 1,  /* takes a texture, with as many channels as the output is wide */
    PR_CALL_LIGHTING = 2, /* reads the scene's lights, so runs in fragment stages only */
};

#define PR_CALLS(X)                                                                                                    \
    X(normalize, "3", 3, 0, normalize(in[0], out, lanes))                                                              \
    X(sin_cos, "1", 2, 0, sin_cos(in[0], out, lanes))                                                                  \
    X(sample, "222", 4, PR_CALL_TEXTURE, PR_KERNEL(sample)(texture, in[0], in[1], in[2], out, lanes))                  \
    X(sample8, "222", 8, PR_CALL_TEXTURE, PR_KERNEL(sample)(texture, in[0], in[1], in[2], out, lanes))                 \
    X(sample12, "222", 12, PR_CALL_TEXTURE, PR_KERNEL(sample)(texture, in[0], in[1], in[2], out, lanes))               \
    X(sample_level, "21", 4, PR_CALL_TEXTURE, PR_KERNEL(sample_level)(texture, in[0], in[1], out, lanes))              \
    X(diffuse, "333", 3, PR_CALL_LIGHTING, PR_KERNEL(light_diffuse)(lighting, in, out, lanes))                         \
    X(phong, "333331", 3, PR_CALL_LIGHTING, PR_KERNEL(light_phong)(lighting, in, out, lanes))                          \
    X(standard, "3333111", 3, PR_CALL_LIGHTING, PR_KERNEL(light_standard)(lighting, in, out, lanes))                   \
    X(extended, "33334454345", 7, PR_CALL_LIGHTING, PR_KERNEL(light_extended)(lighting, in, out, lanes))               \
    X(blocked, "333", 1, PR_CALL_LIGHTING, PR_KERNEL(light_blocked)(lighting, in, out, lanes))                         \
    X(unshadowed, "331", 1, PR_CALL_LIGHTING, PR_KERNEL(light_unshadowed)(lighting, in, out, lanes))                   \
    X(view, "3", 3, PR_CALL_LIGHTING, find_views(lighting, in[0], lanes, out))                                         \
    X(backdrop, "331", 8, PR_CALL_LIGHTING, PR_KERNEL(read_backdrop)(binding->backdrop, lighting, in, out, lanes))

/* The layers that a call of `extended` has. Their sum is one of its inputs, and must be the same in all lanes. */
enum {
    PR_LOBE_CLEARCOAT = 1,
    PR_LOBE_COAT_NORMAL = 2,
    PR_LOBE_SHEEN = 4,
    PR_LOBE_IRIDESCENCE = 8,
    PR_LOBE_ANISOTROPY = 16,
    PR_LOBE_TRANSMISSION = 32,
};

/* The reflection models of brdf.c. Their first three inputs are the position, the shading normal and the geometric
 * normal; neither normal need be unit. Each writes the reflected light to three registers.
 *
 * light_diffuse    for a white Lambert surface
 * light_blocked    instead writes one register: the share of that surface's light that shadows take
 * light_unshadowed instead takes a position, a normal and the number of one light, the same in all lanes. It writes
 *                  one register: 1 where that light arrives, and 0 in its shadow and on a surface that faces away
 * light_phong      then the colour, the specular colour and the shininess
 * light_standard   then the colour, metallic, roughness and occlusion
 * light_extended   then those that extended_brdf.c lists. It goes on to write the colour in which it transmits what
 *                  lies behind, and the share of its emission that gets through its coat. */
#define PR_REFLECTION_KERNELS(X)                                                                                       \
    X(void, light_diffuse, (const PrLighting *lighting, const float *const *in, float *out, int lanes))                \
    X(void, light_blocked, (const PrLighting *lighting, const float *const *in, float *out, int lanes))                \
    X(void, light_unshadowed, (const PrLighting *lighting, const float *const *in, float *out, int lanes))             \
    X(void, light_phong, (const PrLighting *lighting, const float *const *in, float *out, int lanes))                  \
    X(void, light_standard, (const PrLighting *lighting, const float *const *in, float *out, int lanes))               \
    X(void, light_extended, (const PrLighting *lighting, const float *const *in, float *out, int lanes))

#endif
