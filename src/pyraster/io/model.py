"""The node that a file loads as."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

from pyraster import _checks
from pyraster.materials.base import Material
from pyraster.scene.animation import Animation
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.node import Drawable
from pyraster.scene.transform import NodeOptions, Transform


class MaterialChoice(NamedTuple):
    """The materials of a node that some variant changes."""

    node: Any  # a mesh, lines or points
    default: Material
    by_variant: Mapping[int, Material]  # by place in `Model.variants`


class Model(Transform):
    """A file's nodes under one root. A `copy()` has its own animations and cameras.

    Attributes:
        animations: The file's `Animation`s.
        cameras: The file's cameras, which are also nodes of the model.
        up_axis: The axis that the file calls up: "x", "y" or "z". The nodes are not turned by it.
    """

    up_axis = "y"
    _variants: tuple[str, ...] = ()
    _choices: tuple[MaterialChoice, ...] = ()

    def __init__(self, **options: Unpack[NodeOptions]) -> None:
        super().__init__(**options)
        self.animations: list[Animation] = []
        self.cameras: list[Camera] = []
        self._files: tuple[Path, ...] = ()  # those that the model's file referred to

    @classmethod
    def _of(cls, children: Iterable[Transform]) -> Self:
        model = cls()
        for child in children:
            model.add(child)
        return model

    @property
    def variants(self) -> list[str]:
        """The names of the file's sets of materials, such as the colours that a product is sold in."""
        return list(self._variants)

    def set_variant(self, name: str | None) -> None:
        """Gives the nodes the materials of one of `variants`, or with None, those that they were loaded with."""
        if name is not None and not self._variants:
            raise ValueError(f"the model has no variants, so it has none called {name!r}")
        index = -1 if name is None else self._variants.index(_checks.choice("the variant", name, self._variants))
        for node, default, by_variant in self._choices:
            node.material = by_variant.get(index, default)

    @property
    def triangle_count(self) -> int:
        """The number of triangles in the whole subtree, counting each instance."""
        return self._count(3)

    @property
    def segment_count(self) -> int:
        """The number of line segments in the whole subtree, counting each instance."""
        return self._count(2)

    @property
    def point_count(self) -> int:
        """The number of points in the whole subtree, counting each instance."""
        return self._count(1)

    def _draws_anything(self) -> bool:
        return any(isinstance(node, Drawable) and node._geometry.primitive_count for node in self.traverse())

    def _count(self, corners: int) -> int:
        return sum(
            node._geometry.primitive_count * (1 if node._matrices is None else len(node._matrices))
            for node in self.traverse()
            if isinstance(node, Drawable) and node._geometry._corners == corners
        )

    def _rebind(self, copies: Mapping[Any, Any]) -> None:
        super()._rebind(copies)
        self.cameras = [copies.get(camera, camera) for camera in self.cameras]
        self._choices = tuple(each._replace(node=copies[each.node]) for each in self._choices if each.node in copies)
        self.animations = [animation._rebound(copies) for animation in self.animations]
