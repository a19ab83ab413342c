"""What a shader's variables hold while it is recorded: scalars, vectors and matrices with Python's operators."""

from __future__ import annotations

import functools
import numbers
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster.errors import ShaderError
from pyraster.shading.graph import Node, Scalar, apply, constant

Operand: TypeAlias = Any  # a Value, or a number, sequence or array that becomes one

_SWIZZLES = ("xyzw", "rgba", "stpq")
_LARGEST_UNROLLED_POWER = 8


class MissingName(ShaderError, AttributeError):
    """Also an AttributeError, so that `hasattr` and `getattr` work in a shader."""


def _binary(function: Callable[[Value, Value], Value]) -> tuple[Callable[[Value, Operand], Value], ...]:
    """An operator's method, and the one for when the value is on its right."""
    return lambda a, b: function(a, as_value(b)), lambda a, b: function(as_value(b), a)


def _operation(name: str) -> Callable[..., Value]:
    return lambda *operands: componentwise(name, *operands)


def _multiply(a: Value, b: Value) -> Value:
    if a._shape and b._shape and 2 in (len(a._shape), len(b._shape)):
        raise ShaderError(f"write the product of a {a._type} and a {b._type} with @, not *")
    return componentwise("multiply", a, b)


def _matrix_product(a: Value, b: Value) -> Value:
    if not a._shape or not b._shape or a._shape[-1] != b._shape[0]:
        sizes = sorted((a._shape, b._shape), key=len)
        hint = "; extend a point with vec4(p, 1) and a direction with vec4(d, 0)" * (sizes == [(3,), (4, 4)])
        raise ShaderError(f"mismatched sizes: cannot multiply {a._type} @ {b._type}{hint}")
    inner, width = b._shape[0], len(b._scalars) // b._shape[0]
    rows = [a._scalars[start : start + inner] for start in range(0, len(a._scalars), inner)]
    products = [sum_of_products(row, b._scalars[column::width]) for row in rows for column in range(width)]
    return Value(products, a._shape[:-1] + b._shape[1:])


