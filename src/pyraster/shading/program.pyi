from typing import NamedTuple, Self

PACKET: int
BUILTIN_FLOATS: int
BUILTIN_OFFSETS: dict[str, int]
MAX_REGISTERS: int
MAX_SCALARS: int
OPERATIONS: dict[str, Operation]

class Operation(NamedTuple):
    opcode: int
    kind: str
    widths: tuple[int, ...]
    output_width: int
    takes_texture: bool
    uses_lighting: bool

class Instruction(NamedTuple):
    name: str
    result: int
    operands: tuple[int, ...]
    texture: int = -1

class Program:
    hoisted: tuple[Instruction, ...]
    fills: tuple[Instruction, ...]
    body: tuple[Instruction, ...]
    lane_registers: int
    register_count: int
    texture_count: int
    output: int
    uses_draw: bool
    uses_lighting: bool
    def __new__(
        cls,
        *,
        hoisted: tuple[Instruction, ...],
        fills: tuple[Instruction, ...],
        body: tuple[Instruction, ...],
        constants: tuple[float, ...],
        lane_registers: int,
        uniform_count: int,
        output: int,
        uses_builtins: bool,
        uses_draw: bool,
    ) -> Self: ...

def evaluate(opcode: int, a: float, b: float = 0.0, c: float = 0.0) -> float: ...
