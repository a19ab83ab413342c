"""Copies binary rows in bulk while their lists are equally long, as they are in nearly every scan."""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from pyraster.io.column cimport Column
from pyraster.io.fields cimport Field, is_kept_as_stored, size_of
from pyraster.io.scanner cimport Scanner

cdef enum:
    MOST_PIECES = 32

cdef struct Piece:  # bytes that are neighbours both in a row and in their column
    void* column
    int start, size, item_size
    int column_start, column_size  # within what one row adds to the column

cdef struct RowPlan:
    Piece[MOST_PIECES] pieces
    int[MOST_PIECES] length_at  # of each list
    void* lengths[MOST_PIECES]  # their Columns, or NULL
    int piece_count, list_count, size


cdef bint plan_row(const unsigned char* row, Py_ssize_t room, const Field* fields, int width, RowPlan* out) noexcept:
    """False if the row runs past `room`, or has values to convert or a list's length of more than a byte."""
    cdef const Field* field
    cdef Piece* piece = NULL
    cdef int i, j, size
    out.piece_count = out.list_count = out.size = 0
    for i in range(width):
        field, size = &fields[i], size_of(fields[i].stored)
        if out.size >= room or max(out.piece_count, out.list_count) == MOST_PIECES:
            return False
        if field.length:
            if size_of(field.length) != 1 or row[out.size] > 127:
                return False
            out.length_at[out.list_count] = out.size
            out.lengths[out.list_count] = field.lengths if field.kept else NULL
            out.list_count += 1
            size *= row[out.size]
            out.size += 1
        if field.kept and not is_kept_as_stored(field):
            return False
        if piece and piece.column == field.values and piece.start + piece.size == out.size:
            piece.size += size
        elif field.kept:
            piece = &out.pieces[out.piece_count]
            piece[0] = Piece(field.values, out.size, size, size_of(field.stored), 0, 0)
            out.piece_count += 1
        out.size += size
    for i in range(out.piece_count):
        for j in range(out.piece_count):
            if out.pieces[j].column == out.pieces[i].column:
                out.pieces[i].column_size += out.pieces[j].size
                out.pieces[i].column_start += out.pieces[j].size if j < i else 0
    return out.size <= room


cdef inline void copy(char* to, int to_step, const unsigned char* source, int step, int size, int count) noexcept:
    for _ in range(count):
        memcpy(to, source, size)
        to, source = to + to_step, source + step


cdef void reverse_items(char* data, Py_ssize_t count, int size) noexcept:
    cdef uint32_t* words = <uint32_t*>data
    cdef Py_ssize_t i
    for i in range(count * (size // 4)):
        words[i] = words[i] >> 24 | (words[i] >> 8 & 0xFF00) | (words[i] & 0xFF00) << 8 | words[i] << 24
    for i in range(count if size == 8 else 0):
        words[2 * i], words[2 * i + 1] = words[2 * i + 1], words[2 * i]


cdef int64_t copy_like_rows(Scanner scanner, const Field* fields, int width, int64_t most, bint swap) except -1:
    """Takes the rows in the window that are laid out as the next one is, and gives their number."""
    cdef RowPlan plan
    cdef const unsigned char* rows = scanner.at
    if not plan_row(rows, scanner.end - rows, fields, width, &plan):
        return 0
    cdef int i, row, step = plan.size, count = min(most, (scanner.end - rows) // plan.size)
    cdef const unsigned char* source
    for i in range(plan.list_count):
        source, row = rows + plan.length_at[i], 1
        while row < count and source[row * step] == source[0]:
            row += 1
        count = row
    # The rest of the table is likely to be the same, and the file is known to have room for this much of it.
    cdef int64_t expected = min(most, scanner.remaining // step)
    cdef int32_t* lengths
    cdef int32_t length
    for i in range(plan.list_count):
        if plan.lengths[i]:
            (<Column>plan.lengths[i]).reserve(4 * expected)
            lengths, length = <int32_t*>(<Column>plan.lengths[i]).extend(4 * count), rows[plan.length_at[i]]
            for row in range(count):
                lengths[row] = length
    cdef Piece piece
    cdef Column column
    cdef char* added
    for i in range(plan.piece_count):
        piece = plan.pieces[i]
        if not piece.size:
            continue
        column, source = <Column>piece.column, rows + piece.start
        if not piece.column_start:
            column.reserve(expected * piece.column_size)
            column.extend(count * piece.column_size)
        added = column.data + column.size - count * piece.column_size
        # A constant size lets the compiler copy without a call.
        if piece.size == step:
            memcpy(added, source, count * step)
        elif piece.size == 12:
            copy(added + piece.column_start, piece.column_size, source, step, 12, count)
        elif piece.size == 4:
            copy(added + piece.column_start, piece.column_size, source, step, 4, count)
        elif piece.size == 3:
            copy(added + piece.column_start, piece.column_size, source, step, 3, count)
        else:
            copy(added + piece.column_start, piece.column_size, source, step, piece.size, count)
        if swap and piece.column_start + piece.size == piece.column_size:
            reverse_items(added, count * piece.column_size // piece.item_size, piece.item_size)
    scanner.at += count * step
    return count
