"""Reads the statements of a Wavefront OBJ file into flat arrays."""

cimport cython
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memcpy

from pyraster.io.column cimport Column
from pyraster.io.scanner cimport Scanner

import numpy as np

from pyraster.errors import LoadError

cdef enum:
    ABSENT = 0xFF  # as the bytes of an index, -1; of a float, NaN


@cython.final
cdef class _Table:
    """The v, vt or vn statements, and the references that faces make to them."""

    cdef str name
    cdef Column values, corners
    cdef int64_t count, highest, line_of_highest

    def __cinit__(self, name):
        self.name, self.values, self.corners = name, Column(), Column()

    cdef inline int refer(self, Scanner scanner, int64_t written) except -2:
        """The row, from 0, that an index means. It may lie ahead, so its upper bound is checked at the end."""
        if written > self.highest:
            self.highest, self.line_of_highest = written, scanner.line
        if 0 < written <= INT32_MAX:
            return written - 1
        if -self.count <= written < 0:
            return self.count + written
        raise self.out_of_range(scanner.line, written)

    cdef int add_optional(self, Scanner scanner, Py_ssize_t size_before) except -1:
        if scanner.at[0] == c'/' or scanner.ends_word(scanner.at):
            return 0
        cdef int64_t written = scanner.digits()
        if written and (written > 0 or self.count):  # some exporters write 0 or -1 for none
            self.corners.fill(size_before, ABSENT)
            self.corners.add_int(self.refer(scanner, written))
        return 0

    cdef out_of_range(self, line, written):
        return LoadError(f"line {line}: there is no {self.name} {written}; they count from 1, to {self.count}")

    cdef take_corners(self, Py_ssize_t size):
        if not self.corners.size or not self.count:
            return None
        self.corners.fill(size, ABSENT)
        rows = self.corners.take(np.int32)
        return np.where(rows < self.count, rows, -1) if self.highest > self.count else rows


