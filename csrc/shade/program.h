/* Shading: a compiled shader stage, as pyraster/shading/ makes it and interpreter.c runs it. It is straight-line
 * code over registers.
 *
 * A stage's memory is its lane registers, then its uniform scalars: the built-ins, the material's uniforms, the
 * constants and the hoisted results, in that order. An instruction is hoisted if all its operands are uniform, so
 * that it runs once and not for each packet. Operands and results are offsets into that memory, in floats. */
#ifndef PR_PROGRAM_H
#define PR_PROGRAM_H

#include "shade/calls.h"
#include "shade/shader.h"

#define PR_MAX_OPERANDS 12
#define PR_BUILTIN_FLOATS ((int)(sizeof(PrBuiltins) / sizeof(float)))

/* X(name, operand count, result in terms of a, b and c). Truth is 1 or 0. A fused operation rounds after each step,
 * so fusing changes no bit. The slow operations stand together, from sqrt to atan2, for interpreter.c. */
#define PR_ARITHMETIC(X)                                                                                               \
    X(copy, 1, a)                                                                                                      \
    X(abs, 1, vf_abs(a))                                                                                               \
    X(floor, 1, vf_floor(a))                                                                                           \
    X(fract, 1, a - vf_floor(a))                                                                                       \
    X(round, 1, vf_round(a))                                                                                           \
    X(trunc, 1, vf_trunc(a))                                                                                           \
    X(sqrt, 1, vf_sqrt(a))                                                                                             \
    X(exp, 1, vf_exp(a))                                                                                               \
    X(exp2, 1, vf_exp2(a))                                                                                             \
    X(log2, 1, vf_log2(a))                                                                                             \
    X(sin, 1, vf_sin(vf_reduce(a)))                                                                                    \
    X(cos, 1, vf_cos(vf_reduce(a)))                                                                                    \
    X(tan, 1, vf_tan(a))                                                                                               \
    X(divide, 2, a / b)                                                                                                \
    X(pow, 2, vf_signed_pow(a, b))                                                                                     \
    X(atan2, 2, vf_atan2(a, b))                                                                                        \
    X(add, 2, a + b)                                                                                                   \
    X(subtract, 2, a - b)                                                                                              \
    X(multiply, 2, (a * b))                                                                                            \
    X(min, 2, vf_min(a, b))                                                                                            \
    X(max, 2, vf_max(a, b))                                                                                            \
    X(less, 2, vf_keep(vf_lt(a, b), vf_all(1.0f)))                                                                     \
    X(less_equal, 2, vf_keep(vf_le(a, b), vf_all(1.0f)))                                                               \
    X(equal, 2, vf_keep(vf_eq(a, b), vf_all(1.0f)))                                                                    \
    X(not_equal, 2, vf_keep(~vf_eq(a, b), vf_all(1.0f)))                                                               \
    X(select, 3, vf_select(vf_eq(a, vf_all(0.0f)), c, b))                                                              \
    X(clamp, 3, vf_min(vf_max(a, b), c))                                                                               \
    X(add_add, 3, a + b + c)                                                                                           \
    X(add_multiply, 3, (a + b) * c)                                                                                    \
    X(subtract_multiply, 3, (a - b) * c)                                                                               \
    X(multiply_add, 3, (a * b) + c)                                                                                    \
    X(multiply_subtract, 3, (a * b) - c)                                                                               \
    X(multiply_subtract_from, 3, c - (a * b))                                                                          \
    X(multiply_multiply, 3, (a * b * c))

/* X(name, terms, has an addend, subtracts): the operands are pairs to multiply, summed in order (or the second taken
 * from the first), and then the addend. The first of a pair is never uniform. The second is uniform in every pair or in
 * none. These make up matrix products, cross products and `mix`. */
#define PR_SUMS(X)                                                                                                     \
    X(dot2, 2, 0, 0)                                                                                                   \
    X(dot3, 3, 0, 0)                                                                                                   \
    X(dot4, 4, 0, 0)                                                                                                   \
    X(dot2_add, 2, 1, 0)                                                                                               \
    X(dot3_add, 3, 1, 0)                                                                                               \
    X(dot4_add, 4, 1, 0)                                                                                               \
    X(cross2, 2, 0, 1)

#define PR_OPCODE(name, ...) PR_OP_##name,
typedef enum { PR_ARITHMETIC(PR_OPCODE) PR_SUMS(PR_OPCODE) PR_CALLS(PR_OPCODE) PR_OPCODE_COUNT } PrOpcode;

typedef struct {
    int32_t opcode;
    int32_t uniform_mask; /* bit k: operand k is one scalar for all lanes */
    int32_t texture;
    int32_t result, operands[PR_MAX_OPERANDS];
} PrInstruction;

struct PrProgram {
    /* In order: the hoisted ones, on scalars; those that fill constant registers; and the body. */
    const PrInstruction *instructions;
    int hoisted_count, fill_count, body_count;
    int scalars; /* the offset of the first uniform scalar */
    int uses_builtins, uniform_count, constant_count;
    const float *constants;
};

#endif
