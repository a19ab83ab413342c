"""A model file that is being read, and the other files that it refers to."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from pyraster.errors import LoadError, PyrasterError
from pyraster.io.budget import Budget
from pyraster.io.limits import MAX_DECODED_BYTES, WholeFileError
from pyraster.io.scanner import Scanner

Listings = dict[Path, dict[str, Path]]  # the entries of folders, by their names in folded case


@dataclass
class Source:
    file: BinaryIO  # at the model's first byte
    size: int
    folder: Path | None  # where references start from
    root: Path | None  # resolved; nothing outside it is read
    scene: int | None = None  # the one asked for, in a format that has several
    budget: Budget = field(default_factory=lambda: Budget(MAX_DECODED_BYTES))
    listings: Listings = field(default_factory=dict)
    packages: dict[str, Path] = field(default_factory=dict)  # the folders of a robot's ROS packages
    collision: bool = False  # a robot's collision shapes are wanted, and not its visuals
    is_part: bool = False  # it is a robot's mesh, of which only the shapes are wanted
    found: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_losses: bool = False  # some part was left out
    _said: set[str] = field(default_factory=set)
    _already_read: set[Path] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.warnings.append(message)

    def lose(self, message: str) -> None:
        """Warns of a broken part. If nothing is left to draw in the end, this is the reason for refusing the file."""
        self.has_losses = True
        self.warn(message)

    def forgiving(self, part: str) -> _Forgiving:
        """A fault in the `with` block costs `part` and one warning, unless it is a fault of the whole file."""
        return _Forgiving(self, part)

    def for_part(self, file: BinaryIO, path: Path) -> Source:
        """For a model file that this one names. It has the same root and budget, and warnings of its own."""
        shared = {name: getattr(self, name) for name in ("budget", "listings", "found", "_already_read")}
        return Source(file, path.stat().st_size, path.parent, self.root, is_part=True, **shared)

    def peek(self, size: int) -> bytes:
        start = self.file.tell()
        data = self.file.read(size)
        self.file.seek(start)
        return data

    def scanner(self, *, continuations: bool = False) -> Scanner:
        return Scanner(self.file, self.size, continuations)

    def find(self, reference: str, beside: Path | None = None) -> Path:
        """The file that `reference` names, from the folder `beside` or else the model's.

        Models come from other machines: backslashes, the wrong case and folders that are not here are all forgiven.
        """
        if self.folder is None:
            raise LoadError(f"{reference!r} cannot be found from a file with no path; give its folder as root=")
        outside = False
        folders = [beside, self.folder] if beside else [self.folder]
        spellings = dict.fromkeys([reference, reference.replace("\\ ", " ")])  # some escape spaces as a shell does
        for candidate in (each for spelling in spellings for each in _candidates(spelling, folders)):
            try:
                path = self._match(candidate)
                if path is None:
                    continue
                if not self.allows(path):
                    outside = True
                elif path.is_file():
                    self.found.append(path)
                    return path
            except (OSError, ValueError, RuntimeError):  # too long, a zero byte, or a loop of links
                continue
        if outside:
            raise LoadError(f"{reference!r} was not found inside the root {str(self.root)!r}, and leads outside it")
        if re.match(r"(?!file:)\w\w+://", reference):
            raise LoadError(f"{reference!r} is an address, and loading never uses the network; put it beside the model")
        raise LoadError(f"{reference!r} was not found")

    def exactly(self, candidate: Path) -> Path | None:
        """The file at this path, if there is one inside the root. Only the wrong case is forgiven."""
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            path = self._match(candidate)
            if path is not None and self.allows(path) and path.is_file():
                self.found.append(path)
                return path
        return None

    def read(self, reference: str, beside: Path | None = None, size: int | None = None) -> bytes:
        """The bytes of the file that `find` gives: at most `size` of them."""
        path = self.find(reference, beside)
        data, real = read_file(path, size), path.resolve()
        if real in self._already_read:
            self.budget.spend(f"reading {reference!r} again", len(data))
        self._already_read.add(real)
        return data

    def read_uri(self, uri: str, size: int | None = None) -> bytes:
        try:
            return self.read(unquote(uri), size=size)
        except WholeFileError:
            raise
        except LoadError:
            return self.read(uri, size=size)  # not every exporter escapes a percent sign

    def allows(self, path: Path) -> bool:
        return self.root is None or path.resolve().is_relative_to(self.root)

    def _match(self, path: Path) -> Path | None:
        """`path` as the file system spells it. One outside the root comes back unexamined."""
        if not self.allows(path) or path.exists():
            return path
        parent = self._match(path.parent) if path.parent != path else None
        if parent is None or not self.allows(parent) or not parent.is_dir():
            return None
        if parent not in self.listings:  # of names that differ only in case, the first in sorted order is taken
            self.listings[parent] = {entry.name.casefold(): entry for entry in sorted(parent.iterdir(), reverse=True)}
        return self.listings[parent].get(path.name.casefold())


@dataclass(slots=True)
class _Forgiving:
    """Not a generator, which takes several times as long for each of a large file's parts."""

    source: Source
    part: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, (PyrasterError, ValueError)) or isinstance(error, WholeFileError):
            return False
        self.source.lose(f"{self.part} is left out: {str(error).removeprefix(f'{self.part}: ')}")
        return True


def readable(text: str) -> str:
    """Text is read with its bytes that are not UTF-8 kept, to find files by. This spells them out, for a name."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def read_file(path: Path, size: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            stored = os.fstat(file.fileno()).st_size
            return file.read(stored if size is None else min(size, stored))
    except OSError as error:
        raise LoadError(f"{path.name!r} cannot be read: {error.strerror}") from None


def _candidates(reference: str, folders: list[Path]) -> Iterator[Path]:
    text = reference.replace("\\", "/").removeprefix("file://")
    if "//" not in text[:8]:  # on Windows, //host/share would reach the network
        yield from (folder / text for folder in folders)
    parts = [part for part in re.split("[/:]", text) if part not in ("", ".", "..")][-8:]
    for start in range(len(parts)):
        yield from (folder.joinpath(*parts[start:]) for folder in folders)
