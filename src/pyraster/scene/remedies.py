"""Ways to take shear out of a subtree. Each keeps every node's world position."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.scene import placing
from pyraster.scene.node import Drawable
from pyraster.scene.shear import stretch

if TYPE_CHECKING:
    from pyraster.scene.transform import Transform


def move_beside_parent(node: Transform) -> None:
    parent = node.parent
    if parent is None or parent.parent is None:
        raise ValueError(f"{node!r} must have a grandparent to move up to: add {node.root!r} to a Scene first")
    if parent.inherit_scale:
        node.position = affine.transformed(parent.matrix, node.position, True)
    else:
        node.position = affine.transformed(placing.world_inverse(parent.parent), node.world_position, True)
        node.inherit_scale = False
    node.rotation = parent.rotation * node.rotation
    parent.parent.add(node)


def clear_scale(top: Transform, *, bake_leaves: bool) -> None:
    """Moves the scale and shear of `top` and its descendants into geometry, or else into the leaves' own scales."""
    edits: list[tuple[Transform, str, Any]] = []  # applied at the end, so that a refusal changes nothing
    baked: dict[tuple[Any, bytes], Any] = {}
    joints = {joint for node in top.root.traverse() if _is_deformed(node) for joint in node._deformer.nodes}
    pending = [(top, stretch(top))]
    while pending:
        node, carried = pending.pop()
        children, scaled = node.children, not np.array_equal(carried, np.eye(3))
        if scaled and node in joints:
            raise ValueError(f"{node!r} is a joint of a skin, which would change shape if the joint lost its scale")
        edits.append((node, "shear", (0, 0, 0)))
        if not children and not bake_leaves:
            edits.append((node, "scale", _axis_scales(carried)))
            continue
        edits.append((node, "scale", 1))
        if isinstance(node, Drawable) and scaled:
            edits.append((node, *_bake(node, carried, baked)))
        for child in children:
            edits.append((child, "position", affine.transformed(carried, child.position, False)))
            pending.append((child, affine.product(_inherited(child, carried), stretch(child))))
    for node, name, value in edits:
        setattr(node, name, value)


def _is_deformed(node: object) -> TypeGuard[Drawable]:
    return isinstance(node, Drawable) and node._deformer is not None


def _inherited(child: Transform, carried: Floats) -> Floats:
    """The parent's stretch along the child's turned axes."""
    if not child.inherit_scale:
        return np.eye(3)
    if np.array_equal(carried, carried[0, 0] * np.eye(3)):  # no rounding, so equal copies still share a geometry
        return carried
    turn = child.rotation.as_matrix()
    return affine.product(turn.T, affine.product(carried, turn))


def _axis_scales(linear: Floats) -> Floats:
    """The lengths of the columns, signed so that a mirror stays one."""
    lengths: Floats = np.sqrt((linear * linear).sum(axis=0))
    signs = np.where(linear.diagonal() < 0, -1.0, 1.0)
    if signs.prod() * (np.cross(linear[0], linear[1]) * linear[2]).sum() < 0:
        signs[np.argmin(np.abs(linear.diagonal()) / lengths)] *= -1
    return lengths * signs


def _bake(node: Drawable, linear: Floats, baked: dict[tuple[Any, bytes], Any]) -> tuple[str, Any]:
    if _is_deformed(node):
        raise ValueError(f"{node!r} is skinned or morphed, so a scale cannot be baked into its geometry")
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    if node._matrices is not None:
        columns = affine.product(node._matrices.transpose(0, 2, 1).reshape(-1, 4), matrix.T)
        return "matrices", columns.reshape(-1, 4, 4).transpose(0, 2, 1)
    key = node._geometry, linear.tobytes()
    if key not in baked:
        baked[key] = node._geometry.transformed(matrix)
    return "geometry", baked[key]
