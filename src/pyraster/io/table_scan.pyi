from typing import Any

from numpy.typing import NDArray

from pyraster.io.scanner import Scanner
from pyraster.io.table_field import Field

def scan_table(scanner: Scanner, count: int, fields: tuple[Field, ...], byte_order: str | None) -> int: ...
def scan_numbers(scanner: Scanner) -> NDArray[Any]: ...
