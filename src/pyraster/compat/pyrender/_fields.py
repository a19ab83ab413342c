"""Attributes that are checked when they are set, and as leniently as pyrender's scripts need."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks

T = TypeVar("T")
Check: TypeAlias = Callable[[str, Any], T]
Array: TypeAlias = NDArray[Any]


class Field(Generic[T]):
    """It has no `__get__`, so reading costs no more than a plain attribute. Setting it drops the attribute `cache`."""

    def __init__(self, check: Check[T], cache: str | None = None) -> None:
        self._check, self._cache = check, cache

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, owner: object, value: Any) -> None:
        vars(owner)[self._name] = self._check(self._name, value)
        if self._cache:
            vars(owner).pop(self._cache, None)

    if TYPE_CHECKING:

        def __get__(self, owner: object, kind: type) -> T: ...


def optional(check: Check[T]) -> Check[T | None]:
    return lambda name, value: None if value is None else check(name, value)


def optional_object(kind: Callable[..., T]) -> Field[T | None]:
    """`kind` is a class, which may be abstract."""
    return Field(optional(lambda name, value: _checks.instance(name, value, cast(type[T], kind))))


def one_of(options: Collection[T], default: T) -> Check[T]:
    def check(name: str, value: Any) -> T:
        if value is not None and value not in options:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
        return default if value is None else value

    return check


def unsupported(what: str) -> Check[None]:
    def check(name: str, value: Any) -> None:
        if value is not None:
            raise NotImplementedError(f"{name} must be None: {what} are not supported here, but pyraster.load has them")

    return check


def text(name: str, value: Any) -> str | None:
    return None if value is None else str(value)


def flag(name: str, value: Any) -> bool:
    return bool(value)


def number(name: str, value: Any, low: float = -np.inf, high: float = np.inf) -> float:
    """An array or a tensor of one element counts."""
    return _checks.number(name, value.item() if hasattr(value, "item") else value, low, high)


def positive(name: str, value: Any) -> float:
    return _checks.positive(name, number(name, value))


def fraction(default: float) -> Check[float]:
    return lambda name, value: default if value is None else number(name, value, 0, 1)


def colors(name: str, value: Any, width: int, *shapes: tuple[int | None, ...]) -> Array:
    """Integers are divided by 255. A number fills every channel, spare channels go, and missing ones are 1."""
    given = _checks.array(name, value, *shapes, dtype=np.float32)
    if np.asarray(value).dtype.kind in "iu":
        given /= 255
    result = np.ones((*given.shape[:-1], width), np.float32)
    result[..., : given.shape[-1] if given.ndim else width] = given[..., :width] if given.ndim else given
    return result


def squeezed(value: Any) -> Any:
    """An array, a tensor or a list without its axes of length 1, such as a (1, 3) colour."""
    try:
        return np.asarray(value).squeeze()
    except ValueError:  # ragged: the caller's check names the argument
        return value


def one_color(name: str, value: Any, width: int) -> Array:
    return colors(name, squeezed(value), width, (), (None,))


def color(*default: float) -> Check[Array]:
    return lambda name, value: one_color(name, default if value is None else value, len(default))


class Named:
    name = Field(text)
