"""Hands trimesh the formats that only it reads."""

from __future__ import annotations

from typing import Any

from pyraster._extras import install_advice
from pyraster.errors import LoadError
from pyraster.io.formats import READERS, TRIMESH_SUFFIXES
from pyraster.io.limits import FileLimitError
from pyraster.io.model import Model
from pyraster.io.source import Source
from pyraster.io.trimesh_scenes import from_trimesh
from pyraster.io.trimesh_sizes import spend_on_file


def read(source: Source, suffix: str) -> Model:
    unknown = LoadError(f"neither its name nor its content is that of a model; the formats are {', '.join(READERS)}")
    try:
        import trimesh
    except ImportError:
        missing = LoadError(f".{suffix} files need {install_advice('trimesh')}")
        raise missing if suffix in TRIMESH_SUFFIXES else unknown from None
    if suffix not in (*TRIMESH_SUFFIXES, *trimesh.available_formats()):
        raise unknown

    class Resolver(trimesh.resolvers.Resolver):
        """Keeps trimesh to our rules for finding files, and to the root."""

        def __init__(self, folder: str = "") -> None:
            self._folder = folder

        def get(self, name: str) -> bytes:
            try:
                return source.read(self._folder + name)
            except LoadError as error:
                source.warn(str(error))
                raise

        def namespaced(self, namespace: str) -> Resolver:
            return Resolver(f"{self._folder}{namespace}/")

        def keys(self) -> list[str]:
            return []

        def write(self, name: str, data: Any) -> None:
            raise PermissionError("loading writes no files")

    try:
        spend_on_file(source.budget, f".{suffix}", source.peek(source.size))
        scene = trimesh.load_scene(source.file, file_type=suffix, resolver=Resolver(), process=False)
        source.budget.spend("what it refers to", 0)  # trimesh ignores the resolver's errors
        return from_trimesh(scene)
    except ImportError as error:
        raise LoadError(f"{error}; .{suffix} files need {install_advice('trimesh')}") from error
    except (MemoryError, FileLimitError):
        raise
    except Exception as error:  # its readers let through whatever a damaged file sets off
        raise LoadError(f"trimesh cannot read it: {type(error).__name__}: {error}") from error
