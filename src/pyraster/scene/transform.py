"""The node of the scene graph."""

from __future__ import annotations

import copyreg
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks, _memory
from pyraster._attributes import WarnsOfMistakes
from pyraster._signatures import FullSignature
from pyraster.materials.base import Material
from pyraster.math import affine, vector3
from pyraster.math.quaternion import Quaternion, as_quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene import extent, placing, remedies, shear, tree_text
from pyraster.scene.node import Drawable, Node
from pyraster.scene.shear import ShearReport

if TYPE_CHECKING:
    from pyraster.math.quaternion import RotationLike

Child = TypeVar("Child", bound=Node)

_SPACES = ("local", "parent", "world")
_BOX_PLANES = np.vstack([-np.eye(3), np.eye(3)])
_STORED = ("position", "rotation", "scale", "shear", "inherit_scale", "visible", "name", "instance_id", "category")
_STORED_DRAWABLE = (*_STORED, "_geometry", "_material", "_matrices", "_instance_ids", "_deformer", "_size", "_style")


class NodeOptions(TypedDict, total=False):
    """The keywords that every node class takes."""

    position: ArrayLike
    rotation: RotationLike
    scale: ArrayLike
    name: str | None
    instance_id: int | Literal["auto"] | None
    category: str | int | None


