"""Hands trimesh the formats that only it reads."""

from __future__ import annotations

from functools import partial
from typing import Any

from pyraster._extras import install_advice
from pyraster.errors import LoadError
from pyraster.images import material_maps, stills
from pyraster.io.formats import READERS, TRIMESH_SUFFIXES
from pyraster.io.limits import FileLimitError
from pyraster.io.model import Model
from pyraster.io.source import Source
from pyraster.io.trimesh_scenes import convert
from pyraster.io.trimesh_sizes import spend_on_file
from pyraster.materials.texture import Texture

_STANDS_FOR = "pyraster.texture"  # the key of a PNG's text chunk


def read(source: Source, suffix: str) -> Model:
    unknown = LoadError(f"neither its name nor its content is that of a model; the formats are {', '.join(READERS)}")
    try:
        import trimesh
    except ImportError:
        missing = LoadError(f".{suffix} files need {install_advice('trimesh')}")
        raise missing if suffix in TRIMESH_SUFFIXES else unknown from None
    if suffix not in (*TRIMESH_SUFFIXES, *trimesh.available_formats()):
        raise unknown
    textures = _Textures(source)

    class Resolver(trimesh.resolvers.Resolver):
        """Keeps trimesh to our rules for finding files, and to the root."""

        def __init__(self, folder: str = "") -> None:
            self._folder = folder

        def get(self, name: str) -> bytes:
            try:
                # COLLADA asks only for images.
                return textures.stand_in(name) if suffix == "dae" else source.read(self._folder + name)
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
        return convert(scene, textures.make)
    except ImportError as error:
        raise LoadError(f"{error}; .{suffix} files need {install_advice('trimesh')}") from error
    except (MemoryError, FileLimitError):
        raise
    except Exception as error:  # its readers let through whatever a damaged file sets off
        raise LoadError(f"trimesh cannot read it: {type(error).__name__}: {error}") from error


class _Textures:
    """Has the images beside a model decoded by our reader: trimesh drops, in silence, those that Pillow refuses.

    For each image, trimesh is given a PNG of one pixel that carries the image's name.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, bytes] = {}
        self._textures: dict[tuple[str, bool], Texture] = {}

    def stand_in(self, name: str) -> bytes:
        if name not in self._files:
            self._files[name] = self._source.read(name)
        return stills.labelled_pixel(_STANDS_FOR, name)

    def make(self, image: Any, *, srgb: bool) -> Texture:
        name = str(image.info.get(_STANDS_FOR))
        if name not in self._files:  # it came from inside an archive
            return Texture(image, srgb=srgb)
        if (name, srgb) not in self._textures:
            self._source.budget.spend_on_image(name, self._files[name])
            decode = partial(material_maps.decode, self._files[name])
            self._textures[name, srgb] = Texture._deferred(decode, name, srgb=srgb)
        return self._textures[name, srgb]
