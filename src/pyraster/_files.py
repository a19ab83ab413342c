"""Writing a file so that nobody ever sees a part of it."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_UNFINISHED = ".partial"


class _CheckedFile(io.BufferedRandom):
    """Hides its descriptor. Given one, Pillow and NumPy write to it directly, and can miss a short write."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, durable: bool = False) -> Iterator[BinaryIO]:
    """Yields a seekable file, whose content goes to `path` only if the block ends without an error.

    As with `open`, links are followed, permissions stay as they are and a read-only file is refused. With `durable`,
    the content is on the disk before it takes the name.
    """
    try:
        if is_stream(Path(path)):
            content = io.BytesIO()
            yield content
            Path(path).write_bytes(content.getbuffer())
        else:
            with _replacing(Path(os.path.realpath(path)), durable) as file:
                yield file
    except OSError as error:
        if error.errno and str(error.filename or _UNFINISHED).endswith(_UNFINISHED):
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        raise


def is_stream(path: Path) -> bool:
    """Whether this is a pipe, a device or an open descriptor such as /dev/stdout, which must not be replaced."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    if not stat.S_ISREG(mode):
        return not stat.S_ISDIR(mode)
    while True:  # the links end, or stat would have failed
        folder = path.parent.resolve()
        if folder.name == "fd" and folder.parts[1] in ("dev", "proc"):
            return True
        if not path.is_symlink():
            return False
        path = folder / path.readlink()


@contextmanager
def _replacing(target: Path, durable: bool) -> Iterator[BinaryIO]:
    partial = target.parent / f".{os.urandom(8).hex()}{_UNFINISHED}"
    old = target.stat() if target.exists() else None
    if old:
        os.close(os.open(target, os.O_WRONLY))  # raises for a read-only file, which renaming would replace
    mode = old.st_mode & 0o777 if old else 0o666
    raw = io.FileIO(os.fspath(partial), "x+", opener=lambda name, flags: os.open(name, flags, mode))
    try:
        with _CheckedFile(raw) as file:
            if old:
                _copy_permissions(target, old, partial)
            yield file
            if durable:
                file.flush()
                os.fsync(raw.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _copy_permissions(source: Path, status: os.stat_result, target: Path) -> None:
    """As far as this user and this file system allow: only root can give a file away, and FAT has no modes."""
    import shutil  # here, because it is slow to import

    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(target, owner, group)
    with suppress(OSError):
        shutil.copystat(source, target)  # access control lists too; the writes that follow set the time again


def remove_unfinished(folder: Path) -> None:
    """Removes what `atomic_write` left there when its process was killed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") and entry.name.endswith(_UNFINISHED):
                Path(entry).unlink(missing_ok=True)
