"""Finds the line of the user's own code that a mistake in a shader is on."""

from __future__ import annotations

import dis
import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyraster.errors import LimitError, ShaderError

if TYPE_CHECKING:
    import traceback

_NOT_THE_USERS = ("pyraster", "numpy")


def located(error: Exception, stage: Callable[..., Any]) -> Exception:
    """An error that ends with the file, the line's number and its text."""
    import traceback

    frames = [
        traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_USERS
    ]
    place = "".join(traceback.format_list(frames[-1:] or _return_statement(stage)))
    cause = str(error) if isinstance(error, (ShaderError, LimitError)) else f"{type(error).__name__}: {error}"
    kind = LimitError if isinstance(error, LimitError) else ShaderError
    return kind(f"{cause}\n{place}".rstrip()).with_traceback(error.__traceback__)


def _return_statement(stage: Callable[..., Any]) -> list[traceback.FrameSummary]:
    """The function's last return statement, which is blamed for a mistake in what was returned."""
    import traceback

    while isinstance(stage, functools.partial):
        stage = stage.func
    function = inspect.unwrap(stage) if hasattr(stage, "__code__") else type(stage).__call__
    code = getattr(function, "__code__", None)
    if code is None:
        return []
    returns = [step.positions for step in dis.get_instructions(code) if step.opname.startswith("RETURN_")]
    line = max((place.lineno or 0 for place in returns if place), default=code.co_firstlineno)
    return [traceback.FrameSummary(code.co_filename, line, code.co_name)]
