/* Shading. Takes a validated program (program.h) and registers that hold its inputs, and runs it. A fragment
 * shader's colours go on to blend.c, or straight to output/encode.c; a vertex shader's positions go to
 * raster/project.c.
 *
 * An instruction is decoded once for a whole packet. It has a loop of its own for each choice of uniform operands,
 * so that those stay in CPU registers. */
#define PR_WIDE
#include "shade/program.h"
#include "simd/vec3.h"

static void normalize(const float *in, float *out, int lanes) {
    for (int i = 0; i < lanes; i += PR_LANES)
        v3_store(out + i, v3_unit(v3_load(in + i)));
}

static void run_call(const PrInstruction *instruction, const PrBinding *binding, float *memory, int lanes) {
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

PR_INLINE void sum_products(const PrInstruction *instruction, float *memory, size_t lanes, int terms, int has_addend,
                            int uniform_factors, int uniform_addend) {
    const float *left[4], *right[4], *addend = memory + instruction->operands[2 * terms];
    float *out = memory + instruction->result;
    vf factors[4], constant = vf_all(*addend);
    for (int k = 0; k < terms; k++) {
        left[k] = memory + instruction->operands[2 * k], right[k] = memory + instruction->operands[2 * k + 1];
        factors[k] = vf_all(*right[k]);
    }
    for (size_t i = 0; i < lanes; i += PR_LANES) {
        vf sum = vf_load(left[0] + i) * (uniform_factors ? factors[0] : vf_load(right[0] + i));
        for (int k = 1; k < terms; k++)
            sum += vf_load(left[k] + i) * (uniform_factors ? factors[k] : vf_load(right[k] + i));
        if (has_addend)
            sum += uniform_addend ? constant : vf_load(addend + i);
        vf_store(out + i, sum);
    }
}

/* A sum has up to nine operands, but four variants: uniform second factors or not, and a uniform addend or not. */
#define SUM_MASK(terms, uniform_factors, uniform_addend)                                                               \
    ((uniform_factors) * (0xAA >> (8 - 2 * (terms))) | (uniform_addend) << 2 * (terms))
#define SUM_VARIANT(terms, has_addend, uniform_factors, uniform_addend)                                                \
    if (instruction->uniform_mask == SUM_MASK(terms, uniform_factors, uniform_addend))                                 \
        sum_products(instruction, memory, lanes, terms, has_addend, uniform_factors, uniform_addend);
#define SUM_CASE(name, terms, has_addend)                                                                              \
    case PR_OP_##name:                                                                                                 \
        SUM_VARIANT(terms, has_addend, 0, 0)                                                                           \
        SUM_VARIANT(terms, has_addend, 1, 0)                                                                           \
        if (has_addend) {                                                                                              \
            SUM_VARIANT(terms, has_addend, 0, 1)                                                                       \
            SUM_VARIANT(terms, has_addend, 1, 1)                                                                       \
        }                                                                                                              \
        break;

static void run_large(const PrInstruction *instruction, const PrBinding *binding, float *memory, size_t lanes) {
    switch (instruction->opcode) {
        PR_SUMS(SUM_CASE)
    default:
        run_call(instruction, binding, memory, (int)lanes);
    }
}

#define VARIANT_KEY(opcode, mask) ((opcode) * 8 + ((mask) & 7))
#define OPERAND(k, mask) ((mask) >> (k) & 1 ? uniform[k] : vf_load(in[k] + i))
#define VARIANT(name, mask, expression)                                                                                \
    case VARIANT_KEY(PR_OP_##name, mask): {                                                                            \
        const vf uniform[3] = {vf_all(*in[0]), vf_all(*in[1]), vf_all(*in[2])};                                        \
        for (size_t i = 0; i < lanes; i += PR_LANES) {                                                                 \
            __attribute__((unused)) vf a = OPERAND(0, mask), b = OPERAND(1, mask), c = OPERAND(2, mask);               \
            vf_store(out + i, expression);                                                                             \
        }                                                                                                              \
        break;                                                                                                         \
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
        const float *in[3] = {memory + operands[0], memory + operands[1], memory + operands[2]};
        float *out = memory + instruction->result;
        switch (VARIANT_KEY(instruction->opcode, instruction->uniform_mask)) {
            PR_ARITHMETIC(ARITHMETIC_CASES)
        default:
            run_large(instruction, binding, memory, lanes);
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
