"""Keeps a command from writing over the files that it was given, or that those name."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path


class Inputs:
    """Files are compared by identity, so links and other spellings of a path make no difference."""

    def __init__(self, models: Sequence[Path], images: Iterable[Path], arguments: argparse.Namespace) -> None:
        self._unsearched, self._root, self._packages = models, arguments.root, dict(arguments.package)
        self._reasons: dict[tuple[int, int] | None, str] = {}
        self.add([*models, *images], "is one of the inputs")

    def add(self, paths: Iterable[Path], reason: str) -> None:
        for path in paths:
            self._reasons.setdefault(_identity(path), reason)

    def check(self, target: Path, option: str) -> None:
        """Raises ValueError if writing `target`, which `option` chose, would replace an input."""
        identity = _identity(target)
        if identity is not None:
            self._search_models()
            if identity in self._reasons:
                raise ValueError(
                    f"{target} {self._reasons[identity]}, so it is kept: choose another place with {option}"
                )

    def _search_models(self) -> None:
        """This reads every model, so it waits until there is a file to replace."""
        from pyraster.io.references import named_files
        from pyraster.io.source import Listings

        listings: Listings = {}
        for model in self._unsearched:
            self.add(named_files(model, self._root, listings, self._packages), f"is a file that {model} names")
        self._unsearched = ()


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = Path(os.path.realpath(path)).stat()  # `new/../a.png` is `a.png`, even before `new` is made
    except OSError:
        return None
    return status.st_dev, status.st_ino