def _power(base: Value, exponent: Value) -> Value:
    def power(x: Scalar, y: Scalar) -> Scalar:
        if y == 0.5:
            return apply("sqrt", x)
        if not isinstance(y, float) or not y.is_integer() or abs(y) > _LARGEST_UNROLLED_POWER:
            return apply("pow", x, y)
        if y <= 0:
            return apply("divide", 1.0, power(x, -y)) if y else 1.0
        half = power(x, y // 2)
        return apply("multiply", apply("multiply", half, half), x if y % 2 else 1.0)

    return broadcast(power, base, exponent)


def _floor_divide(a: Value, b: Value) -> Value:
    return componentwise("floor", a / b)


class Value:
    """A float32 scalar, a vector of 2 to 4, or a square matrix indexed [row, column]. It never changes.

    Comparisons give 1 or 0 in each component, and `&`, `|`, `^` and `~` combine them.
    """

    __slots__ = ("_scalars", "_shape")
    _scalars: tuple[Scalar, ...]  # row by row
    _shape: tuple[int, ...]

    def __init__(self, scalars: Iterable[Scalar], shape: tuple[int, ...] | None = None) -> None:
        scalars = tuple(scalars)
        if shape is None:
            shape = () if len(scalars) == 1 else (len(scalars),)
        object.__setattr__(self, "_scalars", scalars)
        object.__setattr__(self, "_shape", shape)

    __add__, __radd__ = _binary(_operation("add"))
    __sub__, __rsub__ = _binary(_operation("subtract"))
    __mul__, __rmul__ = _binary(_multiply)
    __truediv__, __rtruediv__ = _binary(_operation("divide"))
    __floordiv__, __rfloordiv__ = _binary(_floor_divide)
    __mod__, __rmod__ = _binary(lambda a, b: a - b * _floor_divide(a, b))
    __pow__, __rpow__ = _binary(_power)
    __matmul__, __rmatmul__ = _binary(_matrix_product)
    __lt__, __gt__ = _binary(_operation("less"))
    __le__, __ge__ = _binary(_operation("less_equal"))
    __and__, __rand__ = _binary(lambda a, b: componentwise("min", a != 0, b != 0))
    __or__, __ror__ = _binary(lambda a, b: componentwise("max", a != 0, b != 0))
    __xor__, __rxor__ = _binary(lambda a, b: (a != 0) != (b != 0))

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return componentwise("equal", self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return componentwise("not_equal", self, other)

    def __invert__(self) -> Value:
        return self == 0

    def __neg__(self) -> Value:
        return componentwise("multiply", self, -1.0)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return componentwise("abs", self)

    def __floor__(self) -> Value:
        return componentwise("floor", self)

    def __ceil__(self) -> Value:
        return -componentwise("floor", -self)

    def __trunc__(self) -> Value:
        return componentwise("trunc", self)

    def __round__(self, digits: int = 0) -> Value:
        scale = as_value(10**digits)
        return componentwise("round", self * scale) / scale

    @property
    def T(self) -> Value:
        """The transpose of a matrix."""
        size = matrix_size("a transpose", self)
        return Value((scalar for column in range(size) for scalar in self._scalars[column::size]), self._shape)

    @property
    def _type(self) -> str:
        return ("float", "vec{}", "mat{}")[len(self._shape)].format(*self._shape)

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        if len(self._shape) < 2 and len(name) <= 4:
            for letters in _SWIZZLES:
                if set(name) <= set(letters[: len(self._scalars)]):
                    return Value(self._scalars[letters.index(letter)] for letter in name)
        raise MissingName(f"a {self._type} has no component .{name}")

    def __getitem__(self, index: Any) -> Value:
        if any(isinstance(part, Value) for part in (index if isinstance(index, tuple) else (index,))):
            raise ShaderError("an index must be a Python integer; choose between values with where()")
        try:
            places = np.arange(len(self._scalars)).reshape(self._shape)[index]
        except (IndexError, TypeError):
            raise ShaderError(f"a {self._type} has no component [{index!r}]") from None
        return _shaped([self._scalars[place] for place in places.flat], places.shape)

    def __len__(self) -> int:
        if not self._shape:
            raise ShaderError("a float has no components to count or unpack")
        return self._shape[0]

    def __iter__(self) -> Iterator[Value]:
        return iter([self[i] for i in range(len(self))])

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise ShaderError("components cannot be assigned; build a new value, as in vec3(p.x, height, p.z)")

    __setitem__ = __setattr__

    def __reduce__(self) -> tuple[Any, ...]:
        return Value, (self._scalars, self._shape)

    def __bool__(self) -> bool:
        return bool(
            self._known(
                "`if`, `while`, `and`, `or`, `not` and Python's own min and max",
                "where(condition, a, b), discard_if, the operators &, | and ~, or shading.min and shading.max",
            )
        )

    def __float__(self) -> float:
        return self._known("float() and the math module", "the functions of pyraster.shading, such as shading.sin")

    def __int__(self) -> int:
        return int(self._known("int() and range()", "shading.floor, or a loop of fixed length with where()"))

    def __index__(self) -> int:
        return int(self._known("range() and indices", "a loop of fixed length, with where()"))

    def __format__(self, specification: str) -> str:
        return repr(self)

    def _known(self, users: str, instead: str) -> float:
        if self._shape or not isinstance(self._scalars[0], float):
            reason = "is not one number" if self._shape else "is only known while drawing"
            raise ShaderError(f"{users} cannot take this {self._type}, which {reason}: use {instead}")
        return self._scalars[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if any(isinstance(scalar, Node) for scalar in self._scalars):
            raise ShaderError("a NumPy array cannot hold a shader's values: join them with shading.vec3 and the like")
        return np.array(self._scalars, dtype).reshape(self._shape)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Operand, **options: object) -> Any:
        """NumPy comes here for `array * value` as well as for `np.sin(value)`."""
        if "out" in options:
            raise ShaderError("a NumPy array cannot be changed in place by a shader's value: write a = a + b")
        return _as_numpy_does(ufunc.__name__, operands, method == "__call__" and not options)

    def __array_function__(self, function: Any, types: object, operands: Iterable[Operand], options: object) -> Any:
        return _as_numpy_does(function.__name__, operands, not options)

    def __repr__(self) -> str:
        parts = (f"{scalar:g}" if isinstance(scalar, float) else "?" for scalar in self._scalars)
        return f"{self._type}({', '.join(parts)})"


# By NumPy's name. numpy_names.py fills it, because the functions are built on this module.
NUMPY_EQUIVALENTS: dict[str, Callable[..., Any]] = {}


def _as_numpy_does(name: str, operands: Iterable[Operand], is_plain: bool) -> Any:
    if name not in NUMPY_EQUIVALENTS or not is_plain:
        raise ShaderError(f"numpy.{name} cannot be used like this in a shader: use the functions of pyraster.shading")
    return NUMPY_EQUIVALENTS[name](*map(as_value, operands))


def is_value_shape(shape: tuple[int, ...]) -> bool:
    return shape in ((), (2,), (3,), (4,), (2, 2), (3, 3), (4, 4))


def array_of(scalars: Sequence[Scalar], shape: tuple[int, ...]) -> Any:
    """A value if the shape is a value's, and otherwise a tuple along its first axis."""
    if is_value_shape(shape):
        return Value(scalars, shape)
    size = len(scalars) // shape[0]
    return tuple(array_of(scalars[start : start + size], shape[1:]) for start in range(0, len(scalars), size))


def _shaped(scalars: Sequence[Scalar], shape: tuple[int, ...]) -> Value:
    if len(scalars) == 1:
        return Value(scalars)
    if not is_value_shape(shape):
        raise ShaderError(f"a shader's values are scalars, vectors of 2 to 4 and square matrices, got shape {shape}")
    return Value(scalars, shape)


def as_value(operand: Operand) -> Value:
    if isinstance(operand, Value):
        return operand
    if isinstance(operand, (float, int, numbers.Real, np.bool_)):
        return Value((constant(float(operand)),))
    if hasattr(operand, "__array__"):
        return as_value(np.asarray(operand).tolist())
    if isinstance(operand, (tuple, list)) and operand:
        parts = [as_value(part) for part in operand]
        if len({part._shape for part in parts}) != 1:
            raise ShaderError(f"mismatched sizes in {reprlib.repr(operand)}; join values with vec3() or vec4()")
        return _shaped([scalar for part in parts for scalar in part._scalars], (len(parts), *parts[0]._shape))
    raise ShaderError(f"expected a number, a vector or a matrix, got {operand!r:.120}")


def broadcast(function: Callable[..., Scalar], *operands: Operand) -> Value:
    """Applies a function of scalars to each component. A scalar operand goes with any size."""
    values = [as_value(operand) for operand in operands]
    widest = max(values, key=lambda value: len(value._scalars))
    if any(value._shape not in ((), widest._shape) for value in values):
        raise ShaderError(f"mismatched sizes: {' and '.join(value._type for value in values)}")
    columns = [value._scalars * (1 if value._shape else len(widest._scalars)) for value in values]
    return Value(map(function, *columns), widest._shape)


def componentwise(operation: str, *operands: Operand) -> Value:
    return broadcast(functools.partial(apply, operation), *operands)


def sum_of_products(left: Iterable[Scalar], right: Iterable[Scalar]) -> Scalar:
    products = (apply("multiply", a, b) for a, b in zip(left, right, strict=True))
    return functools.reduce(functools.partial(apply, "add"), products)


def vector_of(user: str, operand: Operand, *widths: int) -> Value:
    """A value that has one of `widths` components and is no matrix. `user` names what needs it."""
    value = as_value(operand)
    if len(value._shape) == 2 or len(value._scalars) not in widths:
        expected = " or ".join("float" if width == 1 else f"vec{width}" for width in widths)
        raise ShaderError(f"mismatched sizes: {user} must be a {expected}, got a {value._type}")
    return value


def matrix_size(user: str, value: Value) -> int:
    if len(value._shape) != 2:
        raise ShaderError(f"{user} needs a matrix, got a {value._type}")
    return value._shape[0]
