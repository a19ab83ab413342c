"""The handlers that expat calls for each element of a 3MF part, nearly all of which are rows of numbers."""

cimport cython
from libc.math cimport NAN

from pyraster.io.column cimport Column

from xml.etree.ElementTree import Element, SubElement

COLUMNS = {"vertex": ("x", "y", "z"), "triangle": ("v1", "v2", "v3", "pid", "p1", "p2", "p3"), "tex2coord": ("u", "v")}


cdef double number(str text) except? -1:
    if text is None:
        return NAN
    try:
        return float(text.replace(",", ".") if "," in text else text)  # as programs in many locales write decimals
    except ValueError:
        return NAN


@cython.final
cdef class RowCollector:
    """Builds a tree under `document`, with no prefixes in its tags. The elements in `COLUMNS` go to `rows` instead.

    `rows` has a column of float64 for each parent and tag, with NaN for an attribute that is absent or is no number.
    `on_element` is called before an element is added to the tree.
    """

    cdef readonly object document
    cdef readonly dict rows
    cdef readonly bint is_painted  # by Bambu Studio or PrusaSlicer, in attributes of their own
    cdef object _on_element, _row_tag
    cdef list _open
    cdef tuple _names
    cdef Column _column

    def __cinit__(self, on_element):
        self.document, self.rows, self._on_element = Element("document"), {}, on_element
        self._open = [self.document]

    def start(self, str tag not None, dict attributes not None):
        parent = self._open[-1]
        if tag != self._row_tag:
            name = tag.rpartition(":")[2]
            if name not in COLUMNS:
                self._on_element()
                self._open.append(SubElement(parent, name, attributes))
                self._row_tag = None
                return
            self._row_tag, self._names = tag, COLUMNS[name]
            self._column = self.rows.setdefault((parent, name), Column())
        self._open.append(parent)
        for name in self._names:
            self._column.add_double(number(attributes.get(name)))
        if len(attributes) > 3 and ("paint_color" in attributes or "slic3rpe:mmu_segmentation" in attributes):
            self.is_painted = True

    def end(self, str tag):
        if self._open.pop() is not self._open[-1]:
            self._row_tag = None
