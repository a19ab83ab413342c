"""Finds the files that a URDF file names, by path or by ROS package."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pyraster.errors import LoadError
from pyraster.io.source import Source, read_file

# Gazebo writes model://, and a file that was half expanded from Xacro keeps $(find name).
_IN_PACKAGE = re.compile(r"(?:(?:package|model):/+([^/]+)|(?:file://)?\$\(find +([^)]+?) *\))/+(.*)", re.DOTALL)
_PACKAGE_NAME = re.compile(rb"<name>\s*([\w-]+)\s*</name>")
_MANIFEST_BYTES = 1 << 16


def find_file(source: Source, reference: str) -> Path:
    """As `Source.find`, which also keeps it inside the root."""
    try:
        return _find(source, reference)
    except LoadError:
        if unquote(reference) != reference:
            with contextlib.suppress(LoadError):
                return _find(source, unquote(reference))
        raise


def _find(source: Source, reference: str) -> Path:
    found = _IN_PACKAGE.fullmatch(reference.strip().replace("\\", "/"))
    if found is None:
        return _find_by_path(source, reference.strip())
    package, rest = found[1] or found[2], found[3]
    if package in source.packages:
        folder = source.packages[package]
        if path := source.exactly(folder / rest):
            return path
        where = "" if source.allows(folder / rest) else f", because it leads outside the root {str(source.root)!r}"
        raise LoadError(f"{reference!r} was not found in the package's folder {str(folder)!r}{where}")
    for folder in _package_folders(source, package):
        if path := source.exactly(folder / rest):
            return path
    where = "around the file" if source.root is None else f"inside the root {str(source.root)!r}"
    raise LoadError(
        f"{reference!r} was not found {where}; if the package is elsewhere, "
        f"give packages={{{package!r}: folder}} (--package {package}=FOLDER)"
    )


def _find_by_path(source: Source, reference: str) -> Path:
    """A file in urdf/ often names its meshes from the package's folder, which is the one above."""
    if source.folder is not None and "//" not in reference.replace("\\", "/"):
        for folder in (source.folder, source.folder.parent):
            if path := source.exactly(folder / reference.replace("\\", "/")):
                return path
    return source.find(reference)


def _package_folders(source: Source, package: str) -> Iterator[Path]:
    """Where the package may be, with the surest places first."""
    around = [] if source.folder is None else [folder := source.folder.resolve(), *folder.parents]
    yield from (folder / package for folder in around)
    for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for entry in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield Path(entry) if Path(entry).name == package else Path(entry, below, package)
    # A download seldom keeps its package's name. But another package may well have a mesh of the same name.
    for folder in around:
        name = _manifest_name(source, folder)
        if name in (None, package):
            yield folder
        if name is not None:
            return


def _manifest_name(source: Source, folder: Path) -> str | None:
    """The name of the package whose folder this is."""
    with contextlib.suppress(LoadError, OSError, RuntimeError):
        manifest = folder / "package.xml"
        if source.allows(manifest) and manifest.is_file():
            found = _PACKAGE_NAME.search(read_file(manifest, _MANIFEST_BYTES))
            return found[1].decode() if found else None
    return None
