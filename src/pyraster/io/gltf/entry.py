"""A JSON object of a glTF file that knows its place in it, so that every complaint can say where."""

from __future__ import annotations

import contextlib
import reprlib
import sys
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from pyraster.errors import LoadError, PyrasterError

T = TypeVar("T")


class Entry:
    """A getter with no default requires its property. One that is null counts as absent."""

    __slots__ = ("_fields", "place")

    def __init__(self, value: object, place: str) -> None:
        if not isinstance(value, dict):
            raise LoadError(f"{place or 'the top level'} must be a JSON object, got {reprlib.repr(value)}")
        self._fields: dict[str, Any] = value
        self.place = place

    def __contains__(self, key: str) -> bool:
        return self._fields.get(key) is not None

    def error(self, message: str) -> LoadError:
        return LoadError(f"{self.place}: {message}")

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Makes what the scene's own classes refuse an error of this place in the file."""
        try:
            yield
        except LoadError:
            raise
        except (ValueError, PyrasterError) as error:
            raise self.error(str(error)) from error

    def _path(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def _get(self, key: str, default: object, expected: str, valid: Any) -> Any:
        value = self._fields.get(key)
        if value is None and default is not None:
            return default
        if value is None:
            raise LoadError(f"{self._path(key)} is missing")
        if not valid(value):
            raise LoadError(f"{self._path(key)} must be {expected}, got {reprlib.repr(value)}")
        return value

    def integer(self, key: str, default: int | None = None) -> int:
        value = self._fields.get(key, default)
        if type(value) is int and 0 <= value <= sys.maxsize:  # by far the commonest look-up, so it comes first
            return value
        return int(self._get(key, default, "a whole number of at least 0", _is_count))

    def integers(self, key: str) -> list[int]:
        return [int(value) for value in self._get(key, [], "a list of indices", _list_of(_is_count))]

    def number(self, key: str, default: float | None = None) -> float:
        return float(self._get(key, default, "a finite number", _is_number))

    def numbers(self, key: str, *default: float) -> tuple[float, ...]:
        """As many as the default has, or any number if it has none."""
        values = self._get(key, default, "a list of finite numbers", _list_of(_is_number))
        if default and len(values) != len(default):
            raise LoadError(f"{self._path(key)} must hold {len(default)} numbers, got {len(values)}")
        return tuple(map(float, values))

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._get(key, default, "true or false", lambda value: value in (True, False)))

    def text(self, key: str, default: str | None = None) -> str:
        return str(self._get(key, default, "a string", _is_text))

    def texts(self, key: str) -> list[str]:
        return list(self._get(key, [], "a list of strings", _list_of(_is_text)))

    def choice(self, key: str, options: Collection[T], default: T | None = None) -> T:
        value: Any = self._fields.get(key, default)
        if type(value) in (int, str) and value in options:
            return value  # type: ignore[no-any-return]
        if value not in (listed := list(options)):
            value = self._get(key, default, f"one of {', '.join(map(str, listed))}", listed.__contains__)
        return listed[listed.index(value)]

    @property
    def name(self) -> str | None:
        name = self._fields.get("name")
        return name if isinstance(name, str) and name else None

    def child(self, key: str) -> Entry:
        """An empty entry if there is none."""
        return Entry(self._fields[key] if key in self else {}, self._path(key))

    def children(self, key: str) -> list[Entry]:
        if key not in self._fields:
            return []
        values = self._get(key, [], "a list", lambda value: isinstance(value, list))
        path = self._path(key)
        return [Entry(value, f"{path}[{index}]") for index, value in enumerate(values)]

    def extension(self, name: str) -> Entry | None:
        if "extensions" not in self._fields:
            return None
        extensions = self.child("extensions")
        return extensions.child(name) if name in extensions else None

    def names(self) -> list[str]:
        return [key for key in self._fields if key in self]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and bool(abs(value) <= sys.float_info.max)


def _is_count(value: Any) -> bool:
    return _is_number(value) and bool(value >= 0 and value == int(value))


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _list_of(valid: Any) -> Any:
    return lambda values: isinstance(values, list) and all(map(valid, values))
