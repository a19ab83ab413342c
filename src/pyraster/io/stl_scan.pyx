"""Reads the solids of an ASCII STL file."""

from pyraster.io.column cimport Column
from pyraster.io.scanner cimport Scanner

import numpy as np


cdef inline bint next_is(Scanner scanner, const char* word) except -1:
    return scanner.next_word() and scanner.keyword(word)


cdef inline int require(Scanner scanner, const char* word) except -1:
    return 0 if next_is(scanner, word) else scanner.expected(repr(word.decode("ascii")))


cdef int read_facet(Scanner scanner, Column positions) except -1:
    """Gives the number of corners."""
    cdef int size = 0
    if next_is(scanner, "normal"):  # often zero, wrong or no number at all, and the corners say the same
        while scanner.on_line() and scanner.at[0] | 0x20 != c'o':
            scanner.number()
    require(scanner, "outer")
    require(scanner, "loop")
    while next_is(scanner, "vertex"):
        for _ in range(3):
            scanner.next_word()
            positions.add_double(scanner.number())
        size += 1
    if size < 3:
        scanner.expected("'vertex'")
    require(scanner, "endloop")
    require(scanner, "endfacet")
    return size


def scan_stl(Scanner scanner not None):
    """Lists each solid's name, corner positions and facet sizes."""
    cdef Column positions = Column(), sizes = Column()
    solids = []
    while scanner.next_word():
        if not scanner.skip(b"solid"):
            scanner.expected("'solid'")
        name = scanner.rest_of_line()
        while True:
            if next_is(scanner, "facet"):
                sizes.add_int(read_facet(scanner, positions))
            elif scanner.keyword("color"):
                scanner.next_line()
            elif scanner.skip(b"endsolid") or scanner.skip(b"end solid"):
                break
            else:
                scanner.expected("'facet' or 'endsolid'")
        scanner.next_line()
        solids.append((name, positions.take(np.float64).reshape(-1, 3), sizes.take(np.int32)))
    return solids
