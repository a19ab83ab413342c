"""Reads the rows of a PLY or OFF file, if the file is large enough to hold them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import Array
from pyraster.io.limits import check_limit
from pyraster.io.scanner import Scanner
from pyraster.io.source import Source
from pyraster.io.table_field import Field
from pyraster.io.table_scan import scan_table


def read_table(scanner: Scanner, name: str, count: int, fields: Sequence[Field], byte_order: str | None) -> int:
    """Fills the fields' columns. Gives the first line with more values than fields, or 0."""
    if byte_order is None:
        least = count * 2 * sum(not each.rest_of_line for each in fields) - 1
    else:
        least = count * sum(np.dtype(each.length or each.stored).itemsize for each in fields)
    if count < 0 or least > scanner.remaining:
        raise LoadError(
            f"the header declares {count} {name} rows, which the {scanner.remaining} bytes after byte "
            f"{scanner.offset} cannot hold: the file is truncated, or the count is wrong"
        )
    check_limit(f"{name} rows", count)
    try:
        return scan_table(scanner, count, tuple(fields), byte_order)
    except LoadError as error:
        raise type(error)(f"{error}, in the {name} rows") from None


def check_end(source: Source, scanner: Scanner, byte_order: str | None, face_sizes: Array) -> None:
    """Faces of under three corners show that rows were read from the wrong place. Otherwise it is harmless."""
    offset = scanner.offset
    if (byte_order or scanner.next_word()) and not scanner.only_padding_remains():
        place = f"byte {offset}" if byte_order else f"line {scanner.line}"
        fault = f"{place}: there is more data than the counts in the header declare"
        if face_sizes.min(initial=3) < 3:
            raise LoadError(fault)
        source.warn(f"{fault}, and it is passed over")
