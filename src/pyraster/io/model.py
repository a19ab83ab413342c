"""The node that a file loads as."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, Unpack

from pyraster.scene.animation import Animation
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.node import Drawable
from pyraster.scene.transform import NodeOptions, Transform


class Model(Transform):
    """A file's nodes under one root, with its `animations` and its `cameras`. A `copy()` has its own of both.

    `up_axis` is the axis that the file calls up: "x", "y" or "z". The nodes are not turned by it.
    """

    up_axis = "y"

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
    def triangle_count(self) -> int:
        """Of the whole subtree, counting each instance."""
        return self._count(3)

    @property
    def segment_count(self) -> int:
        return self._count(2)

    @property
    def point_count(self) -> int:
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
        self.animations = [animation._rebound(copies) for animation in self.animations]
