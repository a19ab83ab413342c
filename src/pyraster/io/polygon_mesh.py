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
    all_finite,
    as_triangles,
    check_finite,
    check_indices,
    flipped,
    narrowed,
    usable_normals,
)
from pyraster.io.polygons import triangulate
from pyraster.io.source import Source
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
    textures: Sequence[Texture | None] = ()
    face_textures: Array | None = None  # indexes `textures`

    def nodes(self, source: Source) -> list[Transform]:
        """Meshes, lines and points. Vertices that nothing uses are a point cloud only where there is nothing else."""
        check_indices("face", self.corners, len(self.positions), self.sizes)
        edges = self._small_faces(2) if self.edges is None else np.concatenate([self.edges, self._small_faces(2)])
        check_indices("edge", edges, len(self.positions))
        if not len(self.corners) and not len(edges):
            return self._cloud(source)
        self.positions = narrowed(check_finite("vertex", self.positions))
        nodes = self._meshes() if len(self.sizes) and (self._smallest == 3 or self.sizes.max() >= 3) else []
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

    def _cloud(self, source: Source) -> list[Transform]:
        rows = None
        if not all_finite(self.positions):  # depth cameras mark the pixels that saw nothing in this way
            kept = np.asarray(np.isfinite(self.positions).all(axis=1))
            source.warn(f"{len(kept) - kept.sum()} of the {len(kept)} points are not finite, and were left out")
            self.positions, rows = self.positions[kept], np.flatnonzero(kept)
            self.colors, self.normals = _rows(self.colors, kept), _rows(self.normals, kept)
        return [wires.points(self.positions, self.colors, self.normals, None, rows)] if len(self.positions) else []

    def _meshes(self) -> list[Transform]:
        cut = triangulate(self.positions, self.corners, self.sizes)
        corners, corner_uvs = self.corners[cut], _rows(self.corner_uvs, cut)
        face_colors = self._by_triangle(self.face_colors)
        textures = self._by_triangle(self.face_textures)
        if textures is None or len(self.textures) < 2:
            return [self._mesh(corners, corner_uvs, face_colors, next(iter(self.textures), None))]
        meshes: list[Transform] = []
        textures = np.where((textures >= 0) & (textures < len(self.textures)), textures, -1)
        for number in np.unique(textures):
            chosen = textures == number
            rows = np.repeat(chosen, 3)
            texture = self.textures[number] if number >= 0 else None
            meshes.append(self._mesh(corners[rows], _rows(corner_uvs, rows), _rows(face_colors, chosen), texture))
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
