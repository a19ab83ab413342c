"""A scene and a camera at one moment. It is all that the passes read, so the scene may change while they run.

raster/draw_list.pyx lists what is drawn; this adds the camera's optics and the surroundings. assembly.py takes it on.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pyraster.materials.environment import EnvironmentLight, light_of
from pyraster.raster.batch_poses import Poses
from pyraster.raster.derived_parts import add_derived_parts
from pyraster.raster.draw_list import DrawList
from pyraster.rendering.instance_ids import Identities, assign_ids
from pyraster.rendering.options import Options
from pyraster.scene.cameras.camera import Camera, optics_of
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.cameras.projective import default_camera
from pyraster.scene.lights import DIRECTIONAL, Emission, shining_from
from pyraster.scene.scene import surroundings_of
from pyraster.scene.transform import Transform


class Revisions(NamedTuple):
    """Cache keys: each is equal in two snapshots if that part of them is. They keep no geometry or texture alive."""

    geometries: bytes
    materials: bytes
    poses: bytes
    lights: object
    camera: object


@dataclass(slots=True, eq=False, repr=False)
class Snapshot:
    draws: DrawList  # the geometries, materials and lights, each with its world pose, and the camera's pose
    optics: Optics
    ambient: tuple[float, float, float] | None
    environment: EnvironmentLight | None
    identities: Identities | None  # None unless instance ids are drawn

    def revisions(self) -> Revisions:
        """They take time in proportion to the draws, so only a pass that caches its result asks for them."""
        pose = self.draws.camera
        camera = pose.position.tobytes(), tuple(pose.rotation), self.optics
        return Revisions(*self.draws.revisions(), self.draws.light_revision(), camera)


def take_snapshot(
    scene: Transform, camera: Camera | None, options: Options, poses: Poses | None = None, frame: int = 0
) -> Snapshot:
    """With `poses`, as the scene is in one frame of a batch. With no camera, one is fitted to the scene."""
    if camera is None:
        camera = default_camera(scene, options.width / options.height)
    _, ambient, environment = surroundings_of(scene)
    is_occluded = environment is not None and options.is_lit and environment.shadows
    draws = DrawList(scene, camera, options.has_ids, options.threads, options.shader_outputs, poses, frame, is_occluded)
    optics = optics_of(camera, options.width, options.height)
    add_derived_parts(draws, optics, options.threads)
    light = None
    if environment is not None and options.is_lit:
        light = light_of(environment, is_occluded, draws.camera)
        _add_suns(draws, light)
    identities = assign_ids(draws) if options.has_ids else None
    return Snapshot(draws, optics, ambient, light, identities)


def _add_suns(draws: DrawList, light: EnvironmentLight) -> None:
    is_key = light.follows_camera
    for (x, y, z), (red, green, blue), radius in light.filtered.suns:
        emission = Emission(DIRECTIONAL, (red, green, blue), light.intensity, light.has_shadows)
        turn = shining_from(x, y, z)
        draws.append_light(
            emission._replace(softness=radius, is_ambient=not is_key, has_sharp_highlight=is_key), light.rotation * turn
        )
