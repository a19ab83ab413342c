"""From a graph to a program: hoisting uniform work, fusing operations, and sharing out the registers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pyraster.errors import LimitError
from pyraster.shading.graph import Node, Scalar, ancestors, is_uniform
from pyraster.shading.program import (
    BUILTIN_FLOATS,
    BUILTIN_OFFSETS,
    MAX_REGISTERS,
    OPERATIONS,
    PACKET,
    Instruction,
    Program,
)

# The shape of each member of PrBuiltins.
BUILTINS = {
    **dict.fromkeys(("model", "view", "projection", "model_view", "mvp"), (4, 4)),
    **dict.fromkeys(("normal_matrix", "world_normal_matrix"), (3, 3)),
    "camera_position": (3,),
}
_SAME_FOR_ALL_DRAWS = ("view", "projection", "camera_position")
_SINE_AND_COSINE = ("sin", "cos")
_FEW_REGISTERS = 48  # 24 KB, which a first-level cache holds


@dataclass(eq=False, repr=False)
class Block:
    """Consecutive registers. A kept block is never reused: it is an input, an output or filled once."""

    width: int
    kept: bool = False
    first: int = -1
    last_use: int = 0


Place = tuple[Block, int]


@dataclass(eq=False, repr=False)
class _Step:
    name: str
    result: Place
    operands: list[Place | Scalar]  # a scalar is uniform
    texture: int = -1
    blocks: set[Block] = field(init=False)

    def __post_init__(self) -> None:
        self.blocks = {place[0] for place in (self.result, *self.operands) if isinstance(place, tuple)}


def schedule(
    inputs: Sequence[Sequence[Node | None]], outputs: Sequence[Sequence[Scalar]], uniform_count: int
) -> tuple[Program, list[int], list[int]]:
    """Returns the program and the first register of each input and output. Inputs take the first registers, in order.

    The first output is the stage's own, four wide.
    """
    scheduler = _Scheduler(inputs, outputs, as_written=False)
    if scheduler.registers > _FEW_REGISTERS:  # unrolled loops may need fewer in the order they were written
        scheduler = min(scheduler, _Scheduler(inputs, outputs, as_written=True), key=lambda each: each.registers)
    registers = scheduler.registers
    if registers > MAX_REGISTERS:
        raise LimitError(f"a shader may hold {MAX_REGISTERS:,} values at once, and this one needs {registers:,}")
    starts = [block.first + offset for block, offset in scheduler.outputs]
    return scheduler.program(uniform_count, starts[0]), [b.first for b in scheduler.inputs], starts


class _Scheduler:
    def __init__(
        self, inputs: Sequence[Sequence[Node | None]], outputs: Sequence[Sequence[Scalar]], as_written: bool
    ) -> None:
        roots = [scalar for output in outputs for scalar in output]
        self.nodes = ancestors(roots)
        self.uses = Counter([*roots, *(operand for node in self.nodes for operand in node.operands)])
        self.inputs = [Block(len(nodes), kept=True) for nodes in inputs]
        self.places: dict[Scalar, Place] = {
            node: (block, i)
            for block, nodes in zip(self.inputs, inputs, strict=True)
            for i, node in enumerate(nodes)
            if node
        }
        self.groups: dict[tuple[Scalar, ...], Place] = {}
        self.copies: dict[Scalar, list[Place]] = defaultdict(list)
        self.fills: list[tuple[Place, Scalar]] = []
        for node in self.nodes:
            if node.is_call:
                self.places[node] = Block(OPERATIONS[node.operation].output_width), 0
            elif node.operation == "result":
                self.places[node] = self.places[node.operands[0]][0], node.detail
        paired = self._place_sines_with_cosines()
        unstarted = dict(paired)
        self.outputs = [self._gather(tuple(output)) for output in outputs]
        for block, _ in self.outputs:
            block.kept = True
        self.forms: dict[Node, tuple[str, Sequence[Scalar]]] = {}
        arguments = {node: self._arguments(node) for node in self.nodes if node.is_call}
        self.steps: list[_Step] = []
        needed = ancestors([root for root in roots if not is_uniform(root)], self._lane_operands)
        for node in sorted(needed, key=lambda node: node.order) if as_written else needed:
            if node.is_call:
                texture = -1 if node.detail is None else node.detail
                self.steps.append(_Step(node.operation, self.places[node], arguments[node], texture))
            elif node.operation in _SINE_AND_COSINE and node.operands[0] in paired:
                if (angle := node.operands[0]) in unstarted:
                    self.steps.append(_Step("sin_cos", (unstarted.pop(angle), 0), [self.places[angle]]))
            elif node.operands and node.operation != "result":
                name, operands = self.forms[node]
                result = self.places.setdefault(node, (Block(1), 0))
                self.steps.append(_Step(name, result, [x if is_uniform(x) else self.places[x] for x in operands]))
            self.steps += [_Step("copy", place, [self.places[node]]) for place in self.copies.get(node, ())]
        self.registers = self._allocate()

    def _place_sines_with_cosines(self) -> dict[Scalar, Block]:
        """Two registers for each angle that has both. One instruction fills them, and reduces the angle once."""
        waves = [node for node in self.nodes if node.operation in _SINE_AND_COSINE and not node.is_uniform]
        blocks = {angle: Block(2) for angle, count in Counter(node.operands[0] for node in waves).items() if count == 2}
        for node in waves:
            if node.operands[0] in blocks:
                self.places[node] = blocks[node.operands[0]], _SINE_AND_COSINE.index(node.operation)
        return blocks

    def _arguments(self, call: Node) -> list[Place | Scalar]:
        operands = iter(call.operands)
        return [
            self._gather(tuple(next(operands) for _ in range(width))) for width in OPERATIONS[call.operation].widths
        ]

    def _gather(self, scalars: tuple[Scalar, ...]) -> Place:
        """Consecutive registers that hold the scalars, with as few copies as can be."""
        if scalars in self.groups:
            return self.groups[scalars]
        start = self.places.get(scalars[0])
        if start and all(self.places.get(scalar) == (start[0], start[1] + i) for i, scalar in enumerate(scalars)):
            return start
        if start and self.inputs and self._extend_last_input(scalars):
            return self.groups.setdefault(scalars, start)
        block = Block(len(scalars), kept=any(map(is_uniform, scalars)))
        for i, scalar in enumerate(scalars):
            if is_uniform(scalar):
                self.fills.append(((block, i), scalar))
            elif scalar in self.places:
                self.copies[scalar].append((block, i))
            else:
                self.places[scalar] = block, i
        return self.groups.setdefault(scalars, (block, 0))

    def _extend_last_input(self, scalars: tuple[Scalar, ...]) -> bool:
        """If the scalars are that input and then uniforms, as a varying colour and its alpha are, adds the uniforms.

        Extending any other would move the inputs after it, whose registers a shader's other programs share.
        """
        block = self.inputs[-1]
        own, rest = scalars[: block.width], scalars[block.width :]
        if any(self.places.get(scalar) != (block, i) for i, scalar in enumerate(own)) or not all(map(is_uniform, rest)):
            return False
        self.fills += [((block, i), scalar) for i, scalar in enumerate(rest, block.width)]
        block.width = len(scalars)
        return True

    def _lane_operands(self, node: Node) -> Iterable[Scalar]:
        self.forms[node] = self._sum(node) or self._pair(node) or (node.operation, node.operands)
        return [operand for operand in self.forms[node][1] if not is_uniform(operand)]

    def _absorbs(self, scalar: Scalar, operation: str) -> Sequence[Scalar]:
        """The scalar's operands, if it can be fused: it is this operation, and nothing else uses it."""
        if (
            isinstance(scalar, Node)
            and scalar.operation == operation
            and not scalar.is_uniform
            and self.uses[scalar] == 1
        ):
            return sorted(scalar.operands, key=is_uniform) if operation != "subtract" else scalar.operands
        return ()

    def _products(self, scalar: Scalar, most: int) -> list[Scalar]:
        """The pairs of a sum of up to `most` products, in the order in which they are added."""
        if factors := self._absorbs(scalar, "multiply"):
            return list(factors)
        return self._chain(self._absorbs(scalar, "add"), most) if most > 1 else []

    def _chain(self, terms: Sequence[Scalar], most: int) -> list[Scalar]:
        for earlier, last in zip(terms, reversed(terms), strict=True):
            factors = self._absorbs(last, "multiply")
            pairs = self._products(earlier, most - 1) if factors else []
            if pairs and is_uniform(pairs[1]) == is_uniform(factors[1]):
                return [*pairs, *factors]
        return []

    def _sum(self, node: Node) -> tuple[str, Sequence[Scalar]] | None:
        if node.operation == "subtract":
            first, second = (self._absorbs(operand, "multiply") for operand in node.operands)
            if first and second and is_uniform(first[1]) == is_uniform(second[1]):
                return "cross2", [*first, *second]
        if node.operation != "add":
            return None
        if pairs := self._chain(node.operands, 4):
            return f"dot{len(pairs) // 2}", pairs
        for products, addend in (node.operands, node.operands[::-1]):
            if len(pairs := self._products(products, 4)) > 2:
                return f"dot{len(pairs) // 2}_add", [*pairs, addend]
        return None

    def _pair(self, node: Node) -> tuple[str, Sequence[Scalar]] | None:
        if node.operation not in ("add", "subtract", "multiply"):
            return None
        for side in (0, 1):
            for inner in ("multiply", "add", "subtract"):
                name = f"{inner}_{node.operation}" + "_from" * (side and node.operation == "subtract")
                if name in OPERATIONS and (operands := self._absorbs(node.operands[side], inner)):
                    return name, [*operands, node.operands[1 - side]]
        return None

    def _allocate(self) -> int:
        """Places every block, and returns how many registers they need."""
        count = 0
        for block in [*self.inputs, *(place[0] for place, _ in self.fills)]:
            if block.first < 0:
                block.first, count = count, count + block.width
        for index, step in enumerate(self.steps):
            for block in step.blocks:
                block.last_use = index
        free: dict[int, list[int]] = defaultdict(list)
        for index, step in enumerate(self.steps):
            block = step.result[0]
            if block.first < 0 and free[block.width]:
                block.first = free[block.width].pop()
            elif block.first < 0:
                block.first, count = count, count + block.width
            for block in sorted(step.blocks, key=lambda block: block.first):
                if block.last_use == index and not block.kept:
                    free[block.width].append(block.first)
        return count

    def program(self, uniform_count: int, output: int) -> Program:
        uniform = [node for node in self.nodes if node.is_uniform]
        hoisted = [node for node in uniform if node.operands]
        builtins = {node.detail[0] for node in uniform if node.operation == "builtin"}
        constants = [scalar for scalar in self.uses if isinstance(scalar, float)]
        base = self.registers * PACKET
        offsets = {scalar: base + BUILTIN_FLOATS + uniform_count + i for i, scalar in enumerate([*constants, *hoisted])}
        for node in uniform:
            if node.operation == "builtin":
                offsets[node] = base + BUILTIN_OFFSETS[node.detail[0]] + node.detail[1]
            elif node.operation == "uniform":
                offsets[node] = base + BUILTIN_FLOATS + node.detail

        def instruction(name: str, *places: Place | Scalar, texture: int = -1) -> Instruction:
            result, *rest = ((x[0].first + x[1]) * PACKET if isinstance(x, tuple) else offsets[x] for x in places)
            return Instruction(name, result, tuple(rest), texture)

        return Program(
            hoisted=tuple(instruction(node.operation, node, *node.operands) for node in hoisted),
            fills=tuple(instruction("copy", place, scalar) for place, scalar in self.fills),
            body=tuple(
                instruction(step.name, step.result, *step.operands, texture=step.texture) for step in self.steps
            ),
            constants=tuple(constants),
            lane_registers=self.registers,
            uniform_count=uniform_count,
            output=output,
            uses_builtins=bool(builtins),
            uses_draw=bool(builtins.difference(_SAME_FOR_ALL_DRAWS)),
        )
