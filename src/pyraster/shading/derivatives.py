"""Screen-space derivatives by the chain rule, from the exact derivatives of the varyings."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from pyraster.errors import ShaderError
from pyraster.shading.context import FLAT
from pyraster.shading.graph import Node, Scalar, ancestors
from pyraster.shading.values import Value, componentwise


def _choose(condition: Value, a: Value, b: Value) -> Value:
    return componentwise("select", condition, a, b)


def _power(result: Value, x: Value, y: Value, dx: Value, dy: Value) -> Value:
    by_base = _choose(dx != 0, y * x ** (y - 1) * dx, dx)
    return by_base + _choose((dy != 0) & (x > 0), result * componentwise("log2", x) * math.log(2) * dy, 0 * dy)


# Each takes the result, the operands and then their derivatives. What is not listed is constant between its steps.
_RULES: dict[str, Callable[..., Value]] = {
    "abs": lambda r, a, da: _choose(a < 0, -da, da),
    "fract": lambda r, a, da: da,
    "sqrt": lambda r, a, da: _choose(r > 0, 0.5 * da / r, r),
    "exp": lambda r, a, da: r * da,
    "exp2": lambda r, a, da: r * math.log(2) * da,
    "log2": lambda r, a, da: da / (a * math.log(2)),
    "sin": lambda r, a, da: componentwise("cos", a) * da,
    "cos": lambda r, a, da: -componentwise("sin", a) * da,
    "tan": lambda r, a, da: (1 + r * r) * da,
    "add": lambda r, a, b, da, db: da + db,
    "subtract": lambda r, a, b, da, db: da - db,
    "multiply": lambda r, a, b, da, db: da * b + a * db,
    "divide": lambda r, a, b, da, db: (da - r * db) / b,
    "min": lambda r, a, b, da, db: _choose(a < b, da, db),
    "max": lambda r, a, b, da, db: _choose(a > b, da, db),
    "pow": _power,
    "atan2": lambda r, y, x, dy, dx: (x * dy - y * dx) / (x * x + y * y),
    "select": lambda r, c, a, b, dc, da, db: _choose(c, da, db),
    "clamp": lambda r, a, low, high, da, dlow, dhigh: _choose(a > high, dhigh, _choose(a < low, dlow, da)),
}


def _inputs(node: Node) -> Sequence[Scalar]:
    """The operands whose change carries over to the node. A texture's mip level is held still."""
    if node.operation == "select":
        return node.operands[1:]
    if node.operation == "sample":
        return node.operands[:2]
    return node.operands if node.operation in _RULES or node.operation == "result" or node.is_call else ()


def derivatives(scalars: Sequence[Scalar], axis: int, known: dict[Scalar, Scalar]) -> list[Scalar]:
    """Each scalar's change over one pixel: rightward for axis 0, and downward for axis 1. Adds to `known`."""
    for node in ancestors(scalars, lambda node: () if node in known or node.is_uniform else _inputs(node)):
        if node not in known:
            known.update(_derive(node, axis, known))
    return [known.get(scalar, 0.0) for scalar in scalars]


def _derive(node: Node, axis: int, known: dict[Scalar, Scalar]) -> dict[Scalar, Scalar]:
    if node.operation == "varying":
        origin, interpolation, own_axis = node.detail
        varies = own_axis is None and interpolation != FLAT
        return {node: node.graph.node("varying", (), (origin, interpolation, axis)) if varies else 0.0}
    if node.operation == "coord":
        if node.detail > 1:
            raise ShaderError("coord.z and coord.w have no derivative: pass the depth as a varying")
        return {node: float(node.detail == axis)}
    inputs = _inputs(node)
    changes = [known.get(operand, 0.0) if operand in inputs else 0.0 for operand in node.operands]
    if all(change == 0 for change in changes):
        return {node: 0.0}
    if node.is_call:
        results = node.graph.call(node.operation, node.operands, node.detail)
        return {node: 0.0, **dict(zip(results, _of_call(node, Value(results), Value(changes))._scalars, strict=True))}
    arguments = (Value((scalar,)) for scalar in (node, *node.operands, *changes))
    return {node: _RULES[node.operation](*arguments)._scalars[0]}


def _of_call(call: Node, here: Value, change: Value) -> Value:
    inputs = Value(call.operands)
    if call.operation == "normalize":
        length = here @ inputs
        return _choose(length > 0, (change - here * (here @ change)) / length, here)
    # A texture or a shadow has no formula, so it is looked up again one pixel on.
    return Value(call.graph.call(call.operation, (inputs + change)._scalars, call.detail)) - here
