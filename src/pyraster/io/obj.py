"""Reads Wavefront OBJ files: a node for each object and group, and a mesh for each material within it."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pyraster.geometry.geometry import Geometry
from pyraster.io import wires
from pyraster.io.array_cleaning import Array, as_triangles, cleaned, linear_colors, narrowed
from pyraster.io.broken_vertices import Vertices
from pyraster.io.model import Model
from pyraster.io.mtl import Library
from pyraster.io.obj_scan import scan_obj
from pyraster.io.polygons import triangulate
from pyraster.io.source import Source, readable
from pyraster.io.twin_faces import find_twins, front_only
from pyraster.io.welding import Welder, shared_normals
from pyraster.materials.base import Material
from pyraster.materials.surfaces import UnlitMaterial
from pyraster.scene.drawables import Mesh
from pyraster.scene.transform import Transform

# Statements that the format has, and that change nothing in a picture of polygons.
_WITHOUT_EFFECT = {"vp", "mg", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "usemap", "maplib"}
_MOST_REPORTED = 5  # kinds of unknown statement

Counts = tuple[int, int, int]  # of faces, line segments and points
Part = tuple[str, str, str]  # the object, the group and the material
Runs = list[tuple[int, int]]  # rows, from and up to


@dataclass
class Contents:
    """Indices count from 0, and -1 marks a corner without a texture coordinate or a normal."""

    positions: Array
    colors: Array | None
    uvs: Array
    normals: Array
    corners: Array
    corner_uvs: Array | None
    corner_normals: Array | None
    sizes: Array
    segments: Array
    points: Array
    line_of_edge: int  # the first face of two corners, or 0
    faults: list[str]  # of references to texture coordinates and normals, which have become -1
    statements: list[tuple[int, str, str, Counts]]  # the others: line, keyword, the rest, and what came before


def read(source: Source) -> Model:
    contents = Contents(**scan_obj(source.scanner(continuations=True)))
    library = Library(source)
    parts, smoothing = _follow_statements(contents, source, library)
    if contents.line_of_edge:
        source.warn(f"line {contents.line_of_edge}: faces of two corners are drawn as lines")
    if contents.colors is not None:
        contents.colors = linear_colors(contents.colors)
    for fault in contents.faults:
        source.warn(f"{fault}; such corners go without")
    vertices = Vertices(source, contents.positions)
    if not parts:
        return _cloud(contents, vertices.cloud())
    contents.positions = vertices.positions
    builder = _Builder(contents, smoothing, library, keeps_order=len(parts) == 1)
    if vertices.sound is not None:
        _leave_out_broken(contents, parts, vertices)
    if not any(material for *_, material in parts):
        library.use_lone_material()
    builder.twins = _twins(contents, parts)
    drawn: dict[tuple[str, ...], list[Transform]] = defaultdict(list)
    for (owner, group, material), runs in parts.items():
        path = tuple(readable(name) for name in dict.fromkeys([owner, group]) if name)
        drawn[path] += builder.nodes(material, *runs)
    return _arrange(drawn)


def _cloud(contents: Contents, kept: Array | slice) -> Model:
    positions, rows = contents.positions[kept], None if isinstance(kept, slice) else np.flatnonzero(kept)
    normals = contents.normals[kept] if len(contents.normals) == len(contents.positions) else None
    colors = None if contents.colors is None else contents.colors[kept]
    return Model._of([wires.points(positions, colors, normals, None, rows)] if positions.size else [])


def _within(runs: Runs, marks: Array, *, wanted: bool = True) -> Runs:
    """The parts of the runs whose rows have the wanted mark."""
    pieces: Runs = []
    for start, stop in runs:
        changes = start + np.flatnonzero(np.diff(marks[start:stop] == wanted, prepend=False, append=False))
        pieces += zip(changes[::2].tolist(), changes[1::2].tolist(), strict=True)
    return pieces


def _leave_out_broken(contents: Contents, parts: dict[Part, tuple[Runs, Runs, Runs]], vertices: Vertices) -> None:
    kinds = [("face", contents.corners, contents.sizes), ("line", contents.segments), ("point", contents.points)]
    for kind, arguments in enumerate(kinds):
        if (kept := vertices.usable(*arguments)) is not None:  # type: ignore[arg-type]
            for runs in parts.values():
                runs[kind][:] = _within(runs[kind], kept)


def _twins(contents: Contents, parts: dict[Part, tuple[Runs, Runs, Runs]]) -> Array | None:
    numbers = {material: number for number, (*_, material) in enumerate(parts)}
    if len(numbers) < 2:
        return None
    looks = np.zeros(len(contents.sizes), np.int32)
    for (*_, material), (faces, _, _) in parts.items():
        for start, stop in faces:
            looks[start:stop] = numbers[material]
    return find_twins(contents.positions, contents.corners, contents.sizes, looks)


def _follow_statements(
    contents: Contents, source: Source, library: Library
) -> tuple[dict[Part, tuple[Runs, Runs, Runs]], Array | None]:
    """The faces, segments and points of each part; and each face's smoothing group, if any is smooth."""
    parts: dict[Part, tuple[Runs, Runs, Runs]] = defaultdict(lambda: ([], [], []))
    groups = {"": 0, "0": 0, "off": 0}
    owner = group = material = ""
    smoothing, lengths, smooth, unknown = [], [], 0, dict[str, int]()
    before = (0, 0, 0)
    total = (len(contents.sizes), len(contents.segments), len(contents.points))
    for line, keyword, text, counts in [*contents.statements, (0, "o", "", total)]:
        for kind, (start, stop) in enumerate(zip(before, counts, strict=True)):
            if stop > start:
                runs = parts[owner, group, material][kind]
                runs.append((runs.pop()[0] if runs and runs[-1][1] == start else start, stop))
        smoothing.append(smooth)
        lengths.append(counts[0] - before[0])
        before, text = counts, re.sub(r"\s+#(\s.*|$)", "", text)
        if keyword == "o":
            owner, group = text, ""
        elif keyword == "g":
            group = text
        elif keyword == "usemtl":
            material = text
        elif keyword == "s":
            smooth = groups.setdefault(text.lower().partition("#")[0].strip(), len(groups))
        elif keyword == "mtllib":
            library.include(text)
        elif keyword not in _WITHOUT_EFFECT and len(unknown) < _MOST_REPORTED:
            unknown.setdefault(keyword, line)
    if unknown:
        listed = ", ".join(f"{keyword!r} (line {line})" for keyword, line in unknown.items())
        source.warn(f"only polygons, lines and points are read, and these statements were skipped: {listed}")
    return parts, np.repeat(np.array(smoothing, np.int32), lengths) if any(smoothing) else None


