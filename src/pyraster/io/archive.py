"""The files in a zip archive, unpacked in memory and within the budget. No name in it reaches the file system."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from pyraster.errors import LoadError
from pyraster.io.limits import WholeFileError
from pyraster.io.source import Source

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)


class Archive:
    def __init__(self, source: Source) -> None:
        self._budget, data = source.budget, source.file.read()
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            cause = "is truncated or damaged" if data.startswith(b"PK") else "is not the zip archive that it should be"
            raise LoadError(f"it {cause}") from None
        members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        self._members = {_key(member.filename): member for member in members}
        self._by_file_name = {posixpath.basename(key): key for key in reversed(self._members)}

    def names(self, suffix: str) -> list[str]:
        """Without the hidden files that macOS adds."""
        return [key for key in self._members if key.endswith(suffix) and not posixpath.basename(key).startswith(".")]

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def find(self, reference: str, beside: str = "") -> str:
        """The member that the member `beside` means by `reference`: as it is written, or else by its last part."""
        key = _key(posixpath.join(posixpath.dirname(beside), reference))
        found = key if key in self._members else self._by_file_name.get(posixpath.basename(key))
        if found is None:
            raise LoadError(f"{reference!r} is not in the archive")
        return found

    def read(self, name: str) -> bytes:
        """`name` comes from `find` or `names`."""
        member = self._members[name]
        self._budget.spend(f"unpacking {member.filename!r}", member.file_size)
        # zipfile holds only these two methods to the size that is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise WholeFileError(f"{member.filename!r} is encrypted, or packed by a method other than deflate")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except _DAMAGE as error:
            raise LoadError(f"{member.filename!r} cannot be unpacked: {error}") from None


def _key(name: str) -> str:
    return posixpath.normpath("/" + unquote(name).replace("\\", "/").lstrip("/")).casefold()
