"""What the commands say while they work: one line for each message, and progress bars."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

from pyraster.errors import PyrasterError

T = TypeVar("T")

FAILURES = (PyrasterError, OSError, ValueError, MemoryError)  # a user's to mend, so they need no traceback
_DELAY = 0.5  # seconds
_HELD: ContextVar[list[tuple[str, str]] | None] = ContextVar("held reports", default=None)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return str(error) if isinstance(error, FAILURES) else repr(error)


def report(level: str, message: str) -> None:
    """Names come from files, so what a terminal would act on is shown escaped."""
    if (held := _HELD.get()) is not None:
        held.append((level, message))
        return
    text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
    clear_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{clear_bar}pyraster: {level}: {text}", file=sys.stderr)


@contextlib.contextmanager
def held_reports(held: list[tuple[str, str]]) -> Iterator[None]:
    """This thread's reports go into `held`, to be given later."""
    token = _HELD.set(held)
    try:
        yield
    finally:
        _HELD.reset(token)


def progress(items: Sequence[T], unit: str, *, quiet: bool) -> Iterable[T]:
    """Shows a bar on a terminal once the work has taken a while."""
    if quiet or len(items) < 2:
        return items
    from tqdm import tqdm

    return tqdm(items, unit=unit, delay=_DELAY, leave=False, disable=None)
