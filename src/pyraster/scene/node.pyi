from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from numpy.typing import ArrayLike

from pyraster.math.quaternion import Quaternion, RotationLike
from pyraster.math.vector3 import Floats
from pyraster.scene.transform import Transform

_Child = TypeVar("_Child", bound=Node)

class Node:
    name: str | None
    """A string for `find` and for messages, or None."""
    instance_id: int | Literal["auto"] | None
    """What the `instance` output holds for this node and its descendants; None takes the nearest ancestor's.

    "auto" makes the subtree one object with an id that no other has, in each copy of it too.
    """
    category: str | int | None
    """The class of object, a name or a number, for datasets; None takes the nearest ancestor's."""
    visible: bool
    """False hides the node and its descendants."""
    inherit_scale: bool
    """False follows the parent's place and rotation, but not its scale or shear. Cameras and lights never do."""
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
    def add(self, child: _Child) -> _Child:
        """Makes `child` the last child and returns it. It keeps its local pose, so it moves with its new parent."""
    def remove(self, child: Node) -> None:
        """Takes `child` out of the graph. It keeps its local pose and its own children."""
    def traverse(self) -> Iterator[Transform]:
        """The node and its descendants, depth first, as they are now: the graph may be changed meanwhile."""
    @property
    def parent(self) -> Transform | None:
        """The `Transform` above, or None."""
    @property
    def root(self) -> Transform:
        """The topmost ancestor, or the node itself."""
    @property
    def children(self) -> tuple[Transform, ...]:
        """A tuple of `Transform`s, in the order that they were added."""
    @property
    def position(self) -> Floats:
        """(3,) float64, in the parent's space. It is a read-only copy: assign a whole vector."""
    @position.setter
    def position(self, value: ArrayLike) -> None: ...
    @property
    def rotation(self) -> Quaternion:
        """A Quaternion. Four numbers (x, y, z, w) or a SciPy Rotation can be assigned too."""
    @rotation.setter
    def rotation(self, value: RotationLike) -> None: ...
    @property
    def scale(self) -> Floats:
        """(3,) float64: a factor for each axis. One number can be assigned for all three."""
    @scale.setter
    def scale(self, value: ArrayLike) -> None: ...
    @property
    def shear(self) -> Floats:
        """(3,) float64: the entries (xy, xz, yz) of H in the local matrix T R H S."""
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
