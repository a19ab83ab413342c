"""Reads rows of numbers and lists, as text or binary: the elements of PLY, and the vertices and faces of OFF."""

from libc.stdint cimport INT32_MAX, INT32_MIN, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from pyraster.io.column cimport Column
from pyraster.io.fields cimport Field, is_kept_as_stored, size_of
from pyraster.io.scanner cimport Scanner
from pyraster.io.table_copy cimport copy_like_rows

import sys

from pyraster.errors import LoadError

cdef enum:
    SHORT_LIST = 16  # a longer list, such as a strip, may run on over several lines
    SHORT_RUN = 32  # after fewer like rows than this, as many are read one by one

cdef union Value:
    unsigned char[8] bytes
    int8_t b
    uint8_t B
    int16_t h
    uint16_t H
    int32_t i
    uint32_t I
    int64_t q
    uint64_t Q
    float f
    double d


cdef inline double binary_value(Scanner scanner, char kind, bint swap) except? -1:
    if kind == c'B':
        return scanner.raw(1)[0]
    cdef int i, size = size_of(kind)
    cdef const unsigned char* data = scanner.raw(size)
    cdef Value value
    value.d = 0
    if size == 4 and swap:
        for i in range(4):
            value.bytes[i] = data[3 - i]
    else:
        for i in range(size):
            value.bytes[i] = data[size - 1 - i if swap else i]
    if kind == c'f':
        return value.f
    if kind == c'i':
        return value.i
    if kind == c'd':
        return value.d
    if kind == c'I':
        return value.I
    if kind == c'H':
        return value.H
    if size == 8:
        return <double>value.q if kind == c'q' else <double>value.Q
    return value.b if kind == c'b' else value.h


cdef inline int keep(Scanner scanner, const Field* field, double value, bint text) except -1:
    if field.kept == c'f':
        (<Column>field.values).add_float(value)
    elif field.kept == c'd':
        (<Column>field.values).add_double(value)
    elif field.kept == c'i' and INT32_MIN <= value <= INT32_MAX:
        (<Column>field.values).add_int(<int32_t>value)
    elif field.kept == c'B' and 0 <= value <= 255:
        (<Column>field.values).extend(1)[0] = <uint8_t>value
    elif field.kept:
        raise LoadError(f"{place(scanner, text)}: {value:.0f} is out of range")
    return 0


cdef str place(Scanner scanner, bint text):
    return f"line {scanner.line}" if text else f"byte {scanner.offset}"


cdef inline int keep_length(Scanner scanner, const Field* field, double length, bint text) except -1:
    if not 0 <= length <= INT32_MAX:
        raise LoadError(f"{place(scanner, text)}: a list cannot have {length:.0f} items")
    if field.kept:
        (<Column>field.lengths).add_int(<int32_t>length)
    return <int32_t>length


cdef double marked_number(Scanner scanner) except? -1:
    cdef const unsigned char* letter = <const unsigned char*>scanner.at
    cdef bint has_point = False
    while not scanner.ends_word(letter):
        has_point, letter = has_point or letter[0] == c'.', letter + 1
    cdef double value = max(scanner.number(), 0) + 0.0
    return -value if has_point else value


cdef inline int text_field(Scanner scanner, const Field* field) except -1:
    cdef int length = 0
    if field.rest_of_line:
        while scanner.on_line():
            keep(scanner, field, marked_number(scanner) if field.marks_floats else scanner.number(), True)
            length += 1
        return keep_length(scanner, field, length, True)
    length = keep_length(scanner, field, scanner.integer(), True) if field.length else 1
    for _ in range(length):
        if length > SHORT_LIST:
            scanner.next_word()
        keep(scanner, field, scanner.integer() if field.kept == c'i' else scanner.number(), True)
    return 0


cdef inline int binary_field(Scanner scanner, const Field* field, bint swap) except -1:
    cdef int length = 1
    if field.length:
        length = keep_length(scanner, field, binary_value(scanner, field.length, swap), False)
    cdef const unsigned char* data
    cdef bint as_stored = not swap and size_of(field.stored) == 4 and is_kept_as_stored(field)
    for _ in range(length):
        if as_stored:
            data = scanner.raw(4)
            memcpy((<Column>field.values).extend(4), data, 4)
        else:
            keep(scanner, field, binary_value(scanner, field.stored, swap), False)
    return 0


cdef int binary_rows(Scanner scanner, const Field* fields, int width, int64_t count, bint swap) except -1:
    cdef int64_t copied, single
    cdef int i
    while count:
        copied = copy_like_rows(scanner, fields, width, count, swap)
        single = min(count - copied, SHORT_RUN if copied < SHORT_RUN else 1)
        for _ in range(single):
            for i in range(width):
                binary_field(scanner, &fields[i], swap)
        count -= copied + single
    return 0


cdef int64_t text_rows(Scanner scanner, const Field* fields, int width, int64_t count) except -1:
    cdef int64_t row, overfull = 0
    cdef int i
    for row in range(count):
        if not scanner.next_word():
            raise LoadError(f"line {scanner.line}: the file ends after {row} of {count} rows")
        for i in range(width):
            text_field(scanner, &fields[i])
        if scanner.on_line():
            overfull = overfull or scanner.line
            scanner.next_line()
    return overfull


cdef char code(str kind):
    return ord(kind) if kind else 0


def scan_table(Scanner scanner not None, int64_t count, tuple fields not None, str byte_order):
    """Reads `count` rows into the columns of `fields`. The byte order is "little", "big", or None for text.

    Gives the first line that holds more values than there are fields, or 0.
    """
    if not fields:
        return 0
    cdef int i, width = len(fields)
    cdef bint text = byte_order is None, swap = byte_order != sys.byteorder
    cdef Column values, lengths
    cdef Field* plan = <Field*>calloc(width, sizeof(Field))
    if plan == NULL:
        raise MemoryError
    try:
        for i, field in enumerate(fields):
            values, lengths = field.values, field.lengths
            plan[i] = Field(
                code(field.stored), code(field.length), code(field.kept), text and field.rest_of_line,
                field.marks_floats,
                <void*>values, <void*>lengths,
            )
        return text_rows(scanner, plan, width, count) if text else binary_rows(scanner, plan, width, count, swap)
    finally:
        free(plan)


def scan_numbers(Scanner scanner not None):
    """All that is left of the text, as float64."""
    cdef Column values = Column()
    while scanner.next_word():
        values.add_double(scanner.number())
    return values.take("d")
