from libc.stdint cimport int32_t

from pyraster._native.shader cimport PrStage


cdef extern from "shade/program.h" nogil:
    enum:
        PR_MAX_OPERANDS, PR_BUILTIN_FLOATS, PR_OPCODE_COUNT, PR_OP_copy
        PR_CALL_TEXTURE, PR_CALL_LIGHTING

    ctypedef struct PrInstruction:
        int32_t opcode, uniform_mask, texture, result
        int32_t operands[PR_MAX_OPERANDS]

    ctypedef struct PrProgram:
        const PrInstruction* instructions
        int hoisted_count, fill_count, body_count, scalars, uses_builtins, uniform_count, constant_count
        const float* constants


cdef class Program:
    cdef PrProgram data
    cdef PrStage stage
    cdef readonly int lane_registers, texture_count
    cdef readonly bint uses_lighting
    cdef frozenset texture_reads  # each texture's index, with the number of channels that a read of it takes
    cdef readonly tuple hoisted, fills, body

    cdef int check_registers(self, long long first, int count) except -1
    cdef int check_lanes(self, long long offset, int count) except -1
    cdef int check_scalar(self, long long offset) except -1
    cdef int check_body(self, const PrInstruction* instruction, object operation) except -1
