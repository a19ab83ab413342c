"""Lists the files that a model names, without loading it.

It includes what the readers pass over, such as unused materials and unknown kinds of map, and it gives what it can
find in a damaged file. The XML formats' modules are slow to import, so they wait until one is met.
"""

from __future__ import annotations

import contextlib
import json
import mmap
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from pyraster.errors import LoadError
from pyraster.io import mtl
from pyraster.io.formats import HEAD_BYTES, format_of
from pyraster.io.source import Listings, Source, read_file

_OBJ_LIBRARY = re.compile(rb"(?i)(?:mtl|map)lib[ \t]+((?:\\\r?\n|[^\r\n])+)")
_GLTF_URI = re.compile(rb'"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.)*+")')
_PLY_TEXTURE = re.compile(rb"(?i)texturefile[ \t]+([^\r\n]+)")
_URDF_FILE = re.compile(rb"""filename\s*=\s*("[^"<]*"|'[^'<]*')""")
_DXF_TEXT = re.compile(rb"\n *1\r?\n([^\r\n]+\.\w{3,4})(?=\r?\n)")  # group 1, which holds an image's path


def named_files(model: Path, root: Path | None, listings: Listings, packages: dict[str, Path] | None) -> set[Path]:
    """Those that exist. No material library or mesh outside `root` is read. Calls may share `listings`.

    `packages` is None for a robot's mesh, which is never followed as a robot itself.
    """
    found = set[Path]()
    if not model.is_file():  # reading a pipe would leave nothing to load
        return found
    with contextlib.suppress(OSError, ValueError), model.open("rb") as file:  # loading reports these
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with data:
            kind = format_of(model.suffix[1:].lower(), data[:HEAD_BYTES], len(data))
            names = set(_names(kind, data))
        find: Callable[[Source, str], Path] = Source.find
        if kind == "urdf":
            from pyraster.io.urdf.packages import find_file as find
        # Through a link, the model's files may lie beside the link or beside the model itself.
        for folder in {model.absolute().parent, model.resolve().parent}:
            source = Source(file, 0, folder, root and root.resolve(), listings=listings, packages=packages or {})
            for name in names:
                paths = _find(source, name, find)
                found |= paths
                if kind == "obj":
                    found.update(*(_maps(source, library) for library in paths if source.allows(library)))
                elif kind == "urdf" and packages is not None:
                    found.update(*(named_files(mesh, root, listings, None) for mesh in paths if source.allows(mesh)))
    return found


def _names(kind: str | None, data: mmap.mmap) -> Iterator[str]:
    if kind == "obj":
        for statement in _OBJ_LIBRARY.findall(data):
            text = mtl.without_comment(re.sub(r"\\\r?\n", " ", _text(statement)))
            yield from (*mtl.library_names(text), *text.split())
    elif kind in ("gltf", "glb"):
        end = 20 + int.from_bytes(data[12:16], "little") if data[:4] == b"glTF" else len(data)
        for literal in _GLTF_URI.findall(data, 0, end):
            with contextlib.suppress(ValueError):
                uri = json.loads(_text(literal), strict=False)
                yield from (uri, unquote(uri))
    elif kind == "ply":
        end = data.find(b"end_header")
        for name in map(_text, _PLY_TEXTURE.findall(data, 0, end if end > 0 else len(data))):
            yield from (name, name.strip('"'))
    elif kind == "urdf":
        import html

        yield from (html.unescape(_text(quoted[1:-1])) for quoted in _URDF_FILE.findall(data))
    elif kind == "dxf":
        yield from map(_text, _DXF_TEXT.findall(data))
    elif kind in ("dae", "xaml"):
        from xml.etree import ElementTree

        with contextlib.suppress(ElementTree.ParseError, ValueError, LookupError):
            for _, element in ElementTree.iterparse(data):
                is_path = element.tag.rpartition("}")[2] in ("init_from", "ref")
                uri = (element.text if is_path else element.get("ImageSource") or element.get("UriSource")) or ""
                yield from (uri.strip(), unquote(uri.strip())) if uri.strip() else ()
                element.clear()


def _maps(source: Source, library: Path) -> set[Path]:
    try:
        names = set(mtl.possible_file_names(read_file(library)))
    except LoadError:
        return set()
    finders = [partial(Source.find, beside=folder) for folder in {library.parent, library.resolve().parent}]
    return {path for name in names for find in finders for path in _find(source, name, find)}


def _find(source: Source, name: str, find: Callable[[Source, str], Path]) -> set[Path]:
    """The file that loading would take, and the one that it would take if there were no root."""
    found = set()
    for each in (source, replace(source, root=None)) if source.root else (source,):
        with contextlib.suppress(LoadError):
            found.add(find(each, name))
    return found


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape").strip()
