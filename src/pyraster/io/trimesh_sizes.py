"""Counts what trimesh would unpack or copy from a file against the budget, before trimesh sees the file."""

from __future__ import annotations

import bz2
import graphlib
import gzip
import io
import tarfile
import zipfile
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree

from pyraster.images.decoding import declared_size
from pyraster.io.budget import Budget

_CORNER_BYTES = 72  # a position, a normal, texture coordinates and an index, each number in 8 bytes
_NODE_BYTES = 4096  # roughly what trimesh and our scene hold for one placed node
_DEEPEST_ARCHIVE = 8


def spend_on_file(budget: Budget, name: str, data: bytes, depth: int = 0) -> None:
    """`name` need only end in the file's suffix."""
    if depth > _DEEPEST_ARCHIVE:
        raise ValueError(f"it has archives within archives, more than {_DEEPEST_ARCHIVE} deep")
    if name.lower().endswith(".dae"):
        budget.spend("a copy of each COLLADA instance", _collada_bytes(data))
    elif depth:
        budget.spend_on_pixels(name, declared_size(io.BytesIO(data), None))
    for member, content in _unpacked(budget, name, data):
        spend_on_file(budget, member, content, depth + 1)


def _unpacked(budget: Budget, name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """The files in an archive. Anything else has none."""
    if data.startswith((b"BZh", b"\x1f\x8b")):  # these declare no size that can be relied on
        with (bz2.open if data.startswith(b"BZh") else gzip.open)(io.BytesIO(data)) as stream:
            for chunk in iter(partial(stream.read, 1 << 20), b""):
                budget.spend("unpacking it", len(chunk))
            stream.seek(0)
            yield name.rpartition(".")[0], stream.read()
    elif name.lower().endswith(".tar") or data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            for entry in tar:
                if entry.isfile() and (file := tar.extractfile(entry)):
                    budget.spend(f"unpacking {entry.name!r}", entry.size)
                    yield entry.name, file.read()
    elif zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            budget.spend("unpacking it", sum(info.file_size for info in archive.infolist()))
            for info in archive.infolist():
                with archive.open(info) as member:
                    yield info.filename, member.read(info.file_size)


def _collada_bytes(data: bytes) -> int:
    """trimesh copies a mesh for each place where it is used. Only the copies beyond the first are counted."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError):  # trimesh says what is wrong with it
        return 0
    geometries, nodes, scenes = (root.findall(f".//{{*}}{tag}") for tag in ("geometry", "node", "visual_scene"))
    by_url = {f"#{element.get('id')}": element for element in (*geometries, *nodes)}
    sizes = {geometry: _CORNER_BYTES * _corner_count(geometry) for geometry in geometries}
    stored = sum(sizes.values()) + _NODE_BYTES * (len(nodes) + len(scenes))
    parts = {
        parent: [*parent.findall("{*}node"), *(by_url[url] for each in parent if (url := each.get("url")) in by_url)]
        for parent in (*nodes, *scenes)
    }
    try:
        order = list(graphlib.TopologicalSorter(parts).static_order())
    except graphlib.CycleError:
        raise ValueError("one of its nodes contains itself") from None
    for element in order:
        if element in parts:
            sizes[element] = min(_NODE_BYTES + sum(sizes[part] for part in parts[element]), 1 << 62)
    return max(max((sizes[scene] for scene in scenes), default=0) - stored, 0)


def _corner_count(geometry: ElementTree.Element) -> int:
    """From the lists of indices themselves, since the `count` attributes need not be true."""
    corners = 0
    for primitive in geometry.iterfind("{*}mesh/*"):
        indices_per_corner = len({each.get("offset") for each in primitive.iterfind("{*}input")}) or 1
        corners += sum(len((each.text or "").split()) for each in primitive.iterfind("{*}p")) // indices_per_corner
    return corners
