"""A JSON object of a glTF file that knows its place in it, so that every complaint can say where.

It is compiled because a file of many small meshes spends much of its time here.
"""

cimport cython

import contextlib
import reprlib
import sys

from pyraster.errors import LoadError, PyrasterError


@cython.final
@cython.no_gc  # JSON never refers back to an entry
cdef class Entry:
    """A getter with no default requires its property. One that is null counts as absent."""

    cdef dict _fields
    cdef readonly str place

    def __cinit__(self, value, str place not None):
        if not isinstance(value, dict):
            raise LoadError(f"{place or 'the top level'} must be a JSON object, got {reprlib.repr(value)}")
        self._fields = value
        self.place = place

    def __contains__(self, key):
        return self._fields.get(key) is not None

    def error(self, message):
        return LoadError(f"{self.place}: {message}")

    @contextlib.contextmanager
    def blamed(self):
        """Makes what the scene's own classes refuse an error of this place in the file."""
        try:
            yield
        except LoadError:
            raise
        except (ValueError, PyrasterError) as error:
            raise self.error(str(error)) from error

    cdef str _path(self, key):
        return f"{self.place}.{key}" if self.place else key

    cdef object _get(self, key, default, expected, valid):
        value = self._fields.get(key)
        if value is None and default is not None:
            return default
        if value is None:
            raise LoadError(f"{self._path(key)} is missing")
        if not valid(value):
            raise LoadError(f"{self._path(key)} must be {expected}, got {reprlib.repr(value)}")
        return value

    def integer(self, key, default=None):
        value = self._fields.get(key, default)
        if type(value) is int and 0 <= value <= sys.maxsize:  # by far the commonest look-up, so it comes first
            return value
        return int(self._get(key, default, "a whole number of at least 0", _is_count))

    def integers(self, key):
        return [int(value) for value in self._get(key, [], "a list of indices", _list_of(_is_count))]

    def number(self, key, default=None):
        return float(self._get(key, default, "a finite number", _is_number))

    def numbers(self, key, *default):
        """As many as the default has, or any number if it has none."""
        values = self._get(key, default, "a list of finite numbers", _list_of(_is_number))
        if default and len(values) != len(default):
            raise LoadError(f"{self._path(key)} must hold {len(default)} numbers, got {len(values)}")
        return tuple(map(float, values))

    def flag(self, key, default=False):
        return bool(self._get(key, default, "true or false", lambda value: value in (True, False)))

    def text(self, key, default=None):
        return str(self._get(key, default, "a string", _is_text))

    def texts(self, key):
        return list(self._get(key, [], "a list of strings", _list_of(_is_text)))

    def choice(self, key, options, default=None):
        value = self._fields.get(key, default)
        if type(value) in (int, str) and value in options:
            return value
        if value not in (listed := list(options)):
            value = self._get(key, default, f"one of {', '.join(map(str, listed))}", listed.__contains__)
        return listed[listed.index(value)]

    @property
    def name(self):
        name = self._fields.get("name")
        return name if isinstance(name, str) and name else None

    def child(self, key):
        """An empty entry if there is none."""
        return Entry(self._fields[key] if key in self else {}, self._path(key))

    def children(self, key):
        if key not in self._fields:
            return []
        values = self._get(key, [], "a list", lambda value: isinstance(value, list))
        path = self._path(key)
        return [Entry(value, f"{path}[{index}]") for index, value in enumerate(values)]

    def extension(self, name):
        if "extensions" not in self._fields:
            return None
        extensions = self.child("extensions")
        return extensions.child(name) if name in extensions else None

    def names(self):
        return [key for key in self._fields if key in self]


def _is_number(value):
    return type(value) in (int, float) and bool(abs(value) <= sys.float_info.max)


def _is_count(value):
    return _is_number(value) and bool(value >= 0 and value == int(value))


def _is_text(value):
    return isinstance(value, str)


def _list_of(valid):
    return lambda values: isinstance(values, list) and all(map(valid, values))
