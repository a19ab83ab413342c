"""Follows vertices from the model to the screen."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster.debug.draw_states import PLANES, trace_vertices
from pyraster.debug.shot import Shot
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.lens import Lens
from pyraster.scene.node import Drawable
from pyraster.scene.transform import Transform

SPACES = ("model", "world", "view", "clip", "ndc", "screen")


@dataclass(frozen=True, eq=False, repr=False)
class VertexTrace:
    """A row for each vertex of a geometry. `print(trace.describe(i))` shows one vertex's way.

    Attributes:
        model: (N, 3), after any skin and morph targets.
        world, view: (N, 3). Where a vertex shader moves the vertices, these are `clip` unprojected through the camera.
        clip: (N, 4), OpenGL's.
        ndc: (N, 3), `clip` divided by w, which mirrors what is behind the camera.
        screen: (N, 3): pixels from the top-left corner, with centres at +0.5 and through any lens distortion, and
            OpenGL's window depth, from 0 to 1. NaN where there is no image, as behind a perspective camera.
        outside: (N, 6) booleans, a column for each of `planes`.
    """

    model: Floats
    world: Floats
    view: Floats
    clip: Floats
    ndc: Floats
    screen: Floats
    outside: NDArray[np.bool_]

    planes = PLANES

    def outside_planes(self, vertex: int) -> tuple[str, ...]:
        """The names of the clip planes that a vertex is outside."""
        return tuple(name for name, is_out in zip(PLANES, self.outside[operator.index(vertex)], strict=True) if is_out)

    def describe(self, vertex: int) -> str:
        """One vertex's coordinates in each space, as lines of text."""
        lines = [f"{space:<8}" + "".join(f"{x:14.7g}" for x in getattr(self, space)[vertex] + 0) for space in SPACES]
        return "\n".join([*lines, f"outside {', '.join(self.outside_planes(vertex)) or 'no plane'}"])

    def __len__(self) -> int:
        return len(self.model)

    def __repr__(self) -> str:
        return f"<VertexTrace of {len(self):,} vertices, {int(self.outside.any(axis=1).sum()):,} outside the frustum>"


def trace(
    mesh: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    instance: int = 0,
) -> VertexTrace:
    """The vertices of a `Mesh`, `Lines` or `Points` in each space. `instance` picks one of an `InstancedMesh`.

    >>> print(trace(Mesh(shapes.plane(2, 2)), OrthographicCamera(4, position=(0, 0, 1)), 100, 100).screen[:, :2].min())
    25.0
    """
    if not isinstance(mesh, Drawable):
        raise TypeError(f"mesh must be a Mesh, Lines or Points, got {type(mesh).__name__}: find() the one to trace")
    count = 1 if mesh._matrices is None else len(mesh._matrices)
    index = _checks.integer("instance", instance, 0, count - 1)
    was_visible, mesh.visible = mesh.visible, True
    try:
        shot = Shot(mesh, camera, width, height)
    finally:
        mesh.visible = was_visible
    return trace_draw(shot, index)


def trace_draw(shot: Shot, index: int, vertices: NDArray[Any] | None = None) -> VertexTrace:
    geometry = shot.geometry(index)
    vertices = np.arange(len(geometry["positions"])) if vertices is None else vertices
    model = geometry["positions"][vertices].astype(np.float64)
    if shot.probe.unwelded[shot.states["part"][index]]:  # the shader sees each corner; a vertex is its first one
        corners = np.zeros(len(geometry["positions"]), np.int64)
        corners[geometry["indices"].ravel()[::-1]] = np.arange(geometry["indices"].size)[::-1]
        vertices = corners[vertices]
    bits, clip, relative = trace_vertices(shot.probe, index, vertices.astype(np.uint32), model)
    if len(clip):
        world = relative + shot.eye
    else:  # the pipeline's matrices, before they are rounded to float32
        world = affine.transformed(shot.model_matrix(index), model, True)
        relative = world - shot.eye
    view = affine.transformed(shot.turn, relative, False)
    if not len(clip):
        clip = np.hstack([affine.transformed(shot.optics.matrix[rows], view, True) for rows in ([0, 1, 2], [3] * 3)])
        clip = clip[:, :4].copy()
    with np.errstate(all="ignore"):
        ndc = clip[:, :3] / clip[:, 3:]
        screen = (ndc * (1, -1, 1) + 1) * (shot.width / 2, shot.height / 2, 0.5)
    if isinstance(shot.optics.lens, Lens):
        screen[:, :2] = shot.optics.lens.real_positions(screen[:, :2].copy())
    screen[~(clip[:, 3] > 0)] = np.nan
    return VertexTrace(model, world, view, clip, ndc, screen, bits[:, None] >> np.arange(len(PLANES)) & 1 == 1)
