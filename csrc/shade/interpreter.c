/* Shading. Takes a validated program (program.h) and registers that hold its inputs, and runs it. A fragment
 * shader's colours go on to blend.c, or straight to output/encode.c; a vertex shader's positions go to
 * raster/project.c.
 *
 * An instruction is decoded once for a whole packet. It has a loop of its own for each choice of uniform operands,
 * so that those stay in CPU registers. */
#define PR_WIDE
#include "shade/program.h"
#include "shade/views.h"

static void normalize(const float *in, float *out, int lanes) {
    for (int i = 0; i < lanes; i += PR_LANES)
        v3_store(out + i, v3_unit(v3_load(in + i)));
}

PR_INLINE void store_sin_cos(const Angle *angles, int count, float *out) {
    vf sines[PR_ABREAST], cosines[PR_ABREAST];
    vf_sines_and_cosines(angles, count, sines, cosines);
    for (int k = 0; k < count; k++)
        vf_store(out + k * PR_LANES, sines[k]), vf_store(out + PR_PACKET + k * PR_LANES, cosines[k]);
}

/* It takes every angle to be small, and starts again if one was not. */
static __attribute__((noinline)) void sin_cos(const float *in, float *out, int lanes) {
    Angle angle;
    vi all_turns = {0}, turns;
    int i = 0;
    if (lanes > PR_PACKET - PR_LANES) {
        Angle angles[PR_PACKET / PR_LANES];
#pragma GCC unroll 16
        for (int k = 0; k < PR_PACKET / PR_LANES; k++)
            angles[k] = vf_reduce_near(vf_load(in + k * PR_LANES), &turns), all_turns |= turns;
#pragma GCC unroll 2
        for (; i < PR_PACKET; i += PR_ABREAST * PR_LANES)
            store_sin_cos(angles + i / PR_LANES, PR_ABREAST, out + i);
    }
    for (; i < lanes; i += PR_LANES) {
        angle = vf_reduce_near(vf_load(in + i), &turns), all_turns |= turns;
        store_sin_cos(&angle, 1, out + i);
    }
    if (vi_bits(vi_is_near(all_turns)) != PR_ALL_LANES)
        for (i = 0; i < lanes; i += PR_LANES)
            angle = vf_reduce(vf_load(in + i)), store_sin_cos(&angle, 1, out + i);
}

static __attribute__((noinline)) void run_call(const PrInstruction *instruction, const PrBinding *binding,
                                               float *memory, int lanes) {
    const float *in[PR_MAX_OPERANDS];
    float *out = memory + instruction->result;
    const PrTexture *texture = instruction->texture < 0 ? NULL : binding->shader->textures[instruction->texture];
    const PrLighting *lighting = binding->lighting;
#define CALL_CASE(name, widths, output_width, flags, statement)                                                        \
    case PR_OP_##name:                                                                                                 \
        for (size_t k = 0; k < sizeof(widths) - 1; k++)                                                                \
            in[k] = memory + instruction->operands[k];                                                                 \
        statement;                                                                                                     \
        break;
    switch (instruction->opcode) { PR_CALLS(CALL_CASE) }
}

#ifdef __AVX2__
#define UNROLLS 1
#else
#define UNROLLS 0 /* a packet is 32 of the baseline's vectors, so the loop is cheap and the code would be long */
#endif

/* Most packets are full. A short statement then runs with no loop around it, which would cost as much again. */
#define EACH_VECTOR(is_short, ...)                                                                                     \
    if (UNROLLS && (is_short) && lanes > PR_PACKET - PR_LANES) {                                                       \
        _Pragma("GCC unroll 16") for (size_t i = 0; i < PR_PACKET; i += PR_LANES) __VA_ARGS__;                         \
    } else {                                                                                                           \
        for (size_t i = 0; i < lanes; i += PR_LANES)                                                                   \
            __VA_ARGS__;                                                                                               \
    }

typedef struct {
    int terms, has_addend, subtracts, uniform_factors, uniform_addend;
} SumKind;

typedef struct {
    const float *left[4], *right[4], *addend;
    vf factors[4], constant; /* the right factors and the addend, if they are uniform */
} SumOperands;

PR_INLINE vf sum_at(const SumOperands *in, SumKind kind, size_t i) {
    vf sum = {0};
    for (int k = 0; k < kind.terms; k++) {
        vf product = vf_load(in->left[k] + i) * (kind.uniform_factors ? in->factors[k] : vf_load(in->right[k] + i));
        sum = !k ? product : kind.subtracts ? sum - product : sum + product;
    }
    return kind.has_addend ? sum + (kind.uniform_addend ? in->constant : vf_load(in->addend + i)) : sum;
}

PR_INLINE void sum_products(const int32_t *operands, const float *memory, SumKind kind, size_t lanes, float *out) {
    SumOperands in;
    in.addend = memory + operands[2 * kind.terms], in.constant = vf_all(*in.addend);
    for (int k = 0; k < kind.terms; k++) {
        in.left[k] = memory + operands[2 * k], in.right[k] = memory + operands[2 * k + 1];
        in.factors[k] = vf_all(*in.right[k]);
    }
    EACH_VECTOR(1, vf_store(out + i, sum_at(&in, kind, i)))
}

#define VARIANT_KEY(opcode, mask) ((opcode) * 8 + ((mask) & 7))

