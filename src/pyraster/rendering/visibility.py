"""Whether points can be seen. The rasterizer samples the scene where the points are, in place of a grid of pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks
from pyraster._native.runtime import default_thread_count
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.raster.derived_parts import add_derived_parts
from pyraster.raster.draw_list import DrawList
from pyraster.raster.items import item_table, selection
from pyraster.raster.lens_table import LensTable
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import RasterPass
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.attachments import ITEM, OUTPUTS
from pyraster.rendering.passes.visible_surfaces import run_in_turn
from pyraster.rendering.renderer import default_renderer
from pyraster.scene.cameras.camera import Camera, FixedCamera, image_size, optics_of, own_size
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.cameras.views import LONGEST_FOCAL_LENGTH, face_of, face_turns
from pyraster.scene.transform import Transform

_POINTS_A_PASS = 1 << 18
_SPREAD = 2 / 256  # view pixels from a point to each of its four samples: more than samples and vertices are rounded by
_TOLERANCE = 2e-5  # of a point's distance: what lies less than this in front of it is its own surface


@dataclass(frozen=True, eq=False)
class _GivenSamples:
    """A SampleMap."""

    positions: Floats  # (H, W, 2)
    scale: ClassVar[float] = 1

    def owns(self, x: Floats, y: Floats) -> bool:
        return True

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        height, width, _ = self.positions.shape
        chosen = self.positions[y.astype(int).clip(max=height - 1), x.astype(int).clip(max=width - 1)]
        return chosen[..., 0], chosen[..., 1]


def visible(
    scene: Transform, camera: Camera, points: ArrayLike, width: int | None = None, height: int | None = None
) -> NDArray[np.bool_]:
    """For (N, 3) world points, an (N,) array: whether each is in the picture, with no triangle in front of it.

    Each is tested along its own ray, and not at a pixel's centre, so a point on a surface counts. What hides a point
    is what would show in `depth`: culled faces and cut-out holes hide nothing.
    """
    _checks.instance("scene", scene, Transform)
    width, height = image_size(width, height, own_size(camera))
    given = np.asarray(points) if np.size(points) else np.empty((0, 3))
    draws, optics = DrawList(scene, camera, False, default_thread_count()), optics_of(camera, width, height)
    add_derived_parts(draws, None, default_thread_count())
    fixed = FixedCamera(draws.camera, optics)
    pixels = fixed.project(given, width, height).reshape(-1, 3)[:, :2]
    candidates = np.flatnonzero(((pixels >= -0.5) & (pixels < (width - 0.5, height - 0.5))).all(1))
    local = affine.transformed(fixed.view_matrix, given.reshape(-1, 3)[candidates] - fixed.world_position, False)
    triangles = selection(draws, np.flatnonzero(item_table(draws)[3] == 3))

    result = np.zeros(len(pixels), bool)
    faces = np.zeros(len(local), np.uint8) if optics.rays is None else face_of(*local.T)
    for face, turn in enumerate([None] if optics.rays is None else face_turns()):
        view = Optics(optics.projection, "perspective" if turn else optics.kind, optics.near, optics.far, turn=turn)
        rows = np.flatnonzero(faces == face)
        for first in range(0, len(rows), _POINTS_A_PASS):
            chosen = rows[first : first + _POINTS_A_PASS]
            result[candidates[chosen]] = _seen(triangles, view, local[chosen])
    return result.reshape(given.shape[:-1])


def _seen(draws: DrawList, view: Optics, local: Floats) -> NDArray[np.bool_]:
    """For points in the camera's space. A surface's depth at a point lies between those at four samples around it."""
    turned = local if view.turn is None else affine.transformed(np.array(view.turn, float).reshape(3, 3), local, False)
    clip = affine.transformed(view.matrix[[0, 1, 3]], turned, True)
    screen = clip[:, :2] / clip[:, 2:]
    depths = -turned[:, 2]
    distances = np.sqrt(np.square(local).sum(1))

    places = _grid_of(screen)
    height, width = 2 * places.shape[0], 2 * places.shape[1]
    zoom = LONGEST_FOCAL_LENGTH / max(np.abs(screen).max(), 1)  # as fine as the rasterizer's integers allow
    positions = (screen[places] * (zoom, -zoom) + (width / 2, height / 2)).repeat(2, 0).repeat(2, 1)
    positions[..., 0] += np.resize([-_SPREAD, _SPREAD], width)
    positions[..., 1] += np.resize([-_SPREAD, _SPREAD], height)[:, None]
    projection = view.matrix * [[2 * zoom / width], [2 * zoom / height], [1], [1]]
    found = _depths(draws, view._replace(projection=tuple(projection.ravel().tolist()), lens=_GivenSamples(positions)))

    farthest = np.empty(len(local))
    farthest[places] = found.reshape(height // 2, 2, width // 2, 2).max((1, 3))
    is_in_front = farthest >= (depths if view.turn is None else distances) - _TOLERANCE * distances
    return np.asarray(is_in_front & (depths >= view.near) & (depths <= view.far))


def _grid_of(screen: Floats) -> NDArray[np.intp]:
    """Rows of `screen` laid out in a square with neighbours together, which keeps each tile's samples close."""
    side = math.isqrt(len(screen) - 1) + 1
    downward = np.pad(np.argsort(-screen[:, 1], kind="stable"), (0, -len(screen) % side), "edge").reshape(-1, side)
    return np.take_along_axis(downward, np.argsort(screen[downward, 0], axis=1, kind="stable"), axis=1)


def _depths(draws: DrawList, view: Optics) -> NDArray[np.float32]:
    """At each of the view's samples; infinite where there is no surface."""
    assert isinstance(view.lens, _GivenSamples)
    height, width, _ = view.lens.positions.shape
    depth, item = np.empty((height, width), np.float32), np.empty((height, width), np.int32)
    viewpoint = Viewpoint(draws.camera, view, width, height)
    lighting = Lighting(draws, viewpoint, (0, 0, 0), None, ignores_lights=True)
    prepared = RasterPass(draws, viewpoint, lighting, {OUTPUTS["depth"]: depth, ITEM: item})
    prepared.set_lens(LensTable(view.lens, width, height, prepared.offsets))
    run_in_turn([prepared], default_renderer._cache, default_thread_count())
    return np.where(item == 0, np.inf, depth)
