"""GLSL's common functions. Unless it says otherwise, each works on every component, and a scalar goes with any size."""

from __future__ import annotations

import functools
import math

from pyraster.errors import ShaderError
from pyraster.shading.graph import Node
from pyraster.shading.values import Operand, Value, as_value, componentwise, vector_of

pi = math.pi


def abs(x: Operand) -> Value:
    """x without its sign."""
    return componentwise("abs", x)


def sign(x: Operand) -> Value:
    """-1, 0 or 1."""
    return (as_value(x) > 0) - (as_value(x) < 0)


def floor(x: Operand) -> Value:
    """Rounds down."""
    return componentwise("floor", x)


def ceil(x: Operand) -> Value:
    """Rounds up."""
    return as_value(x).__ceil__()


def trunc(x: Operand) -> Value:
    """Rounds toward zero."""
    return componentwise("trunc", x)


def round(x: Operand) -> Value:
    """Rounds to the nearest whole number, and halves to the even one."""
    return componentwise("round", x)


def fract(x: Operand) -> Value:
    """x - floor(x)."""
    return componentwise("fract", x)


def mod(x: Operand, y: Operand) -> Value:
    """x - y * floor(x / y)."""
    return as_value(x) % as_value(y)


def modf(x: Operand) -> tuple[Value, Value]:
    """The fraction and the whole part, both with the sign of x."""
    return as_value(x) - trunc(x), trunc(x)


def fma(a: Operand, b: Operand, c: Operand) -> Value:
    """a * b + c, rounded after each step."""
    return as_value(a) * as_value(b) + as_value(c)


def min(x: Operand, y: Operand, *more: Operand) -> Value:
    """The least of the arguments."""
    return functools.reduce(functools.partial(componentwise, "min"), (y, *more), as_value(x))


def max(x: Operand, y: Operand, *more: Operand) -> Value:
    """The greatest of the arguments."""
    return functools.reduce(functools.partial(componentwise, "max"), (y, *more), as_value(x))


def clamp(x: Operand, low: Operand, high: Operand) -> Value:
    """x, kept between `low` and `high`."""
    return componentwise("clamp", x, low, high)


def mix(x: Operand, y: Operand, share: Operand) -> Value:
    """x where the share is 0, and y where it is 1."""
    return as_value(x) * (1 - as_value(share)) + as_value(y) * as_value(share)


def step(edge: Operand, x: Operand) -> Value:
    """0 where x is below `edge`, and otherwise 1."""
    return as_value(x) >= as_value(edge)


def smoothstep(low: Operand, high: Operand, x: Operand) -> Value:
    """Rises from 0 at `low` to 1 at `high`, along a cubic that is level at both ends."""
    t = clamp((as_value(x) - low) / (as_value(high) - low), 0, 1)
    return t * t * (3 - 2 * t)


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Value:
    """A shader's `if`. Both sides are worked out, and the one that is not chosen may be anything, even NaN."""
    return componentwise("select", condition, if_true, if_false)


def sqrt(x: Operand) -> Value:
    """The square root."""
    return componentwise("sqrt", x)


def inversesqrt(x: Operand) -> Value:
    """1 / sqrt(x)."""
    return 1 / sqrt(x)


def pow(x: Operand, y: Operand) -> Value:
    """x to the power y. A negative x needs a whole y."""
    return as_value(x) ** as_value(y)


def exp(x: Operand) -> Value:
    """e to the power x."""
    return componentwise("exp", x)


def exp2(x: Operand) -> Value:
    """2 to the power x."""
    return componentwise("exp2", x)


def log(x: Operand) -> Value:
    """The natural logarithm."""
    return log2(x) * math.log(2)


def log2(x: Operand) -> Value:
    """The logarithm to base 2."""
    return componentwise("log2", x)


def radians(angle: Operand) -> Value:
    """From degrees to radians."""
    return as_value(angle) * (pi / 180)


def degrees(angle: Operand) -> Value:
    """From radians to degrees."""
    return as_value(angle) * (180 / pi)


def sin(x: Operand) -> Value:
    """The sine of an angle in radians."""
    return componentwise("sin", x)


def cos(x: Operand) -> Value:
    """The cosine of an angle in radians."""
    return componentwise("cos", x)


def tan(x: Operand) -> Value:
    """The tangent of an angle in radians."""
    return componentwise("tan", x)


def asin(x: Operand) -> Value:
    """The angle whose sine is x, from -pi / 2 to pi / 2."""
    return atan(x, sqrt((1 - as_value(x)) * (1 + as_value(x))))


def acos(x: Operand) -> Value:
    """The angle whose cosine is x, from 0 to pi."""
    return atan(sqrt((1 - as_value(x)) * (1 + as_value(x))), x)


