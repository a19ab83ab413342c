"""The unit shapes that geoms are made of. MuJoCo lights vertices, so a look depends on where they are."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import pyraster as pr
from pyraster.math.vector3 import Floats


class Shape(enum.IntEnum):
    """Ranges of these are tested at once, so their order matters."""

    SPHERE, DOME, LOWER_DOME, TUBE, CYLINDER, CONE = range(6)  # round
    BOX, SQUARE, TRIANGLE, HAZE = range(6, 10)
    RING, LINE, LINE_BOX = range(10, 13)  # with a hole or a width that no matrix can give
    PLANE, HEIGHT_FIELD, MESH = range(13, 16)  # from the model, in _assets.py
    SKIN, FLEX = range(16, 18)  # new in each frame


LINES = Shape.LINE, Shape.LINE_BOX


class Divisions(NamedTuple):
    slices: int  # around the z axis
    arcs: int  # from a sphere's pole to its equator
    stacks: int  # along a cylinder or a cone
    quads: int  # along a box's edge


class Patch(NamedTuple):
    """A grid of vertices. It faces along the step to the next row, crossed with the step to the next column."""

    positions: Floats  # (rows, columns, 3)
    normals: ArrayLike
    uvs: ArrayLike = (0, 0)


def unit_shape(shape: Shape, divisions: Divisions, hole: float = 0) -> pr.Geometry:
    """Each reaches 1 from the origin along its axes. `hole` is a ring's inner radius."""
    slices, arcs, stacks, quads = divisions
    steps = np.linspace(-1, 1, quads + 1)
    match shape:
        case Shape.SPHERE | Shape.DOME | Shape.LOWER_DOME:
            centre = {Shape.DOME: 1, Shape.LOWER_DOME: -1}.get(shape, 0)  # along z; it matters to a cube texture
            up = np.arange(-arcs * (centre <= 0), arcs * (centre >= 0) + 1) * (np.pi / 2 / arcs)
            radii = np.cos(up).round(15)
            return joined([_wrapped(_turned(slices, radii, np.sin(up) + centre, radii, np.sin(up)))])
        case Shape.TUBE | Shape.CYLINDER:
            tube, radii = _turned(slices, 1, np.linspace(-1, 1, stacks + 1), 1, 0), _radii(stacks // 2)
            ends = [_turned(slices, radii, -1, 0, -1), _turned(slices, radii[::-1], 1, 0, 1)]
            return joined([_wrapped(tube), *ends * (shape == Shape.CYLINDER)])
        case Shape.CONE:
            radii = _radii(stacks)
            return joined([_wrapped(_turned(slices, radii[::-1], radii, 1, 1)), _turned(slices, radii, 0, 0, -1)])
        case Shape.RING:
            return joined([_turned(slices, np.linspace(1, hole, len(_radii(stacks))), 0, 0, 1)])
        case Shape.BOX:
            top = flat_patch(steps, steps).positions + np.array([0, 0, 1])
            faces = [Patch(top, (0, 0, 1)), Patch(top[:, ::-1] * (1, 1, -1), (0, 0, -1))]
            return joined(
                _printed(Patch(np.roll(points, turn, -1), np.roll(normal, turn)), axes)
                for points, normal, _ in faces
                for turn, axes in enumerate([(0, 1), (1, 2), (0, 2)])
            )
        case Shape.SQUARE:
            return joined([_printed(flat_patch(steps, steps), (0, 1))])
    return pr.Geometry([(0, 0, 0), (1, 0, 0), (0, 1, 0)], normals=[(0, 0, 1)] * 3, uvs=[(0, 1), (1, 1), (0, 0)])


def line_ends(shape: Shape) -> Floats:
    if shape == Shape.LINE:
        return np.array([(0.0, 0, 0), (0, 0, 1)])
    upright = [(x, y, z) for x in (-1.0, 1) for y in (-1, 1) for z in (-1, 1)]
    return np.concatenate([np.roll(upright, turn, 1) for turn in range(3)])


def haze(slices: int, width: float) -> pr.Geometry:
    """A cone from the ground, at z = 0, to the horizon. Its alpha is 1 where the ground meets the sky."""
    heights = np.array([0, width / (1 + width), 1])
    cone = joined([_turned(slices, 1 - width * (1 - heights), heights, 0, 1)])
    cone.update(attributes={"alpha": np.tile([0, 1, 0], slices + 1)})
    return cone


def flat_patch(xs: Floats, ys: Floats) -> Patch:
    return Patch(np.stack(np.broadcast_arrays(xs[:, None], ys, 0.0), axis=-1), (0, 0, 1))


def joined(patches: Iterable[Patch]) -> pr.Geometry:
    positions, normals, uvs, triangles, count = [], [], [], [], 0
    for patch in patches:
        rows, columns, _ = patch.positions.shape
        grid = count + np.arange(rows * columns).reshape(rows, columns)
        corners = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1)
        triangles.append(corners[..., [0, 1, 3, 1, 2, 3]].reshape(-1, 3))  # the diagonal that Mesa gives a quad
        positions.append(patch.positions.reshape(-1, 3))
        normals.append(np.broadcast_to(patch.normals, patch.positions.shape).reshape(-1, 3))
        uvs.append(np.broadcast_to(patch.uvs, (rows, columns, 2)).reshape(-1, 2))
        count += rows * columns
    points, indices = np.concatenate(positions, dtype=np.float32), np.concatenate(triangles)
    has_area = (points[indices] != points[np.roll(indices, 1, 1)]).any(2).all(1)
    return pr.Geometry(points, indices[has_area], normals=np.concatenate(normals), uvs=np.concatenate(uvs))


def _printed(patch: Patch, axes: tuple[int, int]) -> Patch:
    """With a picture whose right and top are along these axes."""
    return patch._replace(uvs=0.5 + patch.positions[..., axes] * (0.5, -0.5))


def _wrapped(patch: Patch) -> Patch:
    """With a picture once around a turned patch, from the last point of its profile down to the first."""
    rows, columns, _ = patch.positions.shape
    return patch._replace(uvs=flat_patch(np.linspace(0, 1, rows), np.linspace(1, 0, columns)).positions[..., :2])


def _radii(count: int) -> Floats:
    return np.linspace(0, 1, max(count, 1) + 1)


def _turned(slices: int, radii: ArrayLike, heights: ArrayLike, outward: ArrayLike, upward: ArrayLike) -> Patch:
    """A profile turned about the z axis. The last two arguments are its normal."""
    angles = np.arange(slices + 1)[:, None] % slices * (2 * np.pi / slices)

    def around(radius: ArrayLike, height: ArrayLike) -> Floats:
        return np.stack(np.broadcast_arrays(np.cos(angles) * radius, np.sin(angles) * radius, height), axis=-1)

    points = around(radii, heights)
    return Patch(points, around(outward, upward), 0.5 + 0.5 * points[..., :2])
