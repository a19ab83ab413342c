"""The nodes that draw something."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks, _memory
from pyraster._color import Color
from pyraster.errors import LimitError
from pyraster.geometry.geometry import Geometry
from pyraster.materials.base import Material
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.surfaces import LambertMaterial, UnlitMaterial
from pyraster.math.vector3 import Floats
from pyraster.scene import styles
from pyraster.scene.node import Drawable
from pyraster.scene.transform import NodeOptions, Transform

MAX_DRAWS = 1 << 24  # meshes and instances in a frame
_KINDS = {1: "points", 2: "lines", 3: "triangles"}
_WIDEST = 4096  # pixels
_POINT_SHAPES = "square", "round", "sphere"  # in the order of the styles
_LIGHT_GREY = 0.7, 0.7, 0.7


class _Shape(Transform, Drawable):
    _corners: ClassVar[int]
    _morph_weights: Floats | None = None

    def __init__(self, geometry: Geometry, material: Material | None = None, **options: Unpack[NodeOptions]) -> None:
        super().__init__(**options)
        self.geometry = geometry
        self.material = material

    @property
    def geometry(self) -> Geometry:
        """What is drawn. Any number of nodes can share one."""
        geometry: Geometry = self._geometry
        return geometry

    @geometry.setter
    def geometry(self, value: Geometry) -> None:
        if _checks.instance("geometry", value, Geometry)._corners != self._corners:
            raise ValueError(f"geometry must hold {_KINDS[self._corners]} for a {type(self).__name__}, got {value!r}")
        self._geometry = value

    @property
    def material(self) -> Material:
        """How it is drawn. Assigning None gives a new default material."""
        material: Material = self._material
        return material

    @material.setter
    def material(self, value: Material | None) -> None:
        self._material = self._default_material() if value is None else _checks.instance("material", value, Material)

    @property
    def morph_weights(self) -> Floats | None:
        """How much of each morph target of a loaded model is mixed in; None if there are none."""
        return None if self._morph_weights is None else _checks.frozen_view(self._morph_weights)

    @morph_weights.setter
    def morph_weights(self, value: ArrayLike | None) -> None:
        count = None if self._morph_weights is None else len(self._morph_weights)
        self._morph_weights = None if value is None else _checks.array("morph_weights", value, (count,))

    def _default_material(self) -> Material:
        if self._corners != 3:
            return UnlitMaterial._for_points_and_lines(self.geometry.colors is not None)
        plain = self.geometry.colors is None and self.geometry.face_colors is None
        return StandardMaterial(_LIGHT_GREY if plain else "white")

    def _rebind(self, copies: Mapping[Any, Any]) -> None:
        super()._rebind(copies)
        if self._deformer is not None:
            self._deformer = self._deformer.with_nodes(tuple(copies.get(node, node) for node in self._deformer.nodes))


class Mesh(_Shape):
    """Triangles. Without a material they are light grey, or the colours of the geometry if it has any."""

    _corners = 3


class InstancedMesh(Mesh):
    """One geometry in many places.

    Args:
        matrices: (N, 4, 4), affine, from each instance to this node's space. They are copied.
        instance_ids: (N,) positive ids for the `instance` output.
    """

    def __init__(
        self,
        geometry: Geometry,
        material: Material | None,
        matrices: ArrayLike,
        *,
        instance_ids: ArrayLike | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(geometry, material, **options)
        self.matrices = matrices
        self.instance_ids = instance_ids

    @property
    def matrices(self) -> Floats:
        """(N, 4, 4), read-only. To assign another number of them, set `instance_ids` to None first."""
        return _checks.frozen_view(self._matrices)

    @matrices.setter
    def matrices(self, value: ArrayLike) -> None:
        if isinstance(value, np.ndarray) and value.size > 16 * MAX_DRAWS:
            raise LimitError(f"matrices may have {MAX_DRAWS:,} rows, got {len(value):,}: merge some into one geometry")
        count = None if self._instance_ids is None else len(self._instance_ids)
        matrices = _checks.array("matrices", value, (count, 4, 4))
        projective = np.abs(matrices[:, 3] - (0, 0, 0, 1)) > 1e-6
        if projective.any():
            index = int(projective.argmax()) // 4
            raise ValueError(
                f"matrices must be affine, with last row (0, 0, 0, 1), got {matrices[index, 3].tolist()} in {index=}"
            )
        self._matrices = _checks.read_only(matrices)
        _memory.watch_arrays(matrices)

    @property
    def instance_ids(self) -> NDArray[np.int32] | None:
        """(N,), read-only; or None."""
        return None if self._instance_ids is None else _checks.frozen_view(self._instance_ids)

    @instance_ids.setter
    def instance_ids(self, value: ArrayLike | None) -> None:
        if value is None:
            self._instance_ids = None
            return
        ids = _checks.array("instance_ids", value, (len(self._matrices),))
        wrong = ids[(ids < 1) | (ids >= 2**31) | (ids != np.floor(ids))]
        if len(wrong):
            raise ValueError(
                f"instance_ids must be whole numbers from 1 to {2**31 - 1} (0 is the background), got {wrong[0]:g}"
            )
        self._instance_ids = _checks.read_only(ids.astype(np.int32))
        _memory.watch_arrays(self._instance_ids)


class Points(_Shape):
    """Points that keep their size in pixels at any distance.

    Args:
        positions: (N, 3), or a `Geometry.points`.
        colors: One, or one for each point. With neither colours nor a material they are mid grey.
        size: The width in pixels: one, or (N,).
        material: The default is unlit, unless there are normals or the shape is "sphere".
        normals: (N, 3), for lighting.
        shape: "square", "round", or "sphere", which is round and shaded as a ball.
    """

    _corners = 1

    def __init__(
        self,
        positions: ArrayLike | Geometry,
        *,
        colors: Color | None = None,
        size: float | ArrayLike = 1,
        material: Material | None = None,
        normals: ArrayLike | None = None,
        shape: str = "square",
        **options: Unpack[NodeOptions],
    ) -> None:
        if not isinstance(positions, Geometry):
            positions = Geometry.points(positions, colors=colors, normals=normals)
        elif colors is not None or normals is not None:
            raise ValueError("colors and normals must be None with a Geometry, which has its own")
        if material is None and (normals is not None or shape == "sphere"):
            material = LambertMaterial("white" if positions.colors is not None else _LIGHT_GREY)
        super().__init__(positions, material, **options)
        self.size = size
        self.shape = shape

    @property
    def size(self) -> Any:
        """The width in pixels: a float, or an (N,) array. A point whose own size is 0 is not drawn."""
        sizes = self._style and self._style.sizes
        return self._size if sizes is None else _checks.frozen_view(sizes)

    @size.setter
    def size(self, value: float | ArrayLike) -> None:
        if not isinstance(value, list | tuple | np.ndarray):
            self._restyle(self.shape, None, _checks.number("size", _checks.positive("size", value), 0, _WIDEST))
            return
        sizes = _checks.array("size", value, (self.geometry.vertex_count,), dtype=np.float32, limit=_WIDEST)
        if (sizes < 0).any():
            raise ValueError(f"size must not be negative, got {sizes.min():g}")
        _memory.watch_arrays(sizes)
        self._restyle(self.shape, _checks.read_only(sizes), float(sizes.max(initial=0)))

    @property
    def shape(self) -> str:
        """One of "square", "round" and "sphere"."""
        return _POINT_SHAPES[self._style.kind if self._style else styles.SQUARE]

    @shape.setter
    def shape(self, value: str) -> None:
        self._restyle(_checks.choice("shape", value, _POINT_SHAPES), self._style and self._style.sizes, self._size)

    def _restyle(self, shape: str, sizes: NDArray[np.float32] | None, largest: float) -> None:
        is_plain = shape == "square" and sizes is None
        self._style, self._size = None if is_plain else styles.Style(_POINT_SHAPES.index(shape), sizes), largest


class Lines(_Shape):
    """Segments `width` pixels wide, unlit unless given a material.

    `positions` is (N, 3), or a `Geometry.lines`. `indices` is (M, 2); without them each two positions are a segment.
    `strip=True` instead joins each position to the next, with round corners. With neither colours nor a material they
    are mid grey. A line that lies on a surface keeps its whole width.
    """

    _corners = 2

    def __init__(
        self,
        positions: ArrayLike | Geometry,
        indices: ArrayLike | None = None,
        *,
        colors: Color | None = None,
        width: float = 1,
        material: Material | None = None,
        strip: bool = False,
        **options: Unpack[NodeOptions],
    ) -> None:
        if _checks.boolean("strip", strip):
            if indices is not None or isinstance(positions, Geometry):
                raise ValueError("a strip joins an array of positions in order, so it takes no indices or Geometry")
            positions = Geometry.points(positions).positions
            indices = np.arange(len(positions) - 1)[:, None] + (0, 1)
            is_loop = len(positions) > 2 and np.allclose(
                positions[0], positions[-1], 0, 1e-6 * np.ptp(positions, axis=0).max()
            )
            self._style = styles.Style(styles.LOOP if is_loop else styles.STRIP)
        if not isinstance(positions, Geometry):
            positions = Geometry.lines(positions, indices, colors=colors)
        elif colors is not None or indices is not None:
            raise ValueError("indices and colors must be None with a Geometry, which has its own")
        super().__init__(positions, material, **options)
        self.width = width

    @property
    def width(self) -> float:
        """In pixels."""
        return self._size

    @width.setter
    def width(self, value: float) -> None:
        self._size = _checks.number("width", _checks.positive("width", value), 0, _WIDEST)
