from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from numpy.typing import ArrayLike

from pyraster.math.quaternion import Quaternion, RotationLike
from pyraster.math.vector3 import Floats
from pyraster.scene.transform import Transform

_Child = TypeVar("_Child", bound=Node)

class Node:
    name: str | None
    instance_id: int | Literal["auto"] | None
    category: str | int | None
    visible: bool
    inherit_scale: bool
    def __init__(
        self,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: RotationLike = None,
        scale: ArrayLike = 1,
        name: str | None = None,
        instance_id: int | Literal["auto"] | None = None,
        category: str | int | None = None,
    ) -> None: ...
    def add(self, child: _Child) -> _Child: ...
    def remove(self, child: Node) -> None: ...
    def traverse(self) -> Iterator[Transform]: ...
    @property
    def parent(self) -> Transform | None: ...
    @property
    def root(self) -> Transform: ...
    @property
    def children(self) -> tuple[Transform, ...]: ...
    @property
    def position(self) -> Floats: ...
    @position.setter
    def position(self, value: ArrayLike) -> None: ...
    @property
    def rotation(self) -> Quaternion: ...
    @rotation.setter
    def rotation(self, value: RotationLike) -> None: ...
    @property
    def scale(self) -> Floats: ...
    @scale.setter
    def scale(self, value: ArrayLike) -> None: ...
    @property
    def shear(self) -> Floats: ...
    @shear.setter
    def shear(self, value: ArrayLike) -> None: ...

class Drawable(Node):
    _geometry: Any
    _material: Any
    _matrices: Any
    _instance_ids: Any
    _deformer: Any
    _style: Any
    _size: float

class LightNode(Node):
    _emission: tuple[Any, ...]

class LabelNode(Node):
    _sprites: tuple[Any, ...]

class CameraNode(Node): ...
