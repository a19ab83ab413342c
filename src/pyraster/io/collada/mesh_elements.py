"""The geometry of a COLLADA <mesh>: triangles, polygons, strips, fans and lines."""

from __future__ import annotations

from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.geometry.geometry import Geometry
from pyraster.io.array_cleaning import Array, flipped, linear_colors, narrowed, usable_normals
from pyraster.io.broken_vertices import Vertices
from pyraster.io.collada.libraries import Libraries, described, indices, whole
from pyraster.io.polygons import triangulate, triangulate_with_holes
from pyraster.io.welding import Welder

PRIMITIVES = ("triangles", "polylist", "polygons", "trifans", "tristrips", "lines", "linestrips")
_WIDTHS = {"NORMAL": 3, "TEXCOORD": 2, "COLOR": 3}


class Part(NamedTuple):
    geometry: Geometry
    symbol: str | None  # each instance binds a material to it
    second_uv_set: str | None  # the number of the set that became `uvs2`
    vertices: Array  # for each vertex, its row in the file's positions


class _Input(NamedTuple):
    semantic: str
    offset: int
    url: str | None
    set: str | None


class Meshes:
    """Each <geometry> is read once, however many instances it has."""

    def __init__(self, libraries: Libraries) -> None:
        self._libraries, self._source = libraries, libraries.source
        self._parts: dict[Element, list[Part]] = {}
        self._positions: dict[Element, tuple[Vertices, Welder]] = {}

    def parts(self, geometry: Element) -> list[Part]:
        if geometry not in self._parts:
            mesh, parts = geometry.find("mesh"), self._parts.setdefault(geometry, [])
            if mesh is None:
                self._source.lose(f"{described(geometry)} is left out: only a <mesh> is read, and it has none")
                return parts
            for primitive in (each for each in mesh if each.tag in PRIMITIVES):
                place = f"<{primitive.tag}> in {described(geometry)}"
                with self._source.forgiving(place):
                    if part := self._part(mesh, primitive, place):
                        parts.append(part)
        return self._parts[geometry]

    def _inputs(self, mesh: Element, primitive: Element) -> list[_Input]:
        """Those of the mesh's <vertices> stand in the place of VERTEX."""
        inputs = []
        for each in primitive.iterfind("input"):
            own = _Input(each.get("semantic", ""), whole(each, "offset", 0), each.get("source"), each.get("set"))
            if own.semantic != "VERTEX":
                inputs.append(own)
            elif shared := mesh.findall("vertices/input"):
                inputs += [own._replace(semantic=one.get("semantic", ""), url=one.get("source")) for one in shared]
            else:
                inputs.append(own._replace(semantic="POSITION"))
        return inputs

    def _part(self, mesh: Element, primitive: Element, place: str) -> Part | None:
        inputs = self._inputs(mesh, primitive)
        position = next((each for each in inputs if each.semantic == "POSITION"), None)
        if position is None:
            raise LoadError("it has no positions")
        stored = self._libraries.follow(position.url, "source", within=mesh)
        if stored not in self._positions:
            positions = narrowed(self._libraries.rows(stored, 3)[:, :3] * self._libraries.metres)
            vertices = Vertices(self._source, np.ascontiguousarray(positions), described(stored))
            self._positions[stored] = vertices, Welder(len(positions))
        vertices, welder = self._positions[stored]
        corners = self._corners(primitive, 1 + max(each.offset for each in inputs), position.offset, vertices)
        if not len(corners):
            return None
        attributes = self._attributes(mesh, inputs, corners, place)
        own = np.ascontiguousarray(corners[:, position.offset])
        welded, sources = welder.weld(own)
        for offset in {each.offset for each, _ in attributes.values()} - {position.offset}:
            welded, sources = Welder(len(sources)).weld(welded, corners[:, offset])
        arrays = {name: rows[corners[sources, each.offset]] for name, (each, rows) in attributes.items()}
        size = 2 if primitive.tag.startswith("line") else 3
        used = own[sources]
        geometry = Geometry._adopt(
            size, vertices.positions[used], welded, source_vertices=used, **_converted(arrays, size)
        )
        second_uv_set = attributes["uvs2"][0].set if "uvs2" in attributes else None
        return Part(geometry, primitive.get("material"), second_uv_set, used)

    def _attributes(
        self, mesh: Element, inputs: list[_Input], corners: Array, place: str
    ) -> dict[str, tuple[_Input, Array]]:
        """The inputs that are drawn and their rows, by `Geometry`'s names."""
        attributes = {}
        for semantic, names in {"NORMAL": ["normals"], "TEXCOORD": ["uvs", "uvs2"], "COLOR": ["colors"]}.items():
            for name, each in zip(names, (each for each in inputs if each.semantic == semantic), strict=False):
                with self._source.forgiving(f"the {semantic} of {place}"):
                    stored = self._libraries.follow(each.url, "source", within=mesh)
                    rows, used = self._libraries.rows(stored, _WIDTHS[semantic]), corners[:, each.offset]
                    if used.max() >= len(rows):
                        raise LoadError(f"it refers to row {used.max()}, but there are only {len(rows)}")
                    if used.max() >= 0:  # some exporters write -1 for a corner that has none
                        attributes[name] = each, rows
        return attributes

    def _corners(self, primitive: Element, stride: int, offset: int, vertices: Vertices) -> Array:
        """A row of `stride` indices for each corner of each triangle or segment. Its position's is at `offset`."""
        kind, texts = primitive.tag, [each.text or "" for each in primitive.iterfind("p")]
        corners = _rows_of(" ".join(texts), stride)
        if kind in ("triangles", "lines"):
            size = 3 if kind == "triangles" else 2
            if len(corners) % size:
                self._source.warn(f"a list of <{kind}> ends in part of one, which is left out")
            sizes = np.full(len(corners) // size, size, np.int32)
        elif primitive.find("vcount") is not None:
            sizes = indices(primitive.findtext("vcount"))
        else:
            sizes = np.array([len(text.split()) // stride for text in texts], np.int32)
        if sizes.min(initial=0) < 0 or sizes.sum(dtype=np.int64) > len(corners):
            raise LoadError(f"its faces need {sizes.sum(dtype=np.int64)} corners, but it has {len(corners)}")
        corners = corners[: sizes.sum()]
        if kind in ("trifans", "tristrips", "linestrips"):
            joined = _joined(kind, sizes)
            corners, sizes = corners[joined.reshape(-1)], np.full(len(joined), joined.shape[1], np.int32)
        what = "segment" if kind.startswith("line") else "face"
        if (kept := vertices.usable(what, corners[:, offset], sizes)) is not None:
            corners, sizes = corners[np.repeat(kept, sizes)], sizes[kept]
        if what == "segment":
            return corners
        pieces = [corners[triangulate(vertices.positions, np.ascontiguousarray(corners[:, offset]), sizes)]]
        for polygon in primitive.iterfind("ph"):  # an outline, and holes
            rings = [ring for each in polygon if len(ring := _rows_of(each.text, stride)) >= 3]
            if rings and vertices.usable(what, (rows := np.concatenate(rings))[None, :, offset]) is None:
                pieces.append(rows[triangulate_with_holes(vertices.positions[rows[:, offset]], list(map(len, rings)))])
        return np.concatenate(pieces)


def _rows_of(text: str | None, stride: int) -> Array:
    values = indices(text)
    return values[: len(values) // stride * stride].reshape(-1, stride)


def _joined(kind: str, sizes: Array) -> Array:
    """The corners of each segment or triangle, in strips or fans of `sizes` corners that follow one another."""
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    places = np.arange(len(starts)) - starts
    if kind == "linestrips":
        last = np.flatnonzero(places >= 1)
        return np.column_stack([last - 1, last])
    last = np.flatnonzero(places >= 2)
    if kind == "trifans":
        return np.column_stack([starts[last], last - 1, last])
    odd = places[last] & 1
    return np.column_stack([last - 2 + odd, last - 1 - odd, last])


def _converted(arrays: dict[str, Array], size: int) -> dict[str, Any]:
    converted: dict[str, Any] = {name: flipped(arrays[name]) for name in ("uvs", "uvs2") if name in arrays}
    if "normals" in arrays and size == 3:
        converted["normals"] = usable_normals(arrays["normals"][:, :3])
    # A layer of colours that nobody painted is all white or all black.
    if "colors" in arrays and arrays["colors"][:, :3].any() and not (arrays["colors"] == 1).all():
        converted["colors"] = linear_colors(arrays["colors"][:, :4])
    return converted
