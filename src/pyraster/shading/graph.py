"""The recorded program: a graph of float32 scalar operations, simplified as it is built.

A scalar is a `Node` or, where it is constant, a plain float. Equal operations on equal operands are one node.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias

from pyraster.errors import LimitError, ShaderError
from pyraster.shading.program import OPERATIONS, evaluate

MAX_NODES = 100_000

_COMPARISONS = frozenset({"less", "less_equal", "equal", "not_equal"})
_COMMUTATIVE = frozenset({"add", "multiply", "equal", "not_equal"})
_COPY = OPERATIONS["copy"].opcode


class Node:
    """One scalar. `operation` is a name in csrc/shade/program.h, or one of these, with this `detail`:

    builtin      (name, component)
    uniform      its index among the material's floats
    attribute    (name, component)
    coord        its component
    varying      (origin, interpolation, axis); the origin is a node of the vertex stage or (source, component), and
                 the axis is None for the value and 0 or 1 for its derivative
    result       which component of the call that is its operand

    A call's operands are all its inputs' components in a row, and its detail is a texture's index or None.
    """

    __slots__ = ("detail", "graph", "is_boolean", "is_uniform", "operands", "operation", "order")

    def __init__(self, graph: Graph, operation: str, operands: tuple[Scalar, ...], detail: Any) -> None:
        self.graph, self.operation, self.operands, self.detail = graph, operation, operands, detail
        self.order = len(graph.nodes)
        if operands:
            self.is_uniform = operation != "result" and not self.is_call and all(map(is_uniform, operands))
        else:
            self.is_uniform = operation in ("builtin", "uniform")
        self.is_boolean = operation in _COMPARISONS or (operation in ("min", "max") and all(map(is_boolean, operands)))

    @property
    def is_call(self) -> bool:
        return self.operation in OPERATIONS and OPERATIONS[self.operation].kind == "call"


Scalar: TypeAlias = Node | float


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[Hashable, Node] = {}

    def node(self, operation: str, operands: tuple[Scalar, ...] = (), detail: Any = None) -> Node:
        key = operation, operands, detail
        node = self.nodes.get(key)
        if node is None:
            self.check_own(operands)
            if len(self.nodes) >= MAX_NODES:
                raise LimitError(f"a shader may have {MAX_NODES:,} scalar operations, with its loops unrolled")
            node = self.nodes.setdefault(key, Node(self, operation, operands, detail))
        return node

    def check_own(self, scalars: Iterable[Scalar]) -> None:
        for scalar in scalars:
            if isinstance(scalar, Node) and scalar.graph is not self:
                raise ShaderError("this value was kept from another shader; pass it as a uniform or compute it here")

    def call(self, operation: str, operands: Iterable[Scalar], texture: int | None = None) -> list[Scalar]:
        call = self.node(operation, tuple(operands), texture)
        return [self.node("result", (call,), i) for i in range(OPERATIONS[operation].output_width)]


def constant(value: float) -> float:
    """Rounded to float32. Zero loses its sign, as 0.0 and -0.0 are one key in the graph."""
    return evaluate(_COPY, value) + 0.0


def is_uniform(scalar: Scalar) -> bool:
    return not isinstance(scalar, Node) or scalar.is_uniform


def is_boolean(scalar: Scalar) -> bool:
    return scalar.is_boolean if isinstance(scalar, Node) else scalar in (0.0, 1.0)


def apply(operation: str, *operands: Scalar) -> Scalar:
    """The result of an arithmetic operation."""
    node = next((operand for operand in operands if isinstance(operand, Node)), None)
    if node is None:
        return evaluate(OPERATIONS[operation].opcode, *operands) + 0.0  # type: ignore[arg-type]
    if operation in _COMMUTATIVE and _rank(operands[0]) < _rank(operands[1]):
        operands = operands[::-1]
    simpler = _simplify(operation, *operands)
    return node.graph.node(operation, operands) if simpler is None else simpler


def _rank(scalar: Scalar) -> int:
    return scalar.order if isinstance(scalar, Node) else -1


def _simplify(operation: str, a: Scalar, b: Scalar | None = None, c: Scalar | None = None) -> Scalar | None:
    """Identities that keep the bits of every finite result."""
    if operation in ("add", "subtract") and b == 0:
        return a
    if operation == "multiply" and b in (0, 1):
        return a if b else 0.0
    if operation == "divide" and isinstance(b, float) and abs(math.frexp(b)[0]) == 0.5 and 1e-30 < abs(b) < 1e30:
        return apply("multiply", a, 1 / b)
    if operation == "select" and (isinstance(a, float) or b == c):
        return c if a == 0 else b
    if operation == "not_equal" and b == 0 and is_boolean(a):
        return a
    if operation in ("min", "max") and isinstance(a, float) and is_boolean(a) and b is not None and is_boolean(b):
        return b if a == (operation == "min") else a
    return None


def fold(scalar: Scalar, known: Callable[[Node], float | None]) -> float | None:
    """The scalar's value everywhere, if it follows from the nodes whose values are `known`."""
    values: dict[Scalar, float | None] = {}

    def inputs(node: Node) -> Iterable[Scalar]:
        values[node] = known(node)
        if values[node] is not None or node.operation == "result":
            return ()
        is_passed_on = node.operation == "varying" and isinstance(node.detail[0], Node) and node.detail[2] is None
        return node.detail[:1] if is_passed_on else node.operands

    for node in ancestors([scalar], inputs):
        operands = [values.get(x) if isinstance(x, Node) else x for x in inputs(node)]
        if operands and None not in operands:
            values[node] = evaluate(OPERATIONS.get(node.operation, OPERATIONS["copy"]).opcode, *operands)  # type: ignore[arg-type]
    return values[scalar] if isinstance(scalar, Node) else scalar


def _operands(node: Node) -> Iterable[Scalar]:
    return node.operands


def ancestors(roots: Iterable[Scalar], operands: Callable[[Node], Iterable[Scalar]] = _operands) -> list[Node]:
    """The roots and all that they are computed from, each after its operands. Chains may be far too long to recurse."""
    ordered: list[Node] = []
    seen: set[Node] = set()
    path: list[Node] = []
    pending = [iter(roots)]
    while pending:
        for scalar in pending[-1]:
            if isinstance(scalar, Node) and scalar not in seen:
                seen.add(scalar)
                path.append(scalar)
                pending.append(iter(operands(scalar)))
                break
        else:
            pending.pop()
            if path:
                ordered.append(path.pop())
    return ordered
