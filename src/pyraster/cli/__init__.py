"""The `pyraster` command. Each subcommand is a module with `configure(parser)` and `run(arguments) -> status`."""

from __future__ import annotations

import argparse
import functools
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from pyraster import __version__
from pyraster.cli import convert, demo, inspect, render, view
from pyraster.cli.reporting import FAILURES, describe, report
from pyraster.errors import PyrasterWarning

_COMMANDS = {"render": render, "convert": convert, "demo": demo, "inspect": inspect, "view": view}
# How long a thread that decodes an image may wait for the GIL after each call of zlib. Python's default is 5 ms.
_SWITCH_SECONDS = 2e-4


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Each argument makes a formatter, and one with no width imports shutil and three compressors to find it.
        super().__init__(formatter_class=functools.partial(argparse.HelpFormatter, width=80), **options)

    def format_help(self) -> str:
        self.formatter_class = argparse.HelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        report("error", f"{message} (see {self.prog} --help)")
        self.exit(2)


def command() -> NoReturn:
    """`main` as a whole process, with the settings that would be wrong to make in another program's."""
    gc.freeze()  # what has been imported stays to the end, so no collection need search it
    sys.setswitchinterval(_SWITCH_SECONDS)
    status = main()
    gc.freeze()  # the system takes back the scene faster than the last collection would
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Gives the exit status: 0 for success, 1 if anything failed, 2 for wrong usage and 130 after Ctrl-C."""
    parser = _Parser(prog="pyraster", description="Renders 3D models with no GPU, driver or display.")
    parser.add_argument("--version", action="version", version=f"pyraster {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # names from files may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("always", PyrasterWarning)
        warnings.showwarning = lambda message, *_, **__: report("warning", str(message))
        try:
            return int(_COMMANDS[arguments.command].run(arguments))
        except FAILURES as error:
            report("error", describe(error))
            return 1
        except KeyboardInterrupt:
            return 130
