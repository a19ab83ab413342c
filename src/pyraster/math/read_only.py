"""The read-only array that a node's properties return."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def _augmented(operation: np.ufunc) -> Callable[..., Any]:
    def method(self: ReadOnlyArray, other: Any) -> Any:
        return operation(self, other, out=self) if self.flags.writeable else operation(self, other)

    return method


class ReadOnlyArray(np.ndarray[Any, np.dtype[np.float64]]):
    """`+=` makes a new array, so `node.position += v` works, while `node.position[0] = 5`, which would be lost, raises.

    Arithmetic and `copy()` give plain arrays.
    """

    __slots__ = ()

    __iadd__ = _augmented(np.add)
    __isub__ = _augmented(np.subtract)
    __imul__ = _augmented(np.multiply)
    __itruediv__ = _augmented(np.true_divide)
    __ifloordiv__ = _augmented(np.floor_divide)
    __imod__ = _augmented(np.remainder)
    __ipow__ = _augmented(np.power)
    __imatmul__ = _augmented(np.matmul)

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ValueError("this array is read-only: change a copy() of it and assign that to the property")
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if array.ndim == 0 else np.asarray(array)

    def __reduce_ex__(self, protocol: Any, /) -> Any:
        return np.array(self).__reduce_ex__(protocol)  # a copy, because protocol 5 would keep a view read-only

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)


def read_only_copy(values: Any) -> ReadOnlyArray:
    result = np.array(values, np.float64).view(ReadOnlyArray)
    result.flags.writeable = False
    return result
