"""GLSL's tests. Each gives 1 or 0 in every component."""

from __future__ import annotations

import functools
import math
import operator

from pyraster.shading.values import Operand, Value, as_value


def less_than(x: Operand, y: Operand) -> Value:
    """1 in each component where x < y, and otherwise 0."""
    return as_value(x) < as_value(y)


def less_than_equal(x: Operand, y: Operand) -> Value:
    """1 in each component where x <= y, and otherwise 0."""
    return as_value(x) <= as_value(y)


def greater_than(x: Operand, y: Operand) -> Value:
    """1 in each component where x > y, and otherwise 0."""
    return as_value(x) > as_value(y)


def greater_than_equal(x: Operand, y: Operand) -> Value:
    """1 in each component where x >= y, and otherwise 0."""
    return as_value(x) >= as_value(y)


def equal(x: Operand, y: Operand) -> Value:
    """1 in each component where x == y, and otherwise 0."""
    return as_value(x) == as_value(y)


def not_equal(x: Operand, y: Operand) -> Value:
    """1 in each component where x != y, and otherwise 0."""
    return as_value(x) != as_value(y)


def isnan(x: Operand) -> Value:
    """1 in each component where x is NaN, and otherwise 0."""
    return as_value(x) != as_value(x)


def isinf(x: Operand) -> Value:
    """1 in each component where x is infinite, and otherwise 0."""
    return abs(as_value(x)) == math.inf


def any(x: Operand) -> Value:
    """Whether any component is true."""
    return functools.reduce(operator.or_, (Value((scalar,)) for scalar in (as_value(x) != 0)._scalars))


def all(x: Operand) -> Value:
    """Whether every component is true."""
    return functools.reduce(operator.and_, (Value((scalar,)) for scalar in (as_value(x) != 0)._scalars))
