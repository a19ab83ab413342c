"""Shadow maps, fitted to what the camera sees, so that they need no tuning at any scale.

A coarse depth pass finds the visible surfaces. Each light gets fine maps around those, and then coarse ones for the
rest of what it lights; a point is looked up in the first map that holds it. Blended surfaces get a second set of maps,
at half the size, which hold the nearest one's depth and the share of the light that they all stop.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.math import affine, matrices
from pyraster.math.quaternion import Quaternion
from pyraster.math.vector3 import Floats
from pyraster.raster import casters
from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import RasterPass
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.attachments import COLOR, OUTPUTS
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass, viewpoints
from pyraster.rendering.snapshot import Snapshot
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.lights import DIRECTIONAL, SPOT, Emission
from pyraster.scene.transform import Transform

_DEPTH, _POSITION = OUTPUTS["depth"], OUTPUTS["position"]
_SURVEY_SIDE = 96  # pixels
_SMALLEST, _LARGEST = 768, 2560  # texels along a map's longer side
_TEXEL_BUDGET = 1 << 26  # for all the lights together: 256 MB, and half as much again with glass
_MOST_KEPT = 1 << 26  # bytes of earlier frames' maps
_BORDER = 6  # texels, for the filter and for the lift off the surface
_CASCADES, _CASCADE_RATIO = 4, 2.5  # each reaches this many times as far from the camera as the one before
_WIDEST_TANGENT = 2.0  # of one perspective map; past it a cube is sharper
_CUBE_FACES = [sign * axis for axis in np.eye(3) for sign in (1, -1)]


class ShadowMap(NamedTuple):
    matrix: list[float]  # as in PrShadowMap
    right: list[float]
    down: list[float]
    texel: float
    depths: NDArray[np.float32]
    glass: NDArray[np.uint8] | None


class _Window(NamedTuple):
    """What a map covers: a rectangle across the light's view, as lengths or, for a perspective map, as tangents."""

    pose: Transform
    box: Floats  # (2, 2): the least x and y, then the greatest
    side: int
    near: float | None = None  # of a perspective map


class _Survey(NamedTuple):
    points: Floats
    depths: Floats  # all the same for an orthographic camera


def shadow_maps(snapshot: Snapshot, width: int, height: int, cache: Cache, threads: int) -> list[list[ShadowMap]]:
    """The maps of each of the scene's lights. They are kept until something that they depend on changes."""
    key = snapshot.revisions(), width, height
    maps: list[list[ShadowMap]] | None = cache.find("shadow maps", key)
    if maps is None:
        maps = _fit_and_draw(snapshot, width, height, cache, threads)
        arrays = [array for each in itertools.chain(*maps) for array in (each.depths, each.glass) if array is not None]
        nbytes = len(key[0].poses) + sum(array.nbytes for array in arrays)
        cache.keep("shadow maps", key, maps, nbytes, max(nbytes, _MOST_KEPT))
    return maps


def _fit_and_draw(snapshot: Snapshot, width: int, height: int, cache: Cache, threads: int) -> list[list[ShadowMap]]:
    scene, survey = snapshot.draws, _survey(snapshot, (width, height), cache, threads)
    side = min(max(2 * max(width, height), _SMALLEST), _LARGEST)
    kinds = (False, True) if casters.has_glass(scene) else (False,)
    with np.errstate(all="ignore"):
        middle = casters.box_along(scene, np.eye(3)).mean(0)
        lights = [_windows(scene, index, survey, side) for index in range(len(scene.emissions))]
    texels = sum(
        window.side**2 * np.ptp(window.box, axis=0).min() / _span(window.box) for window in itertools.chain(*lights)
    )
    share = math.sqrt(_TEXEL_BUDGET / max(texels, _TEXEL_BUDGET))
    lights = [[window._replace(side=max(int(window.side * share), 8)) for window in windows] for windows in lights]
    return [
        [_draw(scene, window, is_glass, middle, cache, threads) for is_glass in kinds for window in windows]
        for windows in lights
    ]


def _windows(scene: DrawList, index: int, survey: _Survey, side: int) -> list[_Window]:
    emission = scene.emissions[index]
    if not (emission.shadows and emission.intensity and len(scene)):
        return []
    pose = Transform(**casters.light_pose(scene, index))
    if emission.kind == DIRECTIONAL:
        windows = _cascades(scene, pose, survey, side)
    else:
        windows = _around(scene, pose, emission, survey, side)
    return [window for window in windows if 1e-30 < _span(window.box) < 1e30]