class _Builder:
    """Cuts all the faces into triangles once, and then makes the nodes of any part."""

    def __init__(self, contents: Contents, smoothing: Array | None, library: Library, *, keeps_order: bool) -> None:
        self._library, self._keeps_order, self._contents = library, keeps_order, contents
        self.twins: Array | None = None  # for each face
        self._front_materials: dict[Material, Material] = {}
        self._welder = Welder(len(contents.positions))
        cut = triangulate(contents.positions, contents.corners, contents.sizes)
        self._corners = contents.corners[cut]
        self._corner_uvs = None if contents.corner_uvs is None else contents.corner_uvs[cut]
        self._corner_normals = None if contents.corner_normals is None else contents.corner_normals[cut]
        self._first_corners = None  # of each face's triangles, unless all faces are triangles
        if not isinstance(cut, slice):
            self._first_corners = 3 * np.concatenate([[0], np.cumsum(contents.sizes - 2)])
        self._uvs = np.concatenate([cleaned(contents.uvs), np.array([[0, 1]], np.float32)])  # the last serves index -1
        self._normals = cleaned(contents.normals)
        self._first_flat = self._complete_normals(smoothing)
        contents.positions = narrowed(contents.positions)

    def _complete_normals(self, smoothing: Array | None) -> int:
        """Gives a normal to every corner, if any has one. Flat faces' come last, from the row that is returned."""
        indices, corners, sizes = self._corner_normals, self._corners, self._contents.sizes
        if indices is None and smoothing is None:
            return 0
        if indices is None:
            indices = np.full(len(corners), -1, np.int32)
        missing = np.append(~self._normals.any(axis=1), True)[indices]
        first_flat = len(self._normals)
        if missing.any():
            triangles = np.repeat(missing.reshape(-1, 3).any(axis=1), 3)
            smooth = np.zeros(len(corners), np.bool_)
            if smoothing is not None:
                groups = np.repeat(smoothing, 3 * (sizes - 2))
                smooth = triangles & (groups > 0)
                slots, sources = self._welder.weld(corners[smooth], groups[smooth])
                indices[smooth] = self._add_normals(corners[smooth], slots, len(sources))
            first_flat = len(self._normals)
            flat = triangles & ~smooth
            count = int(flat.sum()) // 3
            indices[flat] = self._add_normals(corners[flat], np.repeat(np.arange(count, dtype=np.int32), 3), count)
        self._corner_normals = indices
        return first_flat

    def _add_normals(self, corners: Array, slots: Array, count: int) -> Array:
        first = len(self._normals)
        self._normals = np.concatenate([self._normals, shared_normals(self._contents.positions, corners, slots, count)])
        return slots + first

    def nodes(self, material_name: str, faces: Runs, segments: Runs, points: Runs) -> list[Transform]:
        contents, nodes = self._contents, list[Transform]()
        material = self._library.material(material_name)
        is_textured = material is not None and material.texture is not None
        if self.twins is not None and (fronts := _within(faces, self.twins)):
            nodes.append(front_only(Mesh(self._geometry(fronts, is_textured), material), self._front_materials))
            faces = _within(faces, self.twins, wanted=False)
        if faces:
            nodes.append(Mesh(self._geometry(faces, is_textured), material))
        unlit = None if material is None or not (segments or points) else UnlitMaterial(material.color)
        if segments:
            used, indices = np.unique(_gather(contents.segments, segments), return_inverse=True)
            nodes.append(wires.lines(contents.positions[used], indices.reshape(-1, 2), self._colors(used), unlit, used))
        if points:
            used = _gather(contents.points, points)
            nodes.append(wires.points(contents.positions[used], self._colors(used), None, unlit, used))
        return nodes

    def _colors(self, vertices: Array | slice) -> Array | None:
        return None if self._contents.colors is None else self._contents.colors[vertices]

    def _geometry(self, faces: Runs, is_textured: bool) -> Geometry:
        firsts = self._first_corners
        runs = [(3 * start, 3 * stop) if firsts is None else (firsts[start], firsts[stop]) for start, stop in faces]
        corners = _gather(self._corners, runs)
        uvs = None if self._corner_uvs is None else _gather(self._corner_uvs, runs)
        normals = None if self._corner_normals is None else _gather(self._corner_normals, runs)
        if uvs is not None and uvs.max() < 0:
            uvs = None
        if normals is not None and normals.min() >= self._first_flat:
            normals = None
        vertices: Array | slice = slice(None)
        by_vertex = self._by_vertex(corners, [uvs, normals]) if self._keeps_order else None
        if by_vertex is not None:
            uvs, normals = by_vertex
        else:
            indices, sources = self._welder.weld(corners, uvs, normals)
            vertices, corners = corners[sources], indices
            uvs, normals = (None if keys is None else keys[sources] for keys in (uvs, normals))
        return Geometry._adopt(
            3,
            self._contents.positions[vertices],
            as_triangles(corners),
            uvs=None if uvs is None else self._uvs[uvs],
            normals=None if normals is None else self._normals[normals],
            colors=None
            if is_textured and uvs is not None
            else self._colors(vertices),  # scans store both, and mean one
            source_vertices=None if isinstance(vertices, slice) else vertices,
        )

    def _by_vertex(self, corners: Array, attributes: list[Array | None]) -> list[Array | None] | None:
        """Each attribute's index for each of the file's own vertices, or None if a vertex has to be split."""
        tables: list[Array | None] = []
        for keys in attributes:
            table = None
            if keys is not None:
                table = np.zeros(len(self._contents.positions), np.int32)
                table[corners] = keys
                if not np.array_equal(table[corners], keys):
                    return None
            tables.append(table)
        return tables


def _gather(values: Array, runs: Runs) -> Array:
    pieces = [values[start:stop] for start, stop in runs]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _arrange(drawn: dict[tuple[str, ...], list[Transform]]) -> Model:
    """A name goes on the mesh itself where that is all that it covers."""
    model = Model()
    owners = {path[:1] for path in drawn if len(path) == 2}
    groups: dict[tuple[str, ...], Transform] = {(): model}

    def group(path: tuple[str, ...]) -> Transform:
        for depth, name in enumerate(path):
            if path[: depth + 1] not in groups:
                groups[path[: depth + 1]] = groups[path[:depth]].add(Transform(name=name))
        return groups[path]

    for path, nodes in drawn.items():
        if path and len(nodes) == 1 and path not in owners:
            nodes[0].name, path = path[-1], path[:-1]
        for node in nodes:
            group(path).add(node)
    return model
