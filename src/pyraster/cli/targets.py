"""Finds the models that the user means, and gives each picture a name of its own."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyraster.io.formats import READERS, TRIMESH_SUFFIXES


def find_models(inputs: Sequence[Path]) -> tuple[dict[Path, Path], list[OSError]]:
    """Each model with its place below its input; and what went wrong in the search."""
    models, errors = dict[Path, Path](), list[OSError]()
    for given in inputs:
        found = [(path, path.relative_to(given)) for path in _walk(given, errors)] if given.is_dir() else None
        if found == []:
            errors.append(FileNotFoundError(0, "there is no model file in this folder", str(given)))
        for path, place in [(given, Path(given.name))] if found is None else found:
            models.setdefault(path, place)
    return models, errors


def _walk(folder: Path, errors: list[OSError]) -> Iterator[Path]:
    """Hidden files are passed over: macOS leaves one beside each model that it copies."""
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if is_model(path):
                yield path


def is_model(path: Path) -> bool:
    return path.suffix[1:].lower() in (*READERS, *TRIMESH_SUFFIXES) and path.is_file()


def name_pictures(places: Sequence[Path], suffix: str, extras: Sequence[str]) -> list[Path]:
    """`part.png`; or `part.stl.png` and `part.obj.png`; or `part.stl.png` and `part.stl-2.png`."""
    stems = Counter(_key(place.with_suffix("")) for place in places)
    # A robot often has the name of its mesh, whose picture keeps the plain name.
    mesh_stems = Counter(_key(place.with_suffix("")) for place in places if not _is_robot(place))
    taken, pictures = set[str](), []
    for place in places:
        rivals = stems if _is_robot(place) else mesh_stems
        stem = place.stem if rivals[_key(place.with_suffix(""))] == 1 else place.name
        for number in itertools.count(1):
            picture = place.with_name(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}")
            names = {_key(picture), *(_key(beside(picture, extra)) for extra in extras)}
            if not names & taken:
                break
        taken |= names
        pictures.append(picture)
    return pictures


def beside(picture: Path, output: str) -> Path:
    """Where a further output goes."""
    return picture.with_name(f"{picture.stem}.{output}.png")


def _is_robot(path: Path) -> bool:
    return path.suffix.lower() == ".urdf"


def _key(path: Path) -> str:
    return str(path).casefold()  # many file systems ignore case
