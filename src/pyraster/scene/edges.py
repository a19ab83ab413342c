"""A node that draws a mesh's edges, as a technical drawing does."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np

from pyraster import _checks
from pyraster._color import Color
from pyraster._native.runtime import default_thread_count
from pyraster.geometry import sections
from pyraster.geometry.feature_edges import feature_edges, lines_of
from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import Arrays
from pyraster.materials.clipping import Planes
from pyraster.materials.surfaces import UnlitMaterial
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.scene import styles
from pyraster.scene.drawables import Lines, Mesh
from pyraster.scene.styles import Derived, Deriver, Style
from pyraster.scene.transform import NodeOptions

_NO_SEGMENTS = np.empty((0, 2, 3))


class Edges(Lines):
    """Draws a mesh's borders, its creases and its outline. It makes itself a child of `mesh`.

    The lines follow the mesh as it deforms, the camera as it moves, and the clip planes of the mesh's material.
    Triangles meet where their corners have equal positions, so an STL's separate triangles count as one surface.

    Args:
        angle: In degrees. An edge is a crease if its two faces' normals differ by more.
        silhouette: Whether to draw the contours, where a smooth surface turns away from the camera.
        width: In pixels.
    """

    def __init__(
        self,
        mesh: Mesh,
        *,
        angle: float = 30,
        silhouette: bool = True,
        color: Color = "black",
        width: float = 1,
        **options: Unpack[NodeOptions],
    ) -> None:
        if not isinstance(mesh, Mesh):
            raise TypeError(
                f"mesh must be a Mesh, got {type(mesh).__name__}: for a model, make Edges of each Mesh that its"
                " traverse() gives"
            )
        super().__init__(lines_of(_NO_SEGMENTS), width=width, material=UnlitMaterial(color), **options)
        self.angle = angle
        self.silhouette = silhouette
        self._style = Style(styles.SQUARE, deriver_of=Edges._deriver)
        mesh.add(self)

    @property
    def angle(self) -> float:
        """In degrees, from 0 to 180."""
        return self._angle

    @angle.setter
    def angle(self, value: float) -> None:
        self._angle = _checks.number("angle", value, 0, 180)

    @property
    def silhouette(self) -> bool:
        """Whether the contours are drawn."""
        return self._silhouette

    @silhouette.setter
    def silhouette(self, value: bool) -> None:
        self._silhouette = _checks.boolean("silhouette", value)

    @property
    def color(self) -> tuple[float, ...]:
        """That of its material."""
        return self._material.color  # type: ignore[no-any-return]

    @color.setter
    def color(self, value: Color) -> None:
        self._material.color = value

    def creases(self) -> Geometry:
        """The mesh's borders and creases as they are now, as lines in its own space. `save` writes no `Edges`."""
        arrays = self._mesh_arrays()
        if arrays is None:
            return lines_of(_NO_SEGMENTS)
        return Geometry._of(feature_edges(arrays, self._angle, default_thread_count()).crease_lines._arrays)

    def _mesh_arrays(self) -> Arrays | None:
        """None if there are no triangles to follow."""
        mesh = self.parent
        if not isinstance(mesh, Mesh):
            return None
        arrays: Arrays = (mesh._geometry if mesh._deformer is None else mesh._deformer(mesh))._arrays
        return arrays if len(arrays.values["indices"]) else None

    def _deriver(self) -> Deriver | None:
        """Reads all that it needs of the mesh now, because a batch's poses last only until its draw list is made."""
        mesh: Any = self.parent
        if (arrays := self._mesh_arrays()) is None:
            return None
        return functools.partial(
            self._derive, arrays, mesh._matrices, mesh._material.clip_planes, mesh._material.cap_color is not None
        )

    def _derive(
        self,
        arrays: Arrays,
        instances: Floats | None,
        planes: Planes,
        has_caps: bool,
        matrix: Floats,
        eye: Floats | None,
        threads: int,
    ) -> Iterator[Derived]:
        edges = feature_edges(arrays, self._angle, threads)
        for placed in [matrix] if instances is None else [affine.product(matrix, each) for each in instances]:
            creases, local = edges.crease_lines, styles.local_planes(planes, placed)
            if local:
                cut = _edges_of_cut(arrays, local, has_caps)
                creases = lines_of(np.concatenate([sections.clipped(edges.creases, local), *cut]))
            yield Derived(creases, self._material, placed, styles.ROUND)
            if self._silhouette:
                seen_from = None if eye is None else styles.local_eye(eye, placed)
                contours = _NO_SEGMENTS if seen_from is None else edges.contours(seen_from, threads)
                yield Derived(lines_of(sections.clipped(contours, local)), self._material, placed, styles.CONTOUR)


def _edges_of_cut(arrays: Arrays, planes: list[sections.Plane], has_caps: bool) -> Iterator[Floats]:
    """Where each plane meets the surface, and where two caps meet."""
    for first, plane in enumerate(planes):
        others = planes[:first] + planes[first + 1 :]
        yield sections.clipped(sections.outline(arrays, plane), others)
        for second in range(first if has_caps else 0):
            corner = sections.outline(sections.cap(arrays, plane)._arrays, planes[second])
            yield sections.clipped(corner, others[:second] + others[second + 1 :])
