"""Reads Stanford PLY files: text, and binary in either byte order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from pyraster.errors import LoadError
from pyraster.images import material_maps
from pyraster.io.array_cleaning import Array, linear_colors
from pyraster.io.column import Column
from pyraster.io.limits import FileLimitError
from pyraster.io.model import Model
from pyraster.io.polygon_mesh import PolygonMesh
from pyraster.io.scanner import Scanner
from pyraster.io.source import Source, readable
from pyraster.io.table import check_end, read_table
from pyraster.io.table_field import Field
from pyraster.materials.texture import Texture

_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "little", "binary_big_endian": "big"}
_TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **{np.dtype(code).name: code for code in "bBhHiIqQfd"},
}
_RGB = [("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")]
_COLORS = [(*names, alpha) for names in _RGB for alpha in ("alpha", "diffuse_alpha", "a")] + _RGB
_SPLAT_COLORS = [("f_dc_0", "f_dc_1", "f_dc_2")]  # Gaussian splats store the constant spherical harmonic's factor
_FIRST_HARMONIC = 0.28209479  # 1 / sqrt(4 pi)
_CORNERS = [("vertex_indices",), ("vertex_index",)]
_UVS = [("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t")]


@dataclass
class _Element:
    name: str
    count: int
    fields: dict[str, Field] = field(default_factory=dict)

    def choose(self, spellings: Sequence[tuple[str, ...]], kept: str, *, lists: bool = False) -> _Choice | None:
        """Asks for the first spelling of a value that is there to be kept, as the type `kept`."""
        for names in spellings:
            if all(name in self.fields and bool(self.fields[name].length) == lists for name in names):
                column, chosen = Column(), [self.fields[name] for name in names]
                stored = {each.stored for each in chosen}
                for each in chosen:
                    each.values, each.kept = column, "B" if stored == {"B"} and names in _COLORS else kept
                in_file = [name for name in self.fields if name in names]
                return _Choice(chosen[0], [in_file.index(name) for name in names])
        return None


@dataclass
class _Choice:
    first: Field
    order: list[int]  # each part's place among the others in the file

    def rows(self) -> Array:
        values = self.first.values.take(self.first.kept).reshape(-1, len(self.order))
        return values if self.order == sorted(self.order) else np.ascontiguousarray(values[:, self.order])

    def lists(self) -> tuple[Array, Array]:
        return self.first.values.take(self.first.kept), self.first.lengths.take(np.int32)

    def colors(self) -> Array:
        values = self.rows()
        wide = self.first.stored == "H" and (values > 255).any()
        return linear_colors(values, None if self.first.stored in "fd" else 65535 if wide else 255)


def read(source: Source) -> Model:
    scanner = source.scanner()
    byte_order, elements, texture_names = _read_header(scanner)
    named = {element.name: element for element in elements}
    vertex, face, strip, edge = (named.get(name, _Element(name, 0)) for name in ("vertex", "face", "tristrips", "edge"))
    # Text holds more digits than the header's "float" admits to.
    single = byte_order and all(vertex.fields.get(axis, Field("f")).stored not in "diIqQ" for axis in "xyz")
    positions = vertex.choose([("x", "y", "z")], "f" if single else "d")
    if positions is None:
        raise LoadError("the header declares no vertex element with the properties x, y and z")
    normals = vertex.choose([("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z")], "f")
    uvs, colors, face_colors = vertex.choose(_UVS, "f"), vertex.choose(_COLORS, "f"), face.choose(_COLORS, "f")
    splat_colors = None if colors else vertex.choose(_SPLAT_COLORS, "f")
    faces, strips = face.choose(_CORNERS, "i", lists=True), strip.choose(_CORNERS, "i", lists=True)
    corner_uvs, face_textures = face.choose([("texcoord",)], "f", lists=True), face.choose([("texnumber",)], "i")
    edges, edge_colors = edge.choose([("vertex1", "vertex2")], "i"), edge.choose(_COLORS, "f")
    if (face.count and not faces) or (strip.count and not strips):
        raise LoadError("the header declares faces with no list property called vertex_indices")

    for element in elements:
        if line := read_table(scanner, element.name, element.count, list(element.fields.values()), byte_order):
            source.warn(f"line {line}: {element.name} rows have more values than the header declares")

    nothing = np.empty(0, np.int32)
    mesh = PolygonMesh(positions.rows(), *(faces.lists() if faces else (nothing, nothing)))
    check_end(source, scanner, byte_order, mesh.sizes)
    mesh.normals, mesh.uvs, mesh.edges = (choice.rows() if choice else None for choice in (normals, uvs, edges))
    mesh.colors = colors.colors() if colors else None
    mesh.edge_colors = edge_colors.colors() if edge_colors and edges else None
    if splat_colors:
        mesh.colors = linear_colors(0.5 + _FIRST_HARMONIC * splat_colors.rows(), 1)
    if strips and strip.count:
        triangles = _unstrip(*strips.lists())
        mesh.corners = np.concatenate([mesh.corners, triangles.reshape(-1)])
        mesh.sizes = np.concatenate([mesh.sizes, np.full(len(triangles), 3, np.int32)])
    elif faces:
        mesh.face_colors = face_colors.colors() if face_colors else None
        with source.forgiving("texcoord"):
            mesh.corner_uvs = _corner_uvs(*corner_uvs.lists(), mesh.sizes) if corner_uvs else None
        mesh.face_textures = face_textures.rows()[:, 0] if face_textures else None
    mesh.textures = [_texture(source, name) for name in texture_names]
    return Model._of(mesh.nodes(source))


def _read_header(scanner: Scanner) -> tuple[str | None, list[_Element], list[str]]:
    if not (scanner.next_word() and scanner.skip(b"ply")):
        found = scanner.rest_of_line()[:20]
        raise LoadError(f"line {scanner.line}: a PLY file starts with 'ply' in ASCII or UTF-8, found {found!r}")
    encoding, elements, textures = "", list[_Element](), []
    scanner.next_line()
    while not (scanner.next_word() and scanner.skip(b"end_header")):
        place, text = f"line {scanner.line}", scanner.rest_of_line()
        match text.lower().split():
            case [] if not scanner.remaining:
                raise LoadError(f"{place}: the file ends before end_header")
            case ["format", name, *_]:
                encoding = name
            case ["comment", "texturefile", _, *_]:
                textures.append(text.split(maxsplit=2)[2])
            case ["element", name, count, *_] if re.fullmatch("[0-9]{1,30}", count):
                if any(element.name == name for element in elements):
                    raise LoadError(f"{place}: the element {name!r} is declared twice")
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, kind, name, *_] if elements and {length, kind} <= _TYPES.keys():
                _add_property(elements[-1], name, Field(_TYPES[kind], _TYPES[length]))
            case ["property", kind, name, *_] if elements and kind in _TYPES:
                _add_property(elements[-1], name, Field(_TYPES[kind]))
            case ["element" | "property", *_]:
                raise LoadError(f"{place}: {text[:80]!r} is not a declaration that PLY has")
        scanner.next_line()  # any other line is a comment, with or without its keyword
    if encoding not in _BYTE_ORDERS:
        raise LoadError(f"the header's format must be one of {', '.join(_BYTE_ORDERS)}, found {encoding!r}")
    scanner.next_line()
    return _BYTE_ORDERS[encoding], elements, textures


def _add_property(element: _Element, name: str, value: Field) -> None:
    # A repeat still takes up room in each row, so it is kept under a name that no reader asks for.
    element.fields[f"{name} {len(element.fields)}" if name in element.fields else name] = value


def _unstrip(indices: Array, lengths: Array) -> Array:
    """The triangles of strips. A strip ends with its list, or at -1."""
    indices = np.insert(indices, np.cumsum(lengths), -1)
    places = np.arange(len(indices), dtype=np.int32)
    odd = (places - np.maximum.accumulate(np.where(indices == -1, places + 1, 0)))[:-2] & 1 == 1
    a, b, c = indices[:-2], indices[1:-1], indices[2:]
    real = (a != -1) & (b != -1) & (c != -1) & (a != b) & (b != c) & (a != c)
    a, b, c, odd = a[real], b[real], c[real], odd[real]
    return np.stack([np.where(odd, b, a), np.where(odd, a, b), c], axis=1)


def _corner_uvs(values: Array, lengths: Array, sizes: Array) -> Array | None:
    """A face has two values for each corner, or none."""
    if (wrong := (lengths != 0) & (lengths != 2 * sizes)).any():
        face = np.argmax(wrong)
        raise LoadError(f"face {face} (from 0) has {sizes[face]} corners but {lengths[face]} texcoord values")
    if lengths.all():
        return values.reshape(-1, 2)
    uvs = np.zeros((sizes.sum(), 2), np.float32)
    uvs[np.repeat(lengths > 0, sizes)] = values.reshape(-1, 2)
    return uvs if len(values) else None


def _texture(source: Source, name: str) -> Texture | None:
    try:
        data = source.read(name)
    except FileLimitError:
        raise
    except LoadError as error:
        source.warn(f"the texture {error}")
        return None
    source.budget.spend_on_image(readable(name), data)
    return Texture._deferred(partial(material_maps.decode, data), readable(name))
