"""The instruction set of csrc/shade/program.h, and programs that have been checked to stay within their memory."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free

from pyraster._native.runtime cimport kernels
from pyraster._native.shader cimport PR_PACKET, PrBuiltins

from collections import namedtuple

from pyraster.errors import ShaderError


cdef extern from *:
    """
    typedef struct { const char *name, *kind, *widths; int operand_count, output_width, flags; } OperationRow;
    #define ARITHMETIC_ROW(name, count, expression) {#name, "arithmetic", "", count, 1, 0},
    #define SUM_ROW(name, terms, has_addend, subtracts) {#name, "sum", "", 2 * terms + has_addend, 1, 0},
    #define CALL_ROW(name, widths, output_width, flags, statement) {#name, "call", widths, 0, output_width, flags},
    static const OperationRow OPERATION_ROWS[] = {PR_ARITHMETIC(ARITHMETIC_ROW) PR_SUMS(SUM_ROW) PR_CALLS(CALL_ROW)};
    """
    ctypedef struct OperationRow:
        const char* name
        const char* kind
        const char* widths
        int operand_count, output_width, flags
    const OperationRow* OPERATION_ROWS

Operation = namedtuple("Operation", "opcode kind widths output_width takes_texture uses_lighting")
Instruction = namedtuple("Instruction", "name result operands texture", defaults=[-1])

PACKET = PR_PACKET
BUILTIN_FLOATS = PR_BUILTIN_FLOATS
MAX_REGISTERS = 2048  # 1 MB for each thread
MAX_SCALARS = 1 << 18


cdef dict builtin_offsets():
    """Where each member of PrBuiltins starts, in floats. Found by filling one with 0, 1, 2... and reading it back."""
    cdef PrBuiltins numbered
    cdef int i
    for i in range(PR_BUILTIN_FLOATS):
        (<float*>&numbered)[i] = i
    cdef dict members = numbered
    return {name: int(floats[0]) for name, floats in members.items()}


BUILTIN_OFFSETS = builtin_offsets()


cdef object describe(int opcode):
    cdef const OperationRow* row = &OPERATION_ROWS[opcode]
    widths = tuple(map(int, row.widths.decode())) or (1,) * row.operand_count
    flags = [row.flags & flag != 0 for flag in (PR_CALL_TEXTURE, PR_CALL_LIGHTING)]
    return Operation(opcode, row.kind.decode(), widths, row.output_width, *flags)


OPERATIONS = {OPERATION_ROWS[opcode].name.decode(): describe(opcode) for opcode in range(PR_OPCODE_COUNT)}


def evaluate(int opcode, float a, float b=0, float c=0):
    """One arithmetic instruction on constants, with the very bits that it gives on a lane."""
    return kernels().evaluate(opcode, a, b, c)


cdef int require(bint condition, str fault) except -1:
    if not condition:
        raise ShaderError(f"invalid shader program: {fault}")
    return 0


cdef object encode(object given, int scalars, PrInstruction* instruction):
    """Fills in a zeroed instruction, and returns its operation. Operands from `scalars` on are uniform."""
    name, instruction.result, operands, instruction.texture = given
    operation = OPERATIONS.get(name)
    require(operation is not None, "an unknown operation")
    require(len(operands) == len(operation.widths) <= PR_MAX_OPERANDS, "the wrong number of operands")
    require(instruction.texture >= 0 if operation.takes_texture else instruction.texture == -1, "a wrong texture")
    instruction.opcode = operation.opcode
    cdef int k
    for k in range(len(operands)):
        instruction.operands[k] = operands[k]
        instruction.uniform_mask |= (instruction.operands[k] >= scalars) << k
    return operation


cdef class Program:
    """One stage's instructions. Whatever the arguments, a program that is accepted touches only its own memory."""

    def __cinit__(
        self, *, tuple hoisted, tuple fills, tuple body, tuple constants, int lane_registers, int uniform_count,
        int output, bint uses_builtins, bint uses_draw,
    ):
        scalar_count = BUILTIN_FLOATS + <object>uniform_count + len(constants) + len(hoisted)
        require(0 <= lane_registers <= MAX_REGISTERS, "too many registers")
        require(uniform_count >= 0 and scalar_count <= MAX_SCALARS, "too many uniforms")
        self.hoisted, self.fills, self.body, self.lane_registers = hoisted, fills, body, lane_registers
        self.stage = PrStage(&self.data, lane_registers + -(-scalar_count // PACKET), uses_draw, output)
        self.check_registers(output, 4)

        listing = hoisted + fills + body
        cdef PrInstruction* instructions = <PrInstruction*>PyMem_Calloc(len(listing), sizeof(PrInstruction))
        cdef float* values = <float*>PyMem_Calloc(len(constants), sizeof(float))
        self.data = PrProgram(
            instructions, len(hoisted), len(fills), len(body), lane_registers * PR_PACKET, uses_builtins, uniform_count,
            len(constants), values,
        )
        if not instructions or not values:
            raise MemoryError
        cdef Py_ssize_t i, k
        for i in range(len(constants)):
            values[i] = constants[i]

        cdef PrInstruction* instruction
        reads = set()
        for i in range(len(listing)):
            instruction = &instructions[i]
            operation = encode(listing[i], self.data.scalars, instruction)
            if i < len(hoisted):
                require(operation.kind == "arithmetic", "only arithmetic can be hoisted")
                self.check_scalar(instruction.result)
                for k in range(len(operation.widths)):
                    self.check_scalar(instruction.operands[k])
            elif i < len(hoisted) + len(fills):
                require(instruction.opcode == PR_OP_copy, "only a copy can fill a register")
                self.check_lanes(instruction.result, 1)
                self.check_scalar(instruction.operands[0])
            else:
                self.check_body(instruction, operation)
                self.texture_count = max(self.texture_count, instruction.texture + 1)
                self.uses_lighting |= <bint>operation.uses_lighting
                if operation.takes_texture:
                    reads.add((instruction.texture, operation.output_width))
        self.texture_reads = frozenset(reads)

    def __dealloc__(self):
        PyMem_Free(<void*>self.data.instructions)
        PyMem_Free(<void*>self.data.constants)

    @property
    def register_count(self):
        return self.stage.register_count

    @property
    def output(self):
        return self.stage.output

    @property
    def uses_draw(self):
        return self.stage.uses_draw != 0

    cdef int check_registers(self, long long first, int count) except -1:
        return require(0 <= first <= self.lane_registers - count, "a register out of range")

    cdef int check_lanes(self, long long offset, int count) except -1:
        require(offset % PR_PACKET == 0, "an offset within a register")
        return self.check_registers(offset // PR_PACKET, count)

    cdef int check_scalar(self, long long offset) except -1:
        return require(self.data.scalars <= offset < self.stage.register_count * PR_PACKET, "a uniform out of range")

    cdef int check_body(self, const PrInstruction* instruction, object operation) except -1:
        cdef int k, count = len(operation.widths), mask = instruction.uniform_mask, pairs = (1 << (count & ~1)) - 1
        self.check_lanes(instruction.result, operation.output_width)
        for k in range(count):
            if mask >> k & 1:
                self.check_scalar(instruction.operands[k])
            else:
                self.check_lanes(instruction.operands[k], operation.widths[k])
        if operation.kind == "arithmetic":
            return require(mask != (1 << count) - 1, "uniform work that is not hoisted")
        if operation.kind == "sum":
            return require(mask & pairs == 0 or mask & pairs == 0xAA & pairs, "a sum with mixed factors")
        for k in range(count):
            before = instruction.result + operation.output_width * PR_PACKET <= instruction.operands[k]
            after = instruction.result >= instruction.operands[k] + operation.widths[k] * PR_PACKET
            require(before or after, "a call that overwrites its input")
        require(instruction.texture < MAX_SCALARS, "a wrong texture")
        return require(mask == 0, "a call with a uniform operand")
