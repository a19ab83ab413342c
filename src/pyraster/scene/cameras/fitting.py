"""Finds the place from which a camera's frustum just holds a subtree."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.scene import extent
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.node import Node

if TYPE_CHECKING:
    from pyraster.scene.cameras.lens import Lens

MARGIN = 0.05  # of the frame's width or height, on each side
DEPTH_ROOM = 20  # near and far leave this factor to spare, so that the camera can orbit and zoom afterwards


class Framing(NamedTuple):
    position: Floats
    near: float
    far: float
    zoom: float


def frame(
    node: Node, axes: Floats, optics: Optics, size: tuple[float, float], margin: float = MARGIN
) -> Framing | None:
    """`axes` are the camera's, as columns. None if nothing is drawn."""
    if optics.kind not in ("perspective", "orthographic"):
        raise ValueError("fit needs a perspective or an orthographic projection, and this camera's is neither")
    m = optics.matrix
    low, high = _window(optics, size, 1 - 2 * margin)
    # The outward normals of the left, bottom, right and top planes, then towards the camera and away from it.
    planes = np.vstack([low[:, None] * m[3] - m[:2], m[:2] - high[:, None] * m[3], [[0, 0, 1, 0], [0, 0, -1, 0]]])
    reach = extent.reach(node, affine.transformed(axes, planes[:, :3].copy(), False))
    if reach is None:
        return None
    if np.abs(reach).max() > 1e300:
        raise ValueError(f"fit needs a node within 1e300 of the origin, and this one reaches {np.abs(reach).max():g}")
    spans, thickness, zoom = reach[:2] + reach[2:4], float(reach[4] + reach[5]), 1.0
    rounding = 1e-13 * float(np.abs(reach).max())
    if optics.kind == "perspective":
        z = float((spans / (high - low)).max())  # where the tighter pair of planes meets
        clearance = max(z - reach[4], thickness / 1000)  # a spike at the eye would touch all four planes
        z = reach[4] + (clearance if clearance > rounding else 1)
        wanted = (reach[2:4] - reach[:2] - (high + low) * z) / 2
    else:
        zoom = float((spans / (high - low)).max()) if spans.max() > rounding else 1.0
        z = reach[4] + max(thickness, 2 * zoom / float(np.abs(m[:2, :2]).max()))
        wanted = (reach[2:4] - reach[:2]) / 2
    u, v = wanted + m[:2, 3] * zoom - m[:2, 2] * z
    (a, b), (c, d) = m[:2, :2]
    eye = np.array([(d * u - b * v) / (a * d - b * c), (a * v - c * u) / (a * d - b * c), z])
    nearest, farthest = float(z - reach[4]), float(z + reach[5])
    return Framing(affine.transformed(axes, eye, False), nearest / DEPTH_ROOM, farthest * DEPTH_ROOM, zoom)


def _window(optics: Optics, size: tuple[float, float], fill: float) -> tuple[Floats, Floats]:
    """The rectangle to fill, in the pinhole's normalised device coordinates: one whose image stays in the frame."""
    low, high = np.full(2, -fill), np.full(2, fill)
    if optics.lens is None:
        return low, high
    half = np.array([size[0], -size[1]]) / 2
    for axis in range(2):
        for sign, bound in ((-1, low), (1, high)):
            edge = np.full((33, 2), sign * fill)
            edge[:, 1 - axis] = np.linspace(-fill, fill, len(edge))
            pinhole = (cast("Lens", optics.lens).pinhole_positions(edge * half + np.abs(half)) - np.abs(half)) / half
            if not np.isnan(pinhole).all():
                bound[axis] = sign * np.nanmin(sign * pinhole[:, axis])
    return low, high
