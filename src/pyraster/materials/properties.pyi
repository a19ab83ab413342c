from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

_T = TypeVar("_T")

class Setting(Generic[_T]):
    def __init__(self, check: Callable[[str, Any], _T]) -> None: ...
    def __set_name__(self, owner: type, name: str) -> None: ...
    @overload
    def __get__(self, material: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(self, material: object, owner: type | None = None, /) -> _T: ...
    def __set__(self, material: object, value: Any, /) -> None: ...

class NumericSetting(Setting[_T]):
    def __init__(
        self,
        check: Callable[[str, Any], _T],
        *,
        width: int = 1,
        high: float = 1,
        uniform: str | None = None,
        times: str | None = None,
        neutral: object = None,
    ) -> None: ...

class UniformStore:
    __slots__ = ("__weakref__", "_material", "_values")
    _values: dict[str, Any]
    _material: Any
    def __init__(self, values: dict[str, Any], material: object) -> None: ...
    def __setitem__(self, name: str, value: Any) -> None: ...
