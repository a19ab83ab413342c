"""A list of vertices and a list of polygons, as PLY, OFF and STL have them, and the nodes that draw it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyraster.geometry.geometry import Geometry
from pyraster.io import wires
from pyraster.io.array_cleaning import (
    Array,
    as_triangles,
    check_indices,
    flipped,
    narrowed,
    usable_normals,
)
from pyraster.io.broken_vertices import Vertices
from pyraster.io.polygons import triangulate
from pyraster.io.source import Source
from pyraster.io.twin_faces import find_twins, front_only, hashed_rows
from pyraster.io.welding import Welder
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.texture import Texture
from pyraster.scene.drawables import Mesh
from pyraster.scene.transform import Transform


@dataclass
class PolygonMesh:
    positions: Array
    corners: Array  # every polygon's vertices, one polygon after another
    sizes: Array
    normals: Array | None = None
    uvs: Array | None = None  # with v = 0 at the bottom
    colors: Array | None = None  # linear, as are the face colours
    face_colors: Array | None = None
    corner_uvs: Array | None = None
    edges: Array | None = None
    edge_colors: Array | None = None
    textures: Sequence[Texture | None] = ()
    face_textures: Array | None = None  # indexes `textures`

    def nodes(self, source: Source) -> list[Transform]:
        """Meshes, lines and points. Vertices that nothing uses are a point cloud only where there is nothing else."""
        check_indices("face", self.corners, len(self.positions), self.sizes)
        if self.edges is not None:
            check_indices("edge", self.edges, len(self.positions))
        vertices = Vertices(source, self.positions)
        if not len(self.corners) and (self.edges is None or not len(self.edges)):
            return self._cloud(vertices.cloud())
        self.positions = narrowed(vertices.positions)
        if vertices.sound is not None:
            self._leave_out_broken(vertices)
        nodes = self._meshes() if len(self.sizes) and (self._smallest == 3 or self.sizes.max() >= 3) else []
        edges = self._small_faces(2)
        if self.edges is not None and self.edge_colors is not None and len(self.edges):
            ends = self.edges.reshape(-1)
            nodes.append(wires.lines(self.positions[ends], None, np.repeat(self.edge_colors, 2, 0), None, ends))
        elif self.edges is not None:
            edges = np.concatenate([self.edges, edges])
        if len(edges):
            nodes.append(wires.lines(self.positions, edges, self.colors))
        if len(points := self._small_faces(1).reshape(-1)):
            nodes.append(wires.points(self.positions[points], _rows(self.colors, points), source_vertices=points))
        return nodes

    @functools.cached_property
    def _smallest(self) -> int:
        return int(self.sizes.min(initial=3))

    def _small_faces(self, size: int) -> Array:
        if self._smallest > size:
            return self.corners[:0].reshape(-1, size)
        return np.compress(np.repeat(self.sizes == size, self.sizes), self.corners).reshape(-1, size)

    def _leave_out_broken(self, vertices: Vertices) -> None:
        if (kept := vertices.usable("face", self.corners, self.sizes)) is not None:
            by_corner = np.repeat(kept, self.sizes)
            self.corners, self.corner_uvs = self.corners[by_corner], _rows(self.corner_uvs, by_corner)
            self.sizes, self.face_colors = self.sizes[kept], _rows(self.face_colors, kept)
            self.face_textures = _rows(self.face_textures, kept)
        if self.edges is not None and (kept := vertices.usable("edge", self.edges)) is not None:
            self.edges, self.edge_colors = self.edges[kept], _rows(self.edge_colors, kept)

    def _cloud(self, kept: Array | slice) -> list[Transform]:
        positions, rows = self.positions[kept], None if isinstance(kept, slice) else np.flatnonzero(kept)
        colors, normals = _rows(self.colors, kept), _rows(self.normals, kept)
        return [wires.points(positions, colors, normals, None, rows)] if len(positions) else []

    def _meshes(self) -> list[Transform]:
        """One for each texture; the faces that have twins are apart from the others."""
        cut = triangulate(self.positions, self.corners, self.sizes)
        corners, corner_uvs = self.corners[cut], _rows(self.corner_uvs, cut)
        face_colors = self._by_triangle(self.face_colors)
        numbers = self.face_textures if len(self.textures) > 1 else None
        looks = numbers if self.face_colors is None else hashed_rows(self.face_colors)
        twins = None if looks is None else find_twins(self.positions, self.corners, self.sizes, looks)
        if numbers is None and twins is None:
            return [self._mesh(corners, corner_uvs, face_colors, next(iter(self.textures), None))]
        numbers = np.zeros(len(self.sizes), np.int32) if numbers is None else numbers
        numbers = np.where((numbers >= 0) & (numbers < len(self.textures)), numbers, -1)
        kinds = np.repeat(2 * numbers + (0 if twins is None else twins), np.maximum(self.sizes - 2, 0))
        meshes: list[Transform] = []
        for kind in np.unique(kinds):
            chosen = kinds == kind
            rows = np.repeat(chosen, 3)
            texture = self.textures[kind // 2] if kind >= 0 else None
            mesh = self._mesh(corners[rows], _rows(corner_uvs, rows), _rows(face_colors, chosen), texture)
            meshes.append(front_only(mesh, {}) if kind % 2 else mesh)
        return meshes

    def _by_triangle(self, values: Array | None) -> Array | None:
        return None if values is None else np.repeat(values, np.maximum(self.sizes - 2, 0), axis=0)

    def _mesh(
        self, corners: Array, corner_uvs: Array | None, face_colors: Array | None, texture: Texture | None
    ) -> Mesh:
        positions, normals, uvs, colors = self.positions, usable_normals(self.normals), self.uvs, self.colors
        vertices = None
        if corner_uvs is not None:
            keys = corner_uvs.view(np.int32)
            indices, sources = Welder(len(positions)).weld(corners, keys[:, 0], keys[:, 1])
            vertices, corners, uvs = corners[sources], indices, corner_uvs[sources]
            positions, normals, colors = positions[vertices], _rows(normals, vertices), _rows(colors, vertices)
        if uvs is None:
            texture = None
        else:
            uvs = flipped(uvs)
        # Mesh editors store all that they hold, and show one: the texture, or else the colours that vary.
        if texture is not None:
            colors = face_colors = None
        elif colors is not None and face_colors is not None:
            colors, face_colors = (None, face_colors) if (colors == colors[0]).all() else (colors, None)
        arrays = {"normals": normals, "uvs": uvs, "colors": colors, "face_colors": face_colors}
        geometry = Geometry._adopt(3, positions, as_triangles(corners), source_vertices=vertices, **arrays)
        return Mesh(geometry, None if texture is None else StandardMaterial(texture=texture))


def _rows(values: Array | None, rows: Array | slice) -> Array | None:
    return None if values is None else values[rows]
