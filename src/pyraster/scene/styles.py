"""How a node's points or lines are drawn, and what is drawn beside a node's own geometry."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import Arrays
from pyraster.materials.base import Material
from pyraster.materials.clipping import Cut
from pyraster.math import affine
from pyraster.math.vector3 import Floats

SQUARE, ROUND, SPHERE, STRIP, LOOP, CONTOUR = range(6)  # as in PrStyle


class Style(NamedTuple):
    kind: int
    sizes: NDArray[np.float32] | None = None  # of each point, in pixels
    deriver_of: Callable[[Any], Deriver | None] | None = None  # is given the node, once in each frame


class Derived(NamedTuple):
    """Something that is made for one frame, and drawn as a part of a node."""

    geometry: Geometry
    material: Material
    matrix: Floats  # to the world
    kind: int = SQUARE


# Takes the node's world matrix, the eye, and a thread count. The eye is homogeneous, or None if there is no view. The
# number of results may not depend on the pose or the eye, because optical flow pairs them up between two moments.
Deriver: TypeAlias = Callable[[Floats, Floats | None, int], Iterable[Derived]]


def local_planes(planes: Any, matrix: Floats) -> list[tuple[float, ...]]:
    """From the world to the space that `matrix` starts in."""
    return [tuple((np.array(plane)[:, None] * matrix).sum(axis=0).tolist()) for plane in planes]


def cap_deriver(arrays: Arrays, cut: Cut) -> Deriver:
    from pyraster.geometry.sections import cap

    def caps(matrix: Floats, eye: Floats | None, threads: int) -> Iterable[Derived]:
        for plane, material in zip(local_planes(cut.planes, matrix), cut.caps, strict=True):
            yield Derived(cap(arrays, plane), material, matrix)

    return caps


def local_eye(eye: Floats, matrix: Floats) -> list[float] | None:
    """None if the matrix flattens space."""
    inverse = affine.inverse("the world matrix", matrix)
    return None if inverse is None else (inverse * eye).sum(axis=1).tolist()
