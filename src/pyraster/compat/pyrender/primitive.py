"""Vertices with one material."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import pyraster as pr
from pyraster import _checks
from pyraster.compat.pyrender import _boxes
from pyraster.compat.pyrender._fields import Array, Field, colors, one_of, optional, unsupported
from pyraster.compat.pyrender.constants import GLTF, BufFlags
from pyraster.compat.pyrender.material import MetallicRoughnessMaterial


class _Shape(NamedTuple):
    geometry: pr.Geometry
    features: frozenset[str]  # of "normal", "tangent", "color" and "alpha"


def _rows(name: str, value: Any, *widths: int) -> Array:
    return _checks.array(name, value, *((None, width) for width in widths), dtype=np.float32)


def _attribute(*widths: int) -> Field[Array | None]:
    return Field(optional(lambda name, value: _rows(name, value, *widths)[:, : widths[0]]), "_shape")


def _poses(name: str, value: Any) -> Array:
    """A copy that may be written into: each frame compares its bytes with the last frame's."""
    return _checks.array(name, value, (4, 4), (None, 4, 4)).reshape(-1, 4, 4)


def _indices(name: str, value: Any) -> Array:
    indices = _checks.array(name, value)
    if (indices != np.floor(indices)).any() or (np.abs(indices) >= 2**32).any():
        raise ValueError(f"{name} must be whole numbers that count vertices")
    return indices.astype(np.int64)


def _material(name: str, value: Any) -> MetallicRoughnessMaterial:
    return MetallicRoughnessMaterial() if value is None else _checks.instance(name, value, MetallicRoughnessMaterial)


class Primitive(_boxes.Bounded):
    """`mode` is one of `GLTF`'s, by default triangles, and `poses` makes instances. To change an array, assign it."""

    positions = Field(lambda name, value: _rows(name, value, 3), "_shape")
    normals, tangents = _attribute(3), _attribute(4)
    texcoord_0, texcoord_1 = _attribute(2, 3), _attribute(2, 3)
    joints_0, weights_0 = Field(unsupported("skins")), Field(unsupported("skins"))
    targets = Field(unsupported("morph targets"))
    indices = Field(optional(_indices), "_shape")
    material = Field(_material)
    mode = Field(one_of(range(GLTF.TRIANGLE_FAN + 1), GLTF.TRIANGLES), "_shape")
    poses = Field(optional(_poses))

    def __init__(
        self,
        positions: ArrayLike,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        texcoord_0: ArrayLike | None = None,
        texcoord_1: ArrayLike | None = None,
        color_0: ArrayLike | None = None,
        joints_0: None = None,
        weights_0: None = None,
        indices: ArrayLike | None = None,
        material: MetallicRoughnessMaterial | None = None,
        mode: int | None = None,
        targets: None = None,
        poses: ArrayLike | None = None,
    ) -> None:
        self.positions, self.normals, self.tangents = positions, normals, tangents
        self.texcoord_0, self.texcoord_1, self.color_0 = texcoord_0, texcoord_1, color_0
        self.joints_0, self.weights_0, self.targets = joints_0, weights_0, targets
        self.indices, self.material, self.mode, self.poses = indices, material, mode, poses

    @property
    def color_0(self) -> Array | None:
        """(N, 4). One colour may be assigned to all vertices."""
        return self._colors

    @color_0.setter
    def color_0(self, value: ArrayLike | None) -> None:
        count = len(self.positions)
        self._colors: Array | None = None
        if value is not None:
            rows = colors("color_0", value, 4, (count, None), (3,), (4,), (1, None))
            self._colors = np.broadcast_to(rows, (count, 4)).copy()
        vars(self).pop("_shape", None)

    @property
    def bounds(self) -> Array:
        box = _boxes.around([self.positions])
        return box if self.poses is None else _boxes.around([_boxes.corners(box, self.poses)])

    @property
    def is_transparent(self) -> bool:
        return self.material.is_transparent or "alpha" in self._shape.features

    @property
    def buf_flags(self) -> int:
        arrays = self.normals, self.tangents, self.texcoord_0, self.texcoord_1, self._colors
        bits = BufFlags.NORMAL, BufFlags.TANGENT, BufFlags.TEXCOORD_0, BufFlags.TEXCOORD_1, BufFlags.COLOR_0
        return sum(bit for bit, rows in zip(bits, arrays, strict=True) if rows is not None)

    def delete(self) -> None:
        """There is nothing to free."""

    @functools.cached_property
    def _shape(self) -> _Shape:
        order = np.arange(len(self.positions)) if self.indices is None else self.indices.ravel()
        tints = None if self._colors is None else self._colors.clip(0, (np.inf, np.inf, np.inf, 1))
        arrays = {"normals": self.normals, "tangents": self.tangents, "uvs": self.texcoord_0, "colors": tints}
        if self.mode == GLTF.POINTS:
            geometry = pr.Geometry.points(self.positions[order])
            arrays = {name: None if rows is None else rows[order] for name, rows in arrays.items()}
        elif self.mode < GLTF.TRIANGLES:
            geometry = pr.Geometry.lines(self.positions, _joined(order, self.mode))
        else:
            geometry = pr.Geometry(self.positions, _joined(order, self.mode))
        geometry.update(**arrays)
        present = {"normal": self.normals, "tangent": self.tangents, "color": tints}
        features = {name for name, rows in present.items() if rows is not None}
        if tints is not None and (tints[:, 3] < 1).any():
            features.add("alpha")
        return _Shape(geometry, frozenset(features))


def _joined(order: Array, mode: int) -> Array:
    """Rows of two or three vertices. As in OpenGL, those left over are ignored."""
    if mode in (GLTF.LINES, GLTF.TRIANGLES):
        width = 2 if mode == GLTF.LINES else 3
        return order[: len(order) // width * width].reshape(-1, width)
    if mode in (GLTF.LINE_LOOP, GLTF.LINE_STRIP):
        return np.column_stack([order, np.roll(order, -1)])[: None if mode == GLTF.LINE_LOOP else -1]
    first = np.arange(len(order) - 2)
    corners = (0 * first, first + 1) if mode == GLTF.TRIANGLE_FAN else (first + first % 2, first + 1 - first % 2)
    return np.asarray(order[np.column_stack([*corners, first + 2])])
