"""Finds which nodes put a node's axes out of square."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyraster.math import matrices, vector3
from pyraster.math.vector3 import Floats
from pyraster.scene import placing

if TYPE_CHECKING:
    from pyraster.scene.transform import Transform

SQUARE = 1e-6  # the cosine between two axes up to which they are square: float32 matrices in files leave about 1e-7


@dataclass(frozen=True)
class ShearReport:
    """Why a node is sheared. `str()` explains it, with the remedies.

    Attributes:
        node: The sheared `Transform`.
        angle_degrees: How far from a right angle the worst pair of the node's axes is, in the world.
        sources: The nodes that change those angles, nearest first: ancestors with an uneven scale, and any node, this
            one included, that has a `shear` of its own.
    """

    node: Transform
    angle_degrees: float
    sources: tuple[Transform, ...]

    def __str__(self) -> str:
        lines = [f"{self.node!r} is sheared: its axes are {self.angle_degrees:.4g} degrees out of square, because"]
        remedies = []
        for source in self.sources:
            if np.abs(source.shear).max() > SQUARE:
                lines.append(f"  {source!r} has a shear of {_numbers(source.shear)}, assigned or kept by attach()")
                remedies.append(f"drop the shear of {source!r}: set its shear = (0, 0, 0)")
            if source is not self.node and np.ptp(np.abs(source.scale)):
                lines.append(f"  {source!r} has the uneven scale {_numbers(source.scale)}, above a rotation")
        if inherited := [source for source in self.sources if source is not self.node]:
            remedies += [
                f"ignore the scale above {self.node!r}: set its inherit_scale = False",
                f"take it out from under {inherited[-1]!r}: call its move_beside_parent(), once for each level",
                f"scale only the leaves, along their own axes: call push_scale_down() on {inherited[-1]!r}",
            ]
        remedies.append(f"keep the look, but in the geometry: call bake_scale() on {self.sources[-1]!r}")
        return "\n".join([*lines, "It is drawn correctly. If it is not meant:", *(f"  {line}" for line in remedies)])


class _Stretch(NamedTuple):
    """A node whose H S changes angles, in a chain that runs up to the root and leaves out all other nodes."""

    node: Transform
    matrix: Floats  # H S
    turn: Floats  # from the node's turned axes to the space that `above` stretches
    above: _Stretch | None


class _Ancestry(NamedTuple):
    nearest: _Stretch | None
    turn: Floats  # from a node's own space to the one that `nearest` stretches, apart from uniform scale


_NONE = _Ancestry(None, np.eye(3))


def stretch(node: Transform) -> Floats:
    """H S of the local matrix."""
    return matrices.compose(scale=node.scale, shear=node.shear)[:3, :3]


def reports(nodes: Iterable[Transform]) -> list[ShearReport]:
    sheared = [node for node in nodes if node.is_sheared]
    known: dict[Transform | None, _Ancestry] = {None: _NONE}
    result = []
    for node in sheared:
        path: list[Transform] = []
        ancestor: Transform | None = node
        while ancestor is not None and ancestor not in known:
            path.append(ancestor)
            ancestor = ancestor.parent
        for step in reversed(path):
            known[step] = _descend(known[step.parent], step)
        angle = math.degrees(math.asin(min(placing.skew(node), 1)))
        result.append(ShearReport(node, angle, _sources(known[node]) or (node,)))
    return result


def cause_of(source: Transform) -> str:
    """What one of a report's sources does, to follow its name."""
    causes = [f"a shear of {_numbers(source.shear)}"] if np.abs(source.shear).max() > SQUARE else []
    if np.ptp(np.abs(source.scale)):
        causes.append(f"the uneven scale {_numbers(source.scale)}")
    return f"has {' and '.join(causes)}"


def _descend(parent: _Ancestry, node: Transform) -> _Ancestry:
    nearest, turn = parent if node.inherit_scale else _NONE
    turn = turn @ node.rotation.as_matrix()
    x, y, z = node.scale.tolist()
    if abs(x) == abs(y) == abs(z) and not node.shear.any():
        return _Ancestry(nearest, turn * np.sign([x, y, z]))
    return _Ancestry(_Stretch(node, stretch(node), turn, nearest), _NONE.turn)


def _sources(ancestry: _Ancestry) -> tuple[Transform, ...]:
    """Carries the node's axes up to the root, noting who changes the angles between them."""
    link, axes = ancestry.nearest, ancestry.turn.T
    angles = np.zeros(3)
    changes: list[tuple[Transform, float]] = []
    seen: dict[tuple[float, ...], int] = {(0.0, 0.0, 0.0): 0}  # how many changes led to each set of angles
    while link is not None:
        axes = vector3.unit(axes @ (link.turn @ link.matrix).T)
        before, angles = angles, (axes * axes[[1, 2, 0]]).sum(axis=1)
        changes.append((link.node, float(np.abs(angles - before).max())))
        key = tuple(angles.round(9).tolist())
        del changes[seen.setdefault(key, len(changes)) :]  # nodes that undo each other cause nothing
        link = link.above
    least = min(SQUARE, max((change for _, change in changes), default=0) / 2)
    return tuple(node for node, change in changes if change > least)


def _numbers(values: Floats) -> str:
    return f"({', '.join(f'{value:g}' for value in values)})"