def atan(y: Operand, x: Operand = 1.0) -> Value:
    """The angle of the point (x, y), from -pi to pi."""
    return componentwise("atan2", y, x)


def sinh(x: Operand) -> Value:
    """The hyperbolic sine."""
    return (exp(x) - exp(-as_value(x))) * 0.5


def cosh(x: Operand) -> Value:
    """The hyperbolic cosine."""
    return (exp(x) + exp(-as_value(x))) * 0.5


def tanh(x: Operand) -> Value:
    """The hyperbolic tangent."""
    return 1 - 2 / (exp(as_value(x) * 2) + 1)


def asinh(x: Operand) -> Value:
    """The inverse of `sinh`."""
    size = abs(x)
    return sign(x) * _log_of_sum(size, sqrt(size * size + 1))


def acosh(x: Operand) -> Value:
    """The inverse of `cosh`, for x from 1 up."""
    return _log_of_sum(as_value(x), sqrt((as_value(x) - 1) * (as_value(x) + 1)))


def _log_of_sum(x: Value, root: Value) -> Value:
    """Where x * x overflows, the root is x."""
    return where(x > 1e18, log(x) + math.log(2), log(x + root))


def atanh(x: Operand) -> Value:
    """The inverse of `tanh`, for x between -1 and 1."""
    return log((1 + as_value(x)) / (1 - as_value(x))) * 0.5


def _components(user: str, parts: tuple[Operand, ...], size: int) -> Value:
    values = [vector_of(f"an argument of {user}", part, 1, 2, 3, 4) for part in parts]
    scalars = [scalar for value in values for scalar in value._scalars]
    if len(scalars) == 1:
        return Value(scalars * size)
    if len(scalars) != size and not (len(parts) == 1 and len(scalars) > size):
        raise ShaderError(f"mismatched sizes: {user} needs {size} components, got {len(scalars)}")
    return Value(scalars[:size])


def vec2(*parts: Operand) -> Value:
    """Joins scalars and vectors, repeats one scalar, or shortens one vector."""
    return _components("vec2", parts, 2)


def vec3(*parts: Operand) -> Value:
    """Joins scalars and vectors, repeats one scalar, or shortens one vector."""
    return _components("vec3", parts, 3)


def vec4(*parts: Operand) -> Value:
    """Joins scalars and vectors, or repeats one scalar."""
    return _components("vec4", parts, 4)


def dot(a: Operand, b: Operand) -> Value:
    """The dot product of two vectors of one size: a scalar."""
    first = vector_of("an argument of dot", a, 1, 2, 3, 4)
    second = vector_of("the second argument of dot", b, len(first._scalars))
    return first @ second if first._shape else first * second


def cross(a: Operand, b: Operand) -> Value:
    """The cross product of two vec3s."""
    p, q = vector_of("an argument of cross", a, 3), vector_of("an argument of cross", b, 3)
    return p.yzx * q.zxy - p.zxy * q.yzx


def length(x: Operand) -> Value:
    """A vector's length: a scalar."""
    return sqrt(dot(x, x))


def distance(a: Operand, b: Operand) -> Value:
    """length(a - b)."""
    return length(as_value(a) - b)


def normalize(x: Operand) -> Value:
    """The vector with a length of 1. The zero vector stays zero."""
    value = vector_of("the argument of normalize", x, 1, 2, 3, 4)
    lanes = [scalar for scalar in value._scalars if isinstance(scalar, Node) and not scalar.is_uniform]
    if lanes and len(value._scalars) == 3:
        return Value(lanes[0].graph.call("normalize", value._scalars))
    return value * inversesqrt(max(2.0**-126, dot(value, value)))


def reflect(incident: Operand, normal: Operand) -> Value:
    """The direction `incident`, mirrored in a surface with this unit normal."""
    return as_value(incident) - as_value(normal) * (2 * dot(normal, incident))


def refract(incident: Operand, normal: Operand, eta: Operand) -> Value:
    """The unit direction `incident`, bent by Snell's law at the ratio `eta`; zero where it is wholly reflected."""
    cosine, ratio = dot(normal, incident), as_value(eta)
    k = 1 - ratio * ratio * (1 - cosine * cosine)
    return where(k < 0, 0, ratio * incident - (ratio * cosine + sqrt(k)) * normal)


def faceforward(normal: Operand, incident: Operand, reference: Operand) -> Value:
    """`normal` if `reference` points against `incident`, and otherwise its negative."""
    return where(dot(reference, incident) < 0, normal, -as_value(normal))


inverse_sqrt, face_forward, round_even, atan2 = inversesqrt, faceforward, round, atan
