"""The `__setattr__` of nodes, materials and the like, which warns of an assignment that would do nothing.

It is compiled, so that setting a real property stays quick. It is a method and not the type's C slot, which would be
quicker still, because Python refuses `object.__setattr__` on a type that has such a slot.
"""

cimport cython
from cpython.object cimport Py_TYPE, PyObject, PyObject_GenericSetAttr, PyTypeObject

from pyraster._attribute_advice import warn_if_mistaken


cdef extern from "Python.h":
    PyObject* find_in_class "_PyType_Lookup"(PyTypeObject* kind, object name)


@cython.binding(True)
def checked_setattr(self, str name not None, value, /):
    cdef PyObject* found = find_in_class(Py_TYPE(self), name)
    if not (found and found.ob_type.tp_descr_set) and not name.startswith("_"):
        warn_if_mistaken(self, name, value)
    PyObject_GenericSetAttr(self, name, value)


class WarnsOfMistakes:
    __slots__ = ()
    __setattr__ = checked_setattr

    def __init_subclass__(cls, **options):
        """The check calls no other `__setattr__`, so it gives way to that of a user's mixin that comes after it."""
        super().__init_subclass__(**options)
        following = super(WarnsOfMistakes, cls).__setattr__
        if cls.__setattr__ is checked_setattr and following is not object.__setattr__:
            cls.__setattr__ = following
