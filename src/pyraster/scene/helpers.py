"""Lines and arrows that show where things are."""

from __future__ import annotations

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks, _color
from pyraster._color import Color
from pyraster.geometry import shapes
from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import unit
from pyraster.materials.surfaces import LambertMaterial
from pyraster.math import affine
from pyraster.scene.cameras.camera import Camera, optics_of, own_size
from pyraster.scene.drawables import Lines, Mesh
from pyraster.scene.transform import NodeOptions

__all__ = ["arrows", "axes", "frustum", "grid"]


def axes(size: float = 1, *, width: float = 2, **options: Unpack[NodeOptions]) -> Lines:
    """+X in red, +Y in green and +Z in blue, each `size` long. Add it to a node to see that node's axes."""
    ends = np.zeros((6, 3))
    ends[1::2] = np.eye(3) * _checks.positive("size", size)
    return Lines(ends, colors=np.eye(3).repeat(2, axis=0), width=width, **options)


def grid(
    size: float = 10, divisions: int = 10, *, color: Color = "gray", width: float = 1, **options: Unpack[NodeOptions]
) -> Lines:
    """A square of `divisions` by `divisions` cells in the XZ plane, centred on the origin."""
    half = _checks.positive("size", size) / 2
    steps = np.linspace(-half, half, _checks.integer("divisions", divisions, 1, 2**20) + 1)
    along_x = np.zeros((len(steps), 2, 3))
    along_x[..., 0], along_x[..., 2] = (-half, half), steps[:, None]
    return Lines(np.concatenate([along_x, along_x[..., ::-1]]).reshape(-1, 3), colors=color, width=width, **options)


def arrows(
    origins: ArrayLike,
    vectors: ArrayLike,
    *,
    colors: Color = "tomato",
    radius: float | None = None,
    **options: Unpack[NodeOptions],
) -> Mesh:
    """Solid arrows, each from an origin to that origin plus its vector. A vector of zero gets none.

    Args:
        origins, vectors: (N, 3); either may be one row for all.
        colors: One, or one for each arrow.
        radius: Of the shafts. The default is a thirtieth of each arrow's length.
    """
    starts, steps = (
        _checks.array(name, rows, (None, 3), (3,)).reshape(-1, 3)
        for name, rows in (("origins", origins), ("vectors", vectors))
    )
    if len(starts) != len(steps) and 1 not in (len(starts), len(steps)):
        raise ValueError(f"origins and vectors must have as many rows, got {len(starts)} and {len(steps)}")
    starts, steps = np.broadcast_arrays(starts, steps)
    is_shown = steps.any(axis=1)
    tints, starts, along = _color.rows("colors", colors, len(starts))[is_shown], starts[is_shown], unit(steps[is_shown])
    lengths = (steps[is_shown] * along).sum(axis=1, keepdims=True)
    radii = lengths / 30 if radius is None else np.full_like(lengths, _checks.positive("radius", radius))
    heads = np.minimum(8 * radii, lengths / 2)
    across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    basis = np.stack([across, along, np.cross(across, along)], axis=1)[:, None]

    # Each piece is a shape of radius 1 and height 1 along +Y, with where it starts, its length and its radius.
    pieces = [
        (shapes.cylinder(segments=12), 0, lengths - heads, radii),
        (shapes.cone(segments=12), lengths - heads, heads, 2.6 * radii),
    ]
    points, normals = [], []
    for shape, start, length, width in pieces:
        scales = np.hstack([width, length, width])[:, None]
        points.append((shape.positions + (0, 0.5, 0)) * scales + np.multiply(start, (0, 1, 0))[..., None, :])  # noqa: RUF005
        normals.append(unit(shape.normals / scales))
    positions, directions = ((np.hstack(rows)[..., None] * basis).sum(axis=2) for rows in (points, normals))
    (shaft, *_), (head, *_) = pieces
    triangles = np.vstack([shaft.indices, head.indices + shaft.vertex_count])
    geometry = Geometry(
        (positions + starts[:, None]).reshape(-1, 3),
        (triangles + positions.shape[1] * np.arange(len(starts))[:, None, None]).reshape(-1, 3),
        normals=directions.reshape(-1, 3),
        colors=tints.repeat(positions.shape[1], axis=0),
    )
    return Mesh(geometry, LambertMaterial(), **options)


def frustum(
    camera: Camera,
    *,
    depth: float | None = None,
    aspect: float = 4 / 3,
    color: Color = "gray",
    width: float = 1.5,
    **options: Unpack[NodeOptions],
) -> Lines:
    """What a camera sees, as it stands now, in the world: from `near` to `far`, or as a pyramid of a given `depth`.

    A triangle marks the top of the picture. `aspect` is for a camera with no size of its own. Lens distortion is left
    out. If `far` is infinite, the default `depth` is 1, or ten times `near` if that is more.
    """
    size = own_size(_checks.instance("camera", camera, Camera)) or (_checks.positive("aspect", aspect), 1)
    optics = optics_of(camera, *size)
    if optics.kind not in ("perspective", "orthographic"):
        raise ValueError(f"frustum needs a perspective or an orthographic camera, got {camera!r}")
    if depth is None and np.isfinite(optics.far):
        depths = optics.near, optics.far
    else:
        depths = 0, max(1, 10 * optics.near) if depth is None else _checks.positive("depth", depth)
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-0.3, 1), (0, 1.3), (0.3, 1)])
    m, ((a, b), (c, d)) = optics.matrix, optics.matrix[:2, :2]
    z = -np.repeat(depths, (4, len(outline)))[:, None]
    u, v = (np.vstack([outline[:4], outline]) * (m[3, 2] * z + m[3, 3]) - m[:2, 2] * z - m[:2, 3]).T
    corners = np.column_stack([(d * u - b * v) / (a * d - b * c), (a * v - c * u) / (a * d - b * c), z])
    sides = [(first + i, first + (i + 1) % 4) for first in (0, 4) for i in range(4)]
    segments = [*sides, *((i, i + 4) for i in range(4)), (8, 9), (9, 10)]
    in_world = affine.transformed(camera.world_rotation.as_matrix(), corners, False) + camera.world_position
    return Lines(in_world, segments, colors=color, width=width, **options)


def __dir__() -> list[str]:
    return __all__