@cython.final
cdef class _Reader:
    cdef Scanner scanner
    cdef _Table v, vt, vn
    cdef Column colors, sizes, segments, points
    cdef int64_t line_of_edge

    def __cinit__(self, Scanner scanner):
        self.scanner = scanner
        self.v, self.vt, self.vn = _Table("vertex"), _Table("texture coordinate"), _Table("normal")
        self.colors, self.sizes, self.segments, self.points = Column(), Column(), Column(), Column()

    cdef int vertex(self) except -1:
        cdef float[4] extra
        cdef int i, count = 0
        for _ in range(3):
            self.v.values.add_double(self.scanner.number())
        extra[3] = 1
        while self.scanner.on_line():
            if count == 4:
                self.scanner.expected("the end of the line")
            extra[count] = self.scanner.number()
            count += 1
        if count == 2:
            self.scanner.expected("the third part of a vertex colour")
        if count >= 3:  # a lone fourth number is a weight, which only curves use
            self.colors.fill(16 * self.v.count, ABSENT)
            for i in range(4):
                self.colors.add_float(extra[i])
        self.v.count += 1
        return 0

    cdef int face(self) except -1:
        cdef Scanner scanner = self.scanner
        cdef Py_ssize_t before, size = 0
        cdef int slashes = 0, first_slashes = 0
        while scanner.on_line():
            before, slashes = self.v.corners.size, 0
            self.v.corners.add_int(self.v.refer(scanner, scanner.digits()))
            while scanner.at[0] == c'/' and slashes < 2:
                scanner.at += 1
                slashes += 1
                (self.vt if slashes == 1 else self.vn).add_optional(scanner, before)
            if not scanner.ends_word(scanner.at):
                scanner.expected("a corner such as 1, 1/2, 1//3 or 1/2/3")
            if size == 0:
                first_slashes = slashes
            size += 1
        if size == 2 and scanner.at != scanner.end:
            return self.edge()
        if size < 3:
            scanner.expected("a face of at least three corners")
        if scanner.at == scanner.end and slashes < first_slashes:
            scanner.expected("the rest of the face's last corner")
        return self.sizes.add_int(size)

    cdef int edge(self) except -1:
        """Turns the last two corners into a segment: old exporters write loose edges as faces."""
        cdef Column corners = self.v.corners
        corners.size -= 8
        memcpy(self.segments.extend(8), corners.data + corners.size, 8)
        self.vt.corners.size = min(self.vt.corners.size, corners.size)
        self.vn.corners.size = min(self.vn.corners.size, corners.size)
        self.line_of_edge = self.line_of_edge or self.scanner.line
        return 0

    cdef int bare_index(self) except -1:
        """The vertex of a point or a line, whose texture coordinate is of no use."""
        cdef int index = self.v.refer(self.scanner, self.scanner.digits())
        while self.scanner.at[0] == c'/':
            self.scanner.at += 1
            if self.scanner.at[0] != c'/' and not self.scanner.ends_word(self.scanner.at):
                self.scanner.digits()
        return index

    cdef int polyline(self) except -1:
        cdef int index, previous = -1
        while self.scanner.on_line():
            index = self.bare_index()
            if previous >= 0:
                self.segments.add_int(previous)
                self.segments.add_int(index)
            previous = index
        return 0

    cdef list read(self):
        cdef Scanner scanner = self.scanner
        statements = []
        while scanner.next_word():
            if scanner.keyword("v"):
                self.vertex()
            elif scanner.keyword("f") or scanner.keyword("fo"):
                self.face()
            elif scanner.keyword("vt"):
                self.vt.values.add_float(scanner.number())
                self.vt.values.add_float(1 - (scanner.number() if scanner.on_line() else 0))
                self.vt.count += 1
            elif scanner.keyword("vn"):
                for _ in range(3):
                    self.vn.values.add_float(scanner.number())
                self.vn.count += 1
            elif scanner.keyword("l"):
                self.polyline()
            elif scanner.keyword("p"):
                while scanner.on_line():
                    self.points.add_int(self.bare_index())
            else:
                word = scanner.word()
                if not (word.isascii() and word.isidentifier()):
                    scanner.expected("an OBJ statement such as v or f")
                scanner.at += len(word)
                counts = (self.sizes.size // 4, self.segments.size // 8, self.points.size // 4)
                statements.append((scanner.line, word.lower(), scanner.rest_of_line(), counts))
            scanner.next_line()
        return statements


def scan_obj(Scanner scanner not None):
    """The fields of `obj.Contents`."""
    cdef _Reader reader = _Reader(scanner)
    cdef _Table table
    statements = reader.read()
    if reader.v.highest > reader.v.count:
        raise reader.v.out_of_range(reader.v.line_of_highest, reader.v.highest)
    # Exporters often refer to normals or texture coordinates while they leave out every one.
    faults = [
        str(table.out_of_range(table.line_of_highest, table.highest))
        for table in (reader.vt, reader.vn) if 0 < table.count < table.highest
    ]
    if reader.colors.size:
        reader.colors.fill(16 * reader.v.count, ABSENT)
    return {
        "positions": reader.v.values.take(np.float64).reshape(-1, 3),
        "colors": reader.colors.take(np.float32).reshape(-1, 4) if reader.colors.size else None,
        "uvs": reader.vt.values.take(np.float32).reshape(-1, 2),
        "normals": reader.vn.values.take(np.float32).reshape(-1, 3),
        "corner_uvs": reader.vt.take_corners(reader.v.corners.size),
        "corner_normals": reader.vn.take_corners(reader.v.corners.size),
        "corners": reader.v.corners.take(np.int32),
        "sizes": reader.sizes.take(np.int32),
        "segments": reader.segments.take(np.int32).reshape(-1, 2),
        "points": reader.points.take(np.int32),
        "line_of_edge": reader.line_of_edge,
        "faults": faults,
        "statements": statements,
    }
