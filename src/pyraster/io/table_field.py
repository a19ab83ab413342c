"""What one value or list in the rows of a PLY or OFF file is, and where it goes."""

from __future__ import annotations

from dataclasses import dataclass, field

from pyraster.io.column import Column


@dataclass
class Field:
    """One value or list in each row. Types are NumPy's character codes, and fields may share a column."""

    stored: str
    length: str = ""  # the type of a list's length
    kept: str = ""  # "B", "i", "f" or "d"; empty to skip the field
    rest_of_line: bool = False  # as text, the list has no length before it and ends with the line
    marks_floats: bool = False  # in such a list, a number with a decimal point is kept as negative, and no other is
    values: Column = field(default_factory=Column)
    lengths: Column = field(default_factory=Column)
