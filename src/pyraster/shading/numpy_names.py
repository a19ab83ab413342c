"""The shader function that stands in for each NumPy function when that is given a shader's values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from pyraster.shading import comparisons, functions, linear
from pyraster.shading.values import NUMPY_EQUIVALENTS, Operand, Value, as_value


def _dot(a: Operand, b: Operand) -> Value:
    first, second = as_value(a), as_value(b)
    return first @ second if first._shape and second._shape else first * second


def _sum(a: Operand) -> Value:
    return sum((Value((scalar,)) for scalar in as_value(a)._scalars), as_value(0))


_SAME_NAME = (
    *(functions.floor, functions.ceil, functions.trunc, functions.round, functions.sign, functions.where),
    *(functions.sqrt, functions.exp, functions.exp2, functions.log, functions.log2, functions.cross),
    *(functions.sin, functions.cos, functions.tan, functions.sinh, functions.cosh, functions.tanh),
    *(functions.radians, functions.degrees, linear.transpose),
    *(comparisons.isnan, comparisons.isinf, comparisons.any, comparisons.all, comparisons.equal, comparisons.not_equal),
)

_EQUIVALENTS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in _SAME_NAME},
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "matmul": operator.matmul,
    "negative": operator.neg,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    **dict.fromkeys(("bitwise_and", "logical_and"), operator.and_),
    **dict.fromkeys(("bitwise_or", "logical_or"), operator.or_),
    **dict.fromkeys(("bitwise_xor", "logical_xor"), operator.xor),
    "logical_not": operator.invert,
    "absolute": functions.abs,
    "rint": functions.round,
    "square": lambda x: x**2,
    "hypot": lambda x, y: functions.sqrt(x**2 + y**2),
    "minimum": functions.min,
    "maximum": functions.max,
    "clip": functions.clamp,
    "arcsin": functions.asin,
    "arccos": functions.acos,
    **dict.fromkeys(("arctan", "arctan2"), functions.atan),
    "arcsinh": functions.asinh,
    "arccosh": functions.acosh,
    "arctanh": functions.atanh,
    "shape": lambda x: x._shape,
    "dot": _dot,
    "sum": _sum,
    "norm": functions.length,
    "outer": linear.outer_product,
    "det": linear.determinant,
    "inv": linear.inverse,
}
NUMPY_EQUIVALENTS.update(_EQUIVALENTS)