class Transform(Node, WarnsOfMistakes):
    """A pose, and children that follow it. World values are always current.

    The local matrix is T R H S: position, rotation, shear and scale. The world matrix is the parent's times that.

    Args:
        position: (3,), in the parent's space.
        rotation: A `Quaternion`, four numbers (x, y, z, w) or a SciPy `Rotation`.
        scale: One number, or (3,).
        name, instance_id, category: As the properties of those names.

    >>> arm = Transform(scale=(2, 1, 1))
    >>> arm.add(Transform(position=(1, 0, 0))).world_position
    array([2., 0., 0.])
    """

    __signature__ = FullSignature()
    _forward: ClassVar[tuple[float, float, float]] = (0.0, 0.0, 1.0)

    def attach(self, child: Child) -> Child:
        """Like `add`, but the child and its descendants keep their world poses, shear and mirror included."""
        placing.attach(self, _checks.instance("child", child, Node))
        return child

    def find(self, name: str) -> Transform | None:
        """The first node of that name in `traverse`'s order, or None."""
        _checks.instance("name", name, str)
        return next((node for node in self.traverse() if node.name == name), None)

    def set_material(self, material: Material) -> Self:
        """Gives every mesh of the subtree this material. Points and lines keep theirs, unless it is called on them."""
        _checks.instance("material", material, Material)
        for node in self.traverse():
            if isinstance(node, Drawable) and (node is self or node._geometry._corners == 3):
                node._material = material
        return self

    if TYPE_CHECKING:

        @property
        def world_matrix(self) -> Floats: ...
        @world_matrix.setter
        def world_matrix(self, value: ArrayLike) -> None: ...

    else:  # read in loops over many nodes, so no Python frame stands in between
        world_matrix = property(
            placing.world_matrix,
            placing.set_world_matrix,
            doc="(4, 4) float64: from local space to the world. It can be assigned.",
        )

    @property
    def matrix(self) -> Floats:
        """(4, 4): from local space to the parent's. Assigning any invertible affine matrix loses nothing."""
        return placing.local_matrix(self)

    @matrix.setter
    def matrix(self, value: ArrayLike) -> None:
        placing.set_local_matrix(self, value)

    @property
    def world_position(self) -> Floats:
        """(3,): the origin of the node in the world. Assigning it changes only the local position."""
        return placing.world_position(self)

    @world_position.setter
    def world_position(self, value: ArrayLike) -> None:
        placing.set_world_position(self, value)

    @property
    def world_rotation(self) -> Quaternion:
        """R in the world matrix T R H S. Assigning it changes only the local rotation."""
        return placing.world_factors(self)[0]

    @world_rotation.setter
    def world_rotation(self, value: RotationLike) -> None:
        placing.set_world_rotation(self, value)

    @property
    def world_shear(self) -> Floats:
        """(3,): the entries (xy, xz, yz) of H in the world matrix T R H S."""
        return placing.world_factors(self)[1]

    @property
    def world_scale(self) -> Floats:
        """(3,): S in the world matrix T R H S. Its signs are the products of the inherited ones."""
        return placing.world_factors(self)[2]

    @property
    def is_sheared(self) -> bool:
        """Whether the node's axes are out of square in the world."""
        return placing.skew(self) > shear.SQUARE

    @property
    def is_mirrored(self) -> bool:
        """Whether the world matrix turns right hands into left ones."""
        return placing.is_mirrored(self)

    @property
    def is_singular(self) -> bool:
        """Whether the world matrix flattens space, as a zero scale does."""
        return placing.is_singular(self)

    @property
    def normal_matrix(self) -> Floats:
        """The 3x3 inverse transpose of the world matrix."""
        return placing.world_inverse(self)[:3, :3].T.copy()

    @property
    def bounds(self) -> Floats | None:
        """The least and greatest world coordinates, (2, 3), of what the subtree draws now; None if that is nothing."""
        reach = extent.reach(self, _BOX_PLANES)
        return None if reach is None else np.array([0 - reach[:3], reach[3:]])

    def shear_report(self) -> ShearReport | None:
        """How far out of square the node's axes are, which nodes cause that, and what to do; None if it is square."""
        return next(iter(shear.reports([self])), None)

    def shear_reports(self) -> list[ShearReport]:
        """A report for each sheared node of the subtree."""
        return shear.reports(self.traverse())

    def move_beside_parent(self) -> None:
        """Becomes its parent's sibling, in the same place but free of the parent's scale and shear."""
        remedies.move_beside_parent(self)

    def push_scale_down(self) -> None:
        """Moves the subtree's scale to its leaves. They keep their place and size, and lose their shear.

        An inner node that draws something has its scale baked into a copy of its geometry.
        """
        remedies.clear_scale(self, bake_leaves=False)

    def bake_scale(self) -> None:
        """Moves the subtree's scale and shear into copies of its geometries. The picture stays the same."""
        remedies.clear_scale(self, bake_leaves=True)

    def translate(self, v: ArrayLike, space: str = "local") -> Self:
        """Moves along the node's own turned axes ("local", not stretched by its scale), its parent's or the world's."""
        offset = _checks.array("v", v, (3,))
        if _checks.choice("space", space, _SPACES) != "world":
            self.position = self.position + (self.rotation.apply(offset) if space == "local" else offset)
        elif self.parent is None:
            self.position = self.position + offset
        else:
            self.position = self.position + affine.transformed(placing.world_inverse(self.parent), offset, False)
        return self

    def rotate(self, q: RotationLike, space: str = "local") -> Self:
        """Spins in place, about the node's own axes ("local"), its parent's or the world's."""
        turn = as_quaternion("q", q)
        if _checks.choice("space", space, _SPACES) == "world":
            self.world_rotation = turn * self.world_rotation
        else:
            self.rotation = self.rotation * turn if space == "local" else turn * self.rotation
        return self

    def orbit(self, pivot: ArrayLike, q: RotationLike) -> Self:
        """Swings round the world point `pivot`, turning as it goes, so that the same side faces the pivot."""
        centre, turn = _checks.array("pivot", pivot, (3,)), as_quaternion("q", q)
        self.world_position = centre + turn.apply(self.world_position - centre)
        return self.rotate(turn, "world")

    def look_at(self, target: ArrayLike | Node, up: ArrayLike = (0, 1, 0), *, forward: ArrayLike | None = None) -> Self:
        """Points the local axis `forward` at a world point or a node, with local +Y towards the world vector `up`.

        `forward` is -Z for cameras and lights, and otherwise +Z. If `up` is parallel to the view, a fixed one is used.
        """
        placing.look_at(self, target, up, self._forward if forward is None else forward)
        return self

    def transform_points(self, a: ArrayLike) -> Floats:
        """Local points, (3,) or (N, 3), in the world."""
        return affine.transformed(self.world_matrix, vector3.vectors("a", a), True)

    def transform_directions(self, a: ArrayLike) -> Floats:
        """Local vectors, (3,) or (N, 3), in the world: turned, sheared and scaled, but not moved or normalised."""
        return affine.transformed(self.world_matrix, vector3.vectors("a", a), False)

    def transform_normals(self, a: ArrayLike) -> Floats:
        """Local normals, (3,) or (N, 3), as unit normals in the world."""
        return vector3.unit(affine.transformed(self.normal_matrix, vector3.vectors("a", a), False))

    def copy(self) -> Self:
        """A copy of the subtree, with no parent and the same local pose. Geometries and materials are shared."""
        copies: dict[Any, Any] = {node: type(node).__new__(type(node)) for node in self.traverse()}
        for node, duplicate in copies.items():
            duplicate._restore(*node._own_state())
            if node is not self:
                copies[node.parent].add(duplicate)
        for duplicate in copies.values():
            duplicate._rebind(copies)
        result: Self = copies[self]
        return result

    def __copy__(self) -> Self:
        return self.copy()

    def _rebind(self, copies: Mapping[Any, Any]) -> None:
        """Called on each new node of `copy()`, whose attributes are still the original's own objects.

        A subclass that holds nodes replaces each with `copies.get(node, node)`. Pickling needs no such help.
        """

    def _own_state(self) -> tuple[list[Any], dict[str, Any]]:
        stored = _STORED_DRAWABLE if isinstance(self, Drawable) else _STORED
        values = [getattr(self, name) for name in stored]
        return [
            value.tolist() if name in ("position", "scale", "shear") else value
            for name, value in zip(stored, values, strict=True)
        ], vars(self)

    def _restore(self, values: list[Any], attributes: dict[str, Any]) -> None:
        for name, value in zip(_STORED_DRAWABLE, values, strict=False):
            setattr(self, name, value)
        vars(self).update(attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        # A node names only its root, and the root lists every link, so pickle nests no deeper for a deeper graph.
        root = self.root
        nodes = list(self.traverse())[1:] if root is self else []
        state = self._own_state(), root, nodes, [node.parent for node in nodes]
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        own, _, nodes, parents = state
        self._restore(*own)
        _memory.watch_arrays([value for value in (*own[0], *own[1].values()) if isinstance(value, np.ndarray)])
        for node, parent in zip(nodes, parents, strict=True):
            parent.add(node)

    def __str__(self) -> str:
        return tree_text.outline(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.name is None else f' {self.name!r}'}>"
