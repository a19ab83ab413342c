"""The shadows of an environment: depth maps from all over the sky, and a survey of what they hide from the camera.

The maps are kept while the scene and the environment stay as they are. csrc/shade/occlusion.h has the method.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.vertex_data import unit
from pyraster.materials.environment import EnvironmentLight
from pyraster.materials.sky_patches import Patches, cosines, irradiance, patches_of
from pyraster.math.vector3 import Floats
from pyraster.raster.blockers import find_blockers
from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.occlusion import SURVEY_FLOATS, SURVEY_MARGINS, Occlusion
from pyraster.raster.sky_maps import SkyMaps, view_from
from pyraster.raster.workspace import Workspace
from pyraster.rendering.attachments import ITEM, LINEAR, Attachment
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.passes.coarse import take_survey
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass
from pyraster.rendering.snapshot import Snapshot
from pyraster.scene.cameras.optics import pixel_size

_SURVEY_SIDE = 320  # about as much as the maps resolve of a model that fills the picture
_ALBEDO_SIDE, _UNSEEN_ALBEDO = 64, 0.5
_MOST_KEPT = 1 << 27  # bytes of maps: two sets
_MEMORY = Attachment("survey", np.float32, (SURVEY_FLOATS,), 0, "", "other")


class _Sphere(NamedTuple):
    centre: tuple[float, ...]
    radius: float


def find_occlusion(
    snapshot: Snapshot, light: EnvironmentLight, size: tuple[int, int], cache: Cache, threads: int
) -> Occlusion | None:
    """None if nothing in the scene can block another part of it."""
    draws = snapshot.draws
    if (blockers := find_blockers(draws)) is None:
        return None
    centre, radius, floor_item, floor_box = blockers
    whole, patches = _Sphere(centre, radius), patches_of(light)
    survey = take_survey(snapshot, size, min(max(size), _SURVEY_SIDE), ["depth", "position", "normal"], cache, threads)
    depths, positions, normals = survey.arrays

    sets, albedos = [], np.full((len(draws), 3), _UNSEEN_ALBEDO)
    for sphere in [whole, *_close_up(depths, positions, whole)]:
        key = snapshot.revisions()[:3], patches.directions.tobytes(), whole, sphere, floor_item
        if (kept := cache.find("sky maps", key)) is None:
            albedos = _albedos(draws, sphere, albedos, cache, threads)
            workspace = cache.take("workspace") or Workspace()
            kept = SkyMaps(draws, patches.directions, *sphere, albedos, floor_item, workspace, threads), albedos
            cache.keep("workspace", None, workspace, workspace.nbytes)
            cache.keep("sky maps", key, kept, kept[0].nbytes + albedos.nbytes + len(key[0][2]), _MOST_KEPT)
        maps, albedos = kept
        sets.append(maps)

    eye = draws.camera.position
    behind = irradiance(light, -patches.directions)
    occlusion = Occlusion(sets, eye.tolist(), patches.energies, patches.solid_angles, behind)
    if floor_box is not None:
        _set_floor(occlusion, *floor_box, eye, albedos[floor_item], light, patches)
    if len(survey.views) == 1 and survey.views[0].optics.lens is None:
        height, width = depths.shape
        memory = frame_arrays([_MEMORY], (height, width + SURVEY_MARGINS), cache)[_MEMORY].reshape(-1)
        footprint = pixel_size(snapshot.optics, height)
        occlusion.test_survey(survey.views[0], depths, positions, normals, footprint, memory, threads)
    return occlusion


def _close_up(depths: NDArray[Any], positions: Floats, whole: _Sphere) -> list[_Sphere]:
    """A sphere around the nearer half of what is seen, if that is a small part of the scene. It moves in steps."""
    step = max(len(depths) // 48, 1)
    depths, positions = depths[::step, ::step], positions[::step, ::step]
    if not (seen := depths != 0).any():
        return []
    points = positions[seen & (depths <= np.median(depths[seen]))]
    middle = (points.min(0) + points.max(0)) / 2
    reach = 1.25 * math.sqrt(np.square(points - middle).sum(1).max())
    share, exponent = math.frexp(reach)
    radius = math.ldexp(math.ceil(share * 4) / 4, exponent)
    if not (1e-6 * whole.radius < reach and radius < whole.radius / 3):
        return []
    return [_Sphere(tuple((np.rint(middle / radius * 4) * radius / 4).tolist()), radius)]


def _albedos(draws: DrawList, sphere: _Sphere, unseen: Floats, cache: Cache, threads: int) -> Floats:
    """Each item's mean colour under an even light, seen from six sides; or its row of `unseen`."""
    sums = np.zeros((4, len(draws)))
    for toward in np.vstack([np.eye(3), -np.eye(3)]).tolist():
        view = view_from(toward, *sphere, _ALBEDO_SIDE)
        arrays = frame_arrays([LINEAR, ITEM], (_ALBEDO_SIDE, _ALBEDO_SIDE), cache)
        lighting = Lighting(draws, view, (1, 1, 1), None, ignores_lights=True)
        run_in_turn([surface_pass(draws, view, lighting, arrays, 1, cache)], cache, threads)
        seen = arrays[ITEM] > 0
        colors = np.nan_to_num(arrays[LINEAR][seen]).clip(0, 1)
        sums += [np.bincount(arrays[ITEM][seen] - 1, channel, len(draws)) for channel in colors.T]
    albedos: Floats = np.where(sums[3] > 0, sums[:3] / np.maximum(sums[3], 1e-30), unseen.T).T.clip(0, 1)
    return albedos


def _set_floor(
    occlusion: Occlusion,
    centre: Floats,
    half_edges: Floats,
    eye: Floats,
    albedo: Floats,
    light: EnvironmentLight,
    patches: Patches,
) -> None:
    thickness, first, second = half_edges
    normal = unit(np.cross(first, second))
    normal *= math.copysign(1, ((eye - centre) * normal).sum())
    across = np.array([np.cross(second, normal), np.cross(first, normal)])
    across /= (across * half_edges[1:]).sum(1, keepdims=True)
    images = patches.directions - 2 * cosines(patches.directions, normal[None]) * normal
    top, mirrored = centre + abs((thickness * normal).sum()) * normal, cosines(images, patches.directions).argmax(1)
    occlusion.set_floor(top, normal, across, albedo, irradiance(light, normal[None])[0], mirrored)
