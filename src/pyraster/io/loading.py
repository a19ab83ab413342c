"""Opens a model file and hands it to the reader of its format."""

from __future__ import annotations

import codecs
import contextlib
import importlib
import io
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from pyraster import _checks
from pyraster.errors import LoadError, PyrasterWarning
from pyraster.io.budget import Budget
from pyraster.io.formats import HEAD_BYTES, READERS, format_of
from pyraster.io.limits import MAX_DECODED_BYTES
from pyraster.io.model import Model
from pyraster.io.source import Source

_MOST_WARNINGS = 20


def load(
    path: str | os.PathLike[str] | BinaryIO,
    *,
    root: str | os.PathLike[str] | None = None,
    format: str | None = None,
    scene: int | None = None,
    max_decoded_bytes: int = MAX_DECODED_BYTES,
    packages: Mapping[str, str | os.PathLike[str]] | None = None,
    collision: bool = False,
) -> Model:
    """Reads glTF, GLB, OBJ, STL, PLY, OFF, COLLADA, 3MF or URDF; with their extras, also Draco and trimesh's formats.

    A URDF file gives a `Robot`. A part that is broken or unknown is left out, with a `PyrasterWarning` that names it.

    Args:
        path: A path, or a file open in binary mode, which is read from where it stands and left open.
        root: A folder outside which the model may refer to no file. A file with no path looks for its textures here.
        format: A suffix such as "obj". By default it is the name's, and failing that it is told from the content.
        scene: The number of a glTF or COLLADA file's scene, in place of its default one.
        max_decoded_bytes: The most that its textures and other compressed data may expand to. The default is 2 GiB.
        packages: The folder for each of a URDF file's `package://` names. Others are looked for around the file.
        collision: Gives a robot its collision shapes in place of its visuals.

    Raises:
        LoadError: The file is missing, cut short or has nothing usable. The message gives the place and the cause.
            Past a limit, it is also a `LimitError`.
    """
    if root is not None and not Path(root).is_dir():
        raise ValueError(f"root must be a folder, got {root!r}")
    confined = None if root is None else Path(root).resolve()
    location = _location(path)
    label = "the file" if location is None else str(location)
    if format is not None:
        format = _checks.instance("format", format, str).lower().removeprefix(".")
    scene = None if scene is None else _checks.integer("scene", scene, 0)
    budget = Budget(_checks.integer("max_decoded_bytes", max_decoded_bytes, 0))
    folders, collision = _package_folders(packages), _checks.boolean("collision", collision)
    try:
        # Wild numbers are reported by the checks on what comes of them.
        with _opened(path) as file, np.errstate(all="ignore"):
            start = file.tell()
            size = file.seek(0, os.SEEK_END) - start
            file.seek(start)
            folder = confined if location is None else location.absolute().parent
            source = Source(file, size, folder, confined, scene, budget, packages=folders, collision=collision)
            model = read_model(source, format or (location.suffix[1:].lower() if location else ""))
    except LoadError as error:
        raise type(error)(f"{label}: {error}") from error.__cause__
    except ValueError as error:  # a value that the scene's own classes refuse
        raise LoadError(f"{label}: {error}") from error
    except (OSError, EOFError) as error:
        raise LoadError(f"{label}: {getattr(error, 'strerror', None) or error}") from error
    model.name = None if location is None else location.name
    model._files = tuple(source.found)
    for message in _shortened(source.warnings):
        warnings.warn(f"{label}: {message}", PyrasterWarning, stacklevel=2)
    return model


def _package_folders(packages: object) -> dict[str, Path]:
    if packages is None:
        return {}
    if not isinstance(packages, Mapping):
        raise TypeError(f"packages must map names to folders, got {type(packages).__name__}")
    for name, folder in packages.items():
        if not isinstance(name, str) or not isinstance(folder, (str, os.PathLike)) or not Path(folder).is_dir():
            raise ValueError(f"packages must map names to folders that exist, got {name!r}: {folder!r}")
    return {name: Path(folder).absolute() for name, folder in packages.items()}


def _location(path: object) -> Path | None:
    if not isinstance(path, (str, os.PathLike)):
        if not hasattr(path, "read") or isinstance(path, io.TextIOBase):
            raise TypeError(f"path must be a path or a file open in binary mode, got {type(path).__name__}")
        path = getattr(path, "name", None)
    return Path(path) if isinstance(path, (str, os.PathLike)) else None


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    with Path(path).open("rb") if isinstance(path, (str, os.PathLike)) else contextlib.nullcontext(path) as file:
        is_stream = isinstance(file, io.BufferedIOBase) and file.seekable()
        yield file if is_stream else io.BytesIO(file.read())


def read_model(source: Source, suffix: str) -> Model:
    if source.size <= 0:
        raise LoadError("it is empty")
    start = source.peek(HEAD_BYTES)
    if start.removeprefix(codecs.BOM_UTF8).startswith(b"version https://git-lfs"):
        raise LoadError("it is a Git LFS pointer, not the model; fetch that with `git lfs pull`")
    own = format_of(suffix, start, source.size)
    if own in READERS:
        model: Model = importlib.import_module(f"pyraster.io.{READERS[own]}").read(source)
    else:
        from pyraster.io import trimesh_files

        model = trimesh_files.read(source, suffix)
    if not model.children or (source.has_losses and not model._draws_anything()):
        raise LoadError(": ".join(filter(None, ["it holds nothing to draw", "; ".join(_shortened(source.warnings))])))
    return model


def _shortened(messages: list[str]) -> list[str]:
    if len(messages) <= _MOST_WARNINGS:
        return messages
    return [*messages[: _MOST_WARNINGS - 1], f"it has {len(messages) - _MOST_WARNINGS + 1:,} more faults"]
