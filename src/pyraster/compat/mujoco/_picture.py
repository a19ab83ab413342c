"""Draws one scene: shadow maps, the picture in the mirror, and then the geoms under the sky."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat._encoding import encode_bytes
from pyraster.compat.mujoco import _assets
from pyraster.compat.mujoco._geom_table import GeomTable
from pyraster.compat.mujoco._inventory import DETAIL, ROLE, SHAPE
from pyraster.compat.mujoco._lights import Light, ahead_of_lights, lights_of
from pyraster.compat.mujoco._look import Role, Settings
from pyraster.compat.mujoco._pieces import with_flex_frames
from pyraster.compat.mujoco._prototypes import Detail, Library, Prototypes
from pyraster.compat.mujoco._shapes import Shape
from pyraster.compat.mujoco._view import View
from pyraster.math.vector3 import Floats
from pyraster.raster.copies import copies
from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.attachments import LINEAR, OUTPUTS, Attachment
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.passes.shadows import Shadows, take_shadows
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass
from pyraster.rendering.snapshot import Snapshot
from pyraster.shading.texels import Atlas, Sampler

_FLAGS = {name.removeprefix("mjRND_"): int(flag) for name, flag in mujoco.mjtRndFlag.__members__.items()}
_PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
_ALPHA_FROM_BELOW = 0.3  # of a plane
_LARGEST_COARSE = 4  # pixels of radius, at which a coarse outline is 0.1 pixel off
_SKY_DISTANCE = 0.7  # of the far plane's
_SKY_SURFACE: tuple[float, ...] = (1,) * 11 + (0,)
_BLACK = 0.0, 0.0, 0.0, 1.0
_IDENTITY = np.eye(3, 4)


class Picture:
    def __init__(self, library: Library, table: GeomTable, size: tuple[int, int], cache: Cache, threads: int) -> None:
        self._library, self._scene, self._cache, self._threads = library, table.scene, cache, threads
        self._flags = dict(zip(_FLAGS, map(bool, table.scene.flags.tolist()), strict=False))
        self._view = View(table.scene, *size)
        self._viewpoint = Viewpoint(self._view.camera, self._view.optics, *size)

        geoms = _as_seen(table, self._view.eye)
        self._inventory = inventory = library.inventory(geoms)
        self._keys, owners = inventory.keys.copy(), inventory.pieces.owners
        self._turns, self._positions = geoms["mat"][owners].astype(float), geoms["pos"][owners].astype(float)
        self._matrices = np.einsum("nij,njk->nik", self._turns, inventory.pieces.matrices, order="C")
        self._matrices[..., 3] += self._positions
        self._matrices[inventory.deformed] = _IDENTITY  # their vertices are in the world
        self._deformed = {row: self._deformed_geometry(inventory.geoms[row]) for row in inventory.deformed}

    def depth(self) -> NDArray[np.float32]:
        depth = self._outlines("depth")
        depth[depth == 0] = self._view.optics.far
        return depth

    def segmentation(self) -> NDArray[np.int32]:
        geoms = self._inventory.geoms[self._inventory.labelled]
        labels = np.full((len(geoms) + 1, 2), -1, np.int32)
        labels[1:, 0], labels[1:, 1] = geoms["objid"], geoms["objtype"]
        return labels.take(self._outlines("instance"), axis=0)

    def color(self) -> NDArray[np.uint8]:
        model, flags, inventory, view = self._library.model, self._flags, self._inventory, self._view
        lights = lights_of(model, self._scene, has_shadows=flags["SHADOW"] and model.vis.quality.shadowsize > 0)
        options = (flags[name] for name in ("CULL_FACE", "WIREFRAME", "ADDITIVE", "FOG"))
        prototypes = self._library.prototypes(Settings(tuple(light.kind for light in lights), *options))
        radii = inventory.radii * view.pixels_a_unit(self._matrices[..., 3], inventory.lengths)
        self._keys[:, DETAIL] = radii < _LARGEST_COARSE
        shadows, casters = self._shadows([light for light in lights if light.kind.has_shadows])

        reflection = None
        if flags["REFLECTION"] and len(inventory.mirrors):
            mirror = inventory.mirrors[0]  # MuJoCo has only the first
            if (reflection := self._reflection(prototypes, mirror, lights)) is not None:
                self._keys[mirror, ROLE] = Role.MIRROR

        rows = inventory.shown
        listed, matrices = self._listed(prototypes, self._keys, rows), self._matrices[rows]
        surfaces = inventory.surfaces[rows]
        if backdrop := self._backdrop(prototypes):
            more, more_matrices, more_surfaces = zip(*backdrop, strict=True)
            listed, matrices = [*listed, *more], np.concatenate([matrices, more_matrices])
            surfaces = np.concatenate([surfaces, more_surfaces], dtype=np.float32)
        draws = copies(view.camera, listed, matrices, surfaces, self._common(lights), reflection)
        lighting = Lighting(casters or draws, self._viewpoint, (0, 0, 0), None, shadows.by_light if shadows else None)
        image = self._run(draws, LINEAR, lighting)
        if shadows is not None:
            shadows.give_back(self._cache)
        return encode_bytes(np.minimum(image, 1) if flags["ADDITIVE"] else image, _BLACK, 3)

    def _outlines(self, output: str) -> NDArray[Any]:
        self._keys[:, ROLE], rows = Role.OUTLINE, self._inventory.labelled
        prototypes = self._library.prototypes(Settings(culls_faces=self._flags["CULL_FACE"]))
        draws = copies(self._view.camera, self._listed(prototypes, self._keys, rows), self._matrices[rows])
        return self._run(draws, OUTPUTS[output])

    def _shadows(self, lights: list[Light]) -> tuple[Shadows | None, DrawList | None]:
        if not lights:
            return None, None
        is_partly, is_wholly = ahead_of_lights(self._inventory, self._turns, self._positions, lights)
        rows, keys = (self._inventory.casts_shadow & is_partly).nonzero()[0], self._keys.copy()
        keys[:, ROLE], own, common = Role.CASTER, None, None
        if not is_wholly[rows].all():
            keys[~is_wholly, ROLE] = Role.CUT_CASTER
            own, common = self._inventory.surfaces[rows], self._common(lights)
        listed = self._listed(self._library.prototypes(Settings(tuple(light.kind for light in lights))), keys, rows)
        casters = copies(self._view.camera, listed, self._matrices[rows], own, common)
        for light in lights:
            casters.append_light(*light.shadow_source())
        snapshot = Snapshot(casters, self._view.optics, None, None, None)
        return take_shadows(snapshot, *self._view.size, self._cache, self._threads), casters

    def _reflection(self, prototypes: Prototypes, mirror: int, lights: list[Light]) -> Sampler | None:
        """The other geoms and the lights, turned over to behind the mirror. None if the camera is behind it."""
        inventory, matrix, normal = self._inventory, self._matrices[mirror], self._turns[mirror, :, 2]
        point = matrix[:, 3] + matrix[:, 2] if self._keys.item(mirror, SHAPE) == Shape.BOX else matrix[:, 3]
        (a, b, c), (x, y, z) = normal.tolist(), point.tolist()
        plane = a, b, c, -(a * x + b * y + c * z)
        if self._view.height_over(plane) < 0:
            return None
        flip, rows = _IDENTITY - 2 * normal[:, None] * plane, inventory.shown[inventory.shown != mirror]
        matrices = np.einsum("ij,njk->nik", flip[:, :3], self._matrices[rows], order="C")
        matrices[..., 3] += flip[:, 3]
        keys, dimmed = self._keys.copy(), inventory.surfaces[rows]
        keys[:, ROLE] += int(Role.REFLECTED)
        dimmed[:, :3] *= inventory.geoms["reflectance"][mirror]
        common = self._common([light.mirrored(plane) for light in lights], plane)
        draws = copies(self._view.camera, self._listed(prototypes, keys, rows), matrices, dimmed, common)
        image = self._run(draws, LINEAR)
        atlas = Atlas([(image[..., channel], None) for channel in range(4)], (False, False), 1, True, self._threads)
        return Sampler(atlas, (1, 1), True, True)

    def _backdrop(self, prototypes: Prototypes) -> list[tuple[DrawList, Floats, tuple[float, ...]]]:
        """The sky, and the haze over the first endless plane: each as a prototype, a matrix and a Surface."""
        if self._library.sky < 0 or not self._flags["SKYBOX"]:
            return []
        eye, distance = self._view.eye, _SKY_DISTANCE * self._view.optics.far
        matrix = _IDENTITY * distance
        matrix[:, 3] = eye
        parts = [(prototypes[Shape.CYLINDER, 0, Detail.FULL, Role.SKY, self._library.sky, False], matrix, _SKY_SURFACE)]
        if self._flags["HAZE"] and len(planes := self._inventory.endless_planes):
            turn = self._turns[planes[0]]
            height = ((eye - self._positions[planes[0]]) * turn[:, 2]).sum()
            if height > 0:
                matrix = np.column_stack([turn * (distance, distance, height), eye - height * turn[:, 2]])
                haze = prototypes[Shape.HAZE, 0, Detail.FULL, Role.HAZE, -1, False]
                parts.append((haze, matrix, self._library.model.vis.rgba.haze.tolist() * 3))
        return parts

    def _common(self, lights: list[Light], mirror: tuple[float, ...] = (0, 0, 0, 0)) -> NDArray[np.float32]:
        """Surroundings (_look.py), and the lights."""
        visual, extent = self._library.model.vis, self._library.model.stat.extent
        values = [*visual.rgba.fog.tolist(), extent * visual.map.fogstart, extent * visual.map.fogend]
        values += *self._view.size, *mirror
        for light in lights:
            for row in light[1:]:
                values += row
        return np.array(values, np.float32)

    def _listed(self, prototypes: Prototypes, keys: NDArray[np.intp], rows: NDArray[np.intp]) -> list[DrawList]:
        if not self._deformed:
            return list(map(prototypes.__getitem__, map(tuple, keys[rows].tolist())))
        is_rigid = keys[rows, SHAPE] < Shape.SKIN
        listed = list(map(prototypes.__getitem__, map(tuple, keys[rows[is_rigid]].tolist())))
        for place in np.flatnonzero(~is_rigid):
            listed.insert(place, prototypes.of_geometry(self._deformed[rows[place]], tuple(keys[rows[place]].tolist())))
        return listed

    def _deformed_geometry(self, geom: Any) -> Any:
        is_skin = geom["type"] == mujoco.mjtGeom.mjGEOM_SKIN.value
        if not 0 <= geom["objid"] < (self._scene.nskin if is_skin else self._scene.nflex):
            raise ValueError(f"a skin or flex geom has the objid {geom['objid']}, but the model has no such one")
        if is_skin:
            return _assets.skin(self._library.model, self._scene, geom["objid"])
        return _assets.flex(self._scene, geom)

    def _run(self, draws: DrawList, attachment: Attachment, lighting: Lighting | None = None) -> NDArray[Any]:
        arrays = frame_arrays([attachment], self._view.size[::-1], self._cache)
        lighting = lighting or Lighting(draws, self._viewpoint, (0, 0, 0), None)
        asked = self._library.model.vis.quality.offsamples
        samples = 4 if asked >= 4 else 2 if asked >= 2 else 1
        prepared = surface_pass(draws, self._viewpoint, lighting, arrays, samples, self._cache)
        prepared.set_tone_and_background(0, 1, _BLACK)
        run_in_turn([prepared], self._cache, self._threads)
        return arrays[attachment]


def _as_seen(table: GeomTable, eye: Floats) -> NDArray[Any]:
    """The geoms, without those that a diverged simulation has made NaN, and with planes faint from below."""
    geoms = with_flex_frames(table.rows(), table.scene) if table.scene.nflex else table.rows()
    heights = np.einsum("ni,ni->n", eye - geoms["pos"], geoms["mat"][..., 2])
    is_sound = np.isfinite(heights + np.einsum("nij,nj->n", geoms["mat"], geoms["size"]))
    is_from_below = (heights < 0) & (geoms["type"] == _PLANE)
    if is_from_below.any() or not is_sound.all():
        geoms = geoms[is_sound]
        geoms["rgba"][is_from_below[is_sound], 3] *= _ALPHA_FROM_BELOW
    return geoms
