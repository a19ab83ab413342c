"""Vertices, and the triangles, lines or points that join them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks
from pyraster._attributes import WarnsOfMistakes
from pyraster._color import Color
from pyraster.geometry import edits
from pyraster.geometry.vertex_data import WIDTHS, Arrays, checked

_NAMES = ("positions", "indices", *WIDTHS, "colors", "face_colors", "attributes")


class _Optional:
    """A read-only view of one of the arrays, or None."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, geometry: Geometry | None, owner: type) -> NDArray[np.float32] | None:
        rows = None if geometry is None else geometry._arrays.values.get(self._name)
        return None if rows is None else _checks.frozen_view(rows)

    def __set__(self, geometry: Geometry, value: object) -> None:
        raise AttributeError(f"{self._name} is read-only: call update({self._name}=...)")


class Geometry(WarnsOfMistakes):
    """A triangle mesh. The arrays are copied, and any number of nodes, scenes and threads can share the result.

    Args:
        positions: (N, 3). Float32 stays so; anything else is kept as float64, which holds detail far from the origin.
        indices: (M, 3) or flat, counter-clockwise from the front. Without them, each three positions are a triangle.
        normals: (N, 3). Without them, faces are shaded flat. "smooth" works them out from the faces that share each
            vertex, and again after each `update`; the vertices keep their number and order.
        uvs: (N, 2); v = 0 is a texture's top row.
        colors: (N, 3) or (N, 4), multiplying the material's colour. Floats are linear and uint8 is sRGB.
        face_colors: The same for each triangle.
        attributes: Further inputs for a vertex shader or a `ScalarMaterial`, by name: (N,) or (N, 1 to 4).
        uvs2: A second set of texture coordinates.
        tangents: (N, 4), as in glTF, or "mikktspace" for those that most normal maps are baked against, which needs
            normals and `uvs`. Without them, normal maps follow the texture coordinates at each pixel.
    """

    normals = _Optional()
    tangents = _Optional()
    uvs = _Optional()
    uvs2 = _Optional()
    colors = _Optional()
    face_colors = _Optional()

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | Literal["smooth"] | None = None,
        uvs: ArrayLike | None = None,
        colors: Color | None = None,
        face_colors: Color | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        uvs2: ArrayLike | None = None,
        tangents: ArrayLike | Literal["mikktspace"] | None = None,
    ) -> None:
        given = (positions, indices, normals, tangents, uvs, uvs2, colors, face_colors, attributes)
        self._arrays = checked(3, dict(zip(_NAMES, given, strict=True)))

    @classmethod
    def points(
        cls,
        positions: ArrayLike,
        *,
        colors: Color | None = None,
        normals: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """The geometry of a `Points` node."""
        return cls._of(
            checked(1, {"positions": positions, "colors": colors, "normals": normals, "attributes": attributes})
        )

    @classmethod
    def lines(
        cls,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        colors: Color | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """The geometry of a `Lines` node. Without indices, each two positions are a segment."""
        return cls._of(
            checked(2, {"positions": positions, "indices": indices, "colors": colors, "attributes": attributes})
        )

    @classmethod
    def _adopt(cls, corners: int, positions: ArrayLike, indices: ArrayLike | None = None, **arrays: Any) -> Self:
        """Takes over the arrays without copying them. They may include `source_vertices`."""
        return cls._of(checked(corners, {"positions": positions, "indices": indices, **arrays}, copy=False))

    @classmethod
    def _of(cls, arrays: Arrays) -> Self:
        geometry = cls.__new__(cls)
        geometry._arrays = arrays
        return geometry

    @property
    def positions(self) -> NDArray[np.floating[Any]]:
        """(N, 3), read-only, like all its arrays: `update` replaces them."""
        return _checks.frozen_view(self._arrays.values["positions"])

    @property
    def indices(self) -> NDArray[np.uint32]:
        """(M, 3) rows of `positions` for triangles; (M, 2) for lines and (M, 1) for points."""
        return _checks.frozen_view(self._arrays.values["indices"])

    @property
    def attributes(self) -> Mapping[str, NDArray[np.float32]]:
        """The further arrays, by name."""
        return MappingProxyType(
            {name: _checks.frozen_view(rows) for name, rows in self._arrays.values["attributes"].items()}
        )

    @property
    def source_vertices(self) -> NDArray[np.uint32]:
        """(N,): each vertex's row, from 0, in the file or the geometry that it was first split from.

        Data that has a row for each of those vertices fits this geometry as `data[geometry.source_vertices]`.
        """
        rows = self._arrays.values.get("source_vertices")
        return _checks.frozen_view(np.arange(self.vertex_count, dtype=np.uint32) if rows is None else rows)

    @property
    def vertex_count(self) -> int:
        """The number of rows of `positions`."""
        return len(self._arrays.values["positions"])

    @property
    def primitive_count(self) -> int:
        """The number of triangles, line segments or points."""
        return len(self._arrays.values["indices"])

    @property
    def triangle_count(self) -> int:
        """The number of triangles; 0 for points and lines."""
        return self.primitive_count if self._corners == 3 else 0

    @property
    def _corners(self) -> int:
        return self._arrays.corners

    def update(self, **arrays: Any) -> None:
        """Replaces any of the constructor's arrays, all or none; None removes one. The next frame shows the change.

        Keeping the indices and the vertex count is the fast way to deform a mesh.
        """
        if unknown := arrays.keys() - _NAMES:
            raise TypeError(f"update takes {', '.join(_NAMES)}, got {', '.join(sorted(unknown))}")
        if self._corners == 1 and "positions" in arrays and np.shape(arrays["positions"]) != self.positions.shape:
            arrays.setdefault("indices", None)
        self._arrays = checked(self._corners, arrays, self._arrays)

    def with_smooth_normals(self, crease_angle: float = math.pi, *, degrees: bool = False) -> Self:
        """A copy whose normals are averaged over the faces that meet within `crease_angle` of each other.

        Faces meet where their corners have equal positions, so an STL's separate triangles are smoothed too.
        """
        angle = _checks.number("crease_angle", crease_angle, 0, 180 if degrees else math.pi)
        if self._corners != 3:
            raise ValueError("only triangles have normals to smooth, and this geometry holds points or lines")
        return self._of(edits.smoothed(self._arrays, math.radians(angle) if degrees else angle))

    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy with an affine 4x4 matrix baked in. Normals stay right under shear, and the winding under a mirror."""
        affine = _checks.array("matrix", matrix, (4, 4))
        if np.abs(affine[3] - (0, 0, 0, 1)).max() > 1e-9:
            raise ValueError(f"matrix must be affine, with a last row of (0, 0, 0, 1), got {affine[3].tolist()}")
        return self._of(edits.transformed(self._arrays, affine))

    def _posed(self, positions: NDArray[Any], normals: NDArray[Any] | None, tangents: NDArray[Any] | None) -> Self:
        moved = {"positions": positions, "normals": normals, "tangents": tangents}
        if self._arrays.is_smooth:
            del moved["normals"]
        return self._of(checked(self._corners, moved, self._arrays, copy=False))

    def _drawn_positions(self) -> NDArray[Any]:
        return self._arrays.drawn_positions

    def __repr__(self) -> str:
        kind = ("points", "segments", "triangles")[self._corners - 1]
        return f"<Geometry of {self.primitive_count:,} {kind} and {self.vertex_count:,} vertices>"