def _survey(snapshot: Snapshot, size: tuple[int, int], cache: Cache, threads: int) -> _Survey:
    width, height = (max(length * _SURVEY_SIDE // max(size), 8) for length in size)
    scene, optics = snapshot.draws, snapshot.optics._replace(lens=None)  # a lens is for one size of image
    arrays, views = frame_arrays((_DEPTH, _POSITION), (height, width), cache), viewpoints(scene, optics, width, height)
    unlit = Lighting(scene, views[0], (0, 0, 0), None)
    run_in_turn([surface_pass(scene, view, unlit, arrays, 1, cache) for view in views], cache, threads)
    depth, position = arrays.values()
    seen = (depth != 0) & (np.abs(position) < 1e100).all(-1)
    has_perspective = optics.kind == "perspective" or optics.rays is not None
    return _Survey(position[seen], depth[seen] if has_perspective else np.ones(seen.sum()))


def _nearest_first(depths: Floats) -> list[NDArray[np.bool_]]:
    """Which of the survey's points each cascade must hold."""
    if not len(depths):
        return []
    start = float(np.sort(depths)[len(depths) // 50])  # a sliver close to the lens does not set the scale
    return [depths <= start * _CASCADE_RATIO**count for count in range(1, _CASCADES + 1)]


def _span(box: Floats) -> float:
    return float(np.ptp(box, axis=0).max())


def _padded_box(points: Floats) -> Floats:
    """The survey is coarse, so what it found is widened by a few of its pixels."""
    box = np.array([points.min(0), points.max(0)])
    return box + np.array([[-1], [1]]) * (_span(box) * 3 / _SURVEY_SIDE)  # type: ignore[no-any-return]


def _thinned(windows: list[_Window], widest: float) -> list[_Window]:
    """From narrow to wide, without those that are nearly as wide as the next."""
    kept: list[_Window] = []
    for window in reversed(windows):
        if 1.5 * _span(window.box) < (_span(kept[0].box) if kept else widest):
            kept.insert(0, window)
    return kept


def _cascades(scene: DrawList, light: Transform, survey: _Survey, side: int) -> list[_Window]:
    axes = np.ascontiguousarray(light.rotation.as_matrix().T)
    points = affine.transformed(axes, survey.points, False)
    reaches = np.vstack([casters.box_along(scene, axes), points])
    if not np.abs(reaches).max() < 1e30:
        return []
    whole = np.array([reaches.min(0), reaches.max(0)])
    level = points[survey.depths.argmin(), 2] if len(points) else whole[1, 2]

    def window(box: Floats) -> _Window:
        # Depths are measured from near what is seen, where float32 has the most digits. The odd share keeps flat
        # surfaces off a depth of exactly 0, which stands for nothing.
        position = light.rotation.apply((*box.mean(0), level + 0.6180339 * _span(box)))
        return _Window(Transform(position=position, rotation=light.rotation), box - box.mean(0), side)

    close = [window(np.clip(_padded_box(points[held, :2]), *whole[:, :2])) for held in _nearest_first(survey.depths)]
    return _with_wide(close, window(whole[:, :2]))


def _with_wide(close: list[_Window], wide: _Window) -> list[_Window]:
    """The wide one is halved if the widest of the others is kept, because little that is seen is then left for it."""
    kept = _thinned(close, _span(wide.box))
    return [*kept, wide._replace(side=wide.side // 2) if kept and kept[-1] is close[-1] else wide]


def _facing(light: Transform, direction: Floats) -> Transform:
    return Transform(position=light.position, rotation=Transform().look_at(direction, forward=(0, 0, -1)).rotation)


def _tangents(rotation: Quaternion, offsets: Floats) -> Floats:
    """Infinite for what is not in front."""
    local = affine.transformed(np.ascontiguousarray(rotation.as_matrix().T), offsets, False)
    return np.where(local[:, 2:] < 0, local[:, :2] / -local[:, 2:], np.inf)


def _fitted(light: Transform, offsets: Floats, side: int, near: float) -> _Window | None:
    """One map that holds all the points, if they lie in a narrow enough cone."""
    directions = offsets / np.sqrt(np.square(offsets).sum(1, keepdims=True))
    middle = directions.min(0) + directions.max(0) if len(offsets) else np.zeros(3)
    if not np.abs(middle).max() > 0.1:
        return None
    pose = _facing(light, middle)
    tangents = _tangents(pose.rotation, offsets)
    return _Window(pose, _padded_box(tangents), side, near) if np.abs(tangents).max() < _WIDEST_TANGENT else None


def _around(scene: DrawList, light: Transform, emission: Emission, survey: _Survey, side: int) -> list[_Window]:
    corners = np.array(list(itertools.product(*casters.box_along(scene, np.eye(3)).T))) - light.position
    if not 0 < np.abs(corners).max() < 1e30:
        return []
    offsets, square = survey.points - light.position, np.array([[-1.0, -1.0], [1.0, 1.0]])
    near = 1e-5 * float(np.abs(offsets if len(offsets) else corners).max(1).min() or np.abs(corners).max())
    opening = math.tan(emission.outer_angle) if emission.kind == SPOT else math.inf
    is_lit = np.abs(offsets).max(1) < emission.range
    wide = _fitted(light, corners, side, near)
    if opening < _WIDEST_TANGENT:
        is_lit &= np.abs(_tangents(light.rotation, offsets)).max(1) <= opening
        if wide is None or 2 * opening < _span(wide.box):
            wide = _Window(light, square * opening, side, near)
    offsets = offsets[is_lit]
    fitted = (_fitted(light, offsets[held], side, near) for held in _nearest_first(survey.depths[is_lit]))
    close = [window for window in fitted if window]
    if wide:
        return _with_wide(close, wide)
    windows = _thinned(close, 3)  # only those that are finer than a face of the cube
    for window in windows:
        tangents = _tangents(window.pose.rotation, offsets)
        offsets = offsets[((tangents < window.box[0]) | (tangents > window.box[1])).any(1)]
    for face in _CUBE_FACES:
        pose = _facing(light, face)
        is_seen = (np.abs(_tangents(pose.rotation, offsets)).max(1) <= 1.1).any()
        windows.append(_Window(pose, square, side if is_seen else side // 4, near))
    return windows


def _draw(scene: DrawList, window: _Window, is_glass: bool, middle: Floats, cache: Cache, threads: int) -> ShadowMap:
    """`middle` is the scene's. Float32 vertices are less exact the farther the map is from it."""
    spans = np.ptp(window.box, axis=0)
    texel = float(spans.max()) / (window.side >> is_glass)
    width, height = (math.ceil(span / texel) + 2 * _BORDER for span in spans)
    left, bottom = window.box[0] - _BORDER * texel
    right, top = left + width * texel, bottom + height * texel
    projection = matrices.orthographic(left, right, bottom, top, -width * texel, width * texel)
    if window.near is None:
        optics = Optics(tuple(projection.ravel().tolist()), "orthographic", -1e30, 1e30)
    else:
        projection[:2, 2], projection[:2, 3] = -projection[:2, 3], 0
        projection[2:] = (0, 0, -1, -2 * window.near), (0, 0, -1, 0)
        optics = Optics(tuple(projection.ravel().tolist()), "perspective", window.near, math.inf)
    view = Viewpoint(window.pose, optics, width, height)
    arrays = frame_arrays((_DEPTH, COLOR) if is_glass else (_DEPTH,), (height, width), cache)
    run_in_turn(
        [RasterPass(scene, view, Lighting(scene, view, (0, 0, 0), None), arrays, is_shadow=True)], cache, threads
    )

    x, y, _, w = projection
    slack = 3e-7 * np.abs(window.pose.position - middle).max()
    to_map = np.array([(w + x) * width / 2, (w - y) * height / 2, (0, 0, -1, -slack), w])
    to_light = np.eye(4)
    to_light[:3, :3] = window.pose.rotation.as_matrix().T
    to_light[:3, 3] = affine.transformed(to_light, np.asarray(scene.camera.position - window.pose.position), False)
    axes = to_light[0, :3].tolist(), (-to_light[1, :3]).tolist()
    return ShadowMap(affine.product(to_map, to_light).ravel().tolist(), *axes, texel, arrays[_DEPTH], arrays.get(COLOR))