/* A sum has up to nine operands, but four variants: uniform second factors or not, and a uniform addend or not. */
#define SUM_VARIANT(name, terms, has_addend, subtracts, uniform_factors)                                               \
    case VARIANT_KEY(PR_OP_##name, 2 * (uniform_factors)):                                                             \
        if ((has_addend) && instruction->uniform_mask >> 2 * (terms))                                                  \
            sum_products(operands, memory, (SumKind){terms, has_addend, subtracts, uniform_factors, 1}, lanes, out);   \
        else                                                                                                           \
            sum_products(operands, memory, (SumKind){terms, has_addend, subtracts, uniform_factors, 0}, lanes, out);   \
        break;
#define SUM_CASES(...) SUM_VARIANT(__VA_ARGS__, 0) SUM_VARIANT(__VA_ARGS__, 1)

/* Whether an instruction is only a few of the processor's own. */
PR_INLINE int is_short(int opcode) { return opcode < PR_OP_sqrt || opcode > PR_OP_atan2; }

#define OPERAND(k, mask) ((mask) >> (k) & 1 ? uniform[k] : vf_load(in[k] + i))
#define VARIANT(name, mask, expression)                                                                                \
    case VARIANT_KEY(PR_OP_##name, mask): {                                                                            \
        const float *in[3] = {memory + operands[0], memory + operands[1], memory + operands[2]};                       \
        const vf uniform[3] = {vf_all(*in[0]), vf_all(*in[1]), vf_all(*in[2])};                                        \
        EACH_VECTOR(is_short(PR_OP_##name), {                                                                          \
            __attribute__((unused)) vf a = OPERAND(0, mask), b = OPERAND(1, mask), c = OPERAND(2, mask);               \
            vf_store(out + i, expression);                                                                             \
        })                                                                                                             \
            break;                                                                                                     \
    }
/* With every operand uniform an instruction is hoisted, so that variant is left out. */
#define VARIANTS_1(name, expression) VARIANT(name, 0, expression)
#define VARIANTS_2(name, expression)                                                                                   \
    VARIANTS_1(name, expression) VARIANT(name, 1, expression) VARIANT(name, 2, expression)
#define VARIANTS_3(name, expression)                                                                                   \
    VARIANTS_2(name, expression)                                                                                       \
    VARIANT(name, 3, expression) VARIANT(name, 4, expression) VARIANT(name, 5, expression) VARIANT(name, 6, expression)
#define ARITHMETIC_CASES(name, count, expression) VARIANTS_##count(name, expression)

void PR_KERNEL(run_stage)(const PrStage *stage, const PrBinding *binding, float *memory, int count) {
    const PrProgram *program = stage->program;
    const PrInstruction *instruction = program->instructions + program->hoisted_count + program->fill_count;
    const size_t lanes = (size_t)count;
    PR_ASSERT(0 < count && count <= PR_PACKET && (uintptr_t)memory % 64 == 0);
    for (const PrInstruction *end = instruction + program->body_count; instruction < end; instruction++) {
        PR_ASSERT(0 <= instruction->opcode && instruction->opcode < PR_OPCODE_COUNT);
        PR_ASSERT(instruction->result % PR_PACKET == 0 && instruction->result + PR_PACKET <= program->scalars);
        const int32_t *operands = instruction->operands;
        float *out = memory + instruction->result;
        switch (VARIANT_KEY(instruction->opcode, instruction->uniform_mask)) {
            PR_ARITHMETIC(ARITHMETIC_CASES)
            PR_SUMS(SUM_CASES)
        default:
            run_call(instruction, binding, memory, count);
        }
    }
}

float PR_KERNEL(evaluate)(int opcode, float first, float second, float third) {
    const vf a = vf_all(first), b = vf_all(second), c = vf_all(third);
#define SCALAR_CASE(name, count, expression)                                                                           \
    case PR_OP_##name:                                                                                                 \
        return (expression)[0];
    switch (opcode) { PR_ARITHMETIC(SCALAR_CASE) }
    return NAN;
}

void PR_KERNEL(bind_stage)(const PrStage *stage, const PrBinding *binding, float *memory) {
    const PrProgram *program = stage->program;
    float *uniforms = memory + program->scalars + PR_BUILTIN_FLOATS;
    PR_ASSERT(program->scalars + PR_BUILTIN_FLOATS + program->uniform_count + program->constant_count <=
              stage->register_count * PR_PACKET);
    if (program->uses_builtins)
        memcpy(memory + program->scalars, binding->builtins, sizeof(PrBuiltins));
    memcpy(uniforms, binding->shader->uniforms, (size_t)program->uniform_count * sizeof(float));
    memcpy(uniforms + program->uniform_count, program->constants, (size_t)program->constant_count * sizeof(float));

    const PrInstruction *instruction = program->instructions;
    for (int k = 0; k < program->hoisted_count; k++, instruction++) {
        const int32_t *in = instruction->operands;
        memory[instruction->result] =
            PR_KERNEL(evaluate)(instruction->opcode, memory[in[0]], memory[in[1]], memory[in[2]]);
    }
    for (int k = 0; k < program->fill_count; k++, instruction++) {
        const vf value = vf_all(memory[instruction->operands[0]]);
        float *out = memory + instruction->result;
        for (int i = 0; i < PR_PACKET; i += PR_LANES)
            vf_store(out + i, value);
    }
}
