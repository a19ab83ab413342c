"""Draws one scene: shadow maps, the picture in the mirror, and then the geoms under the sky."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat._encoding import encode_bytes
from pyraster.compat.mujoco import _assets
from pyraster.compat.mujoco._geom_table import GeomTable
from pyraster.compat.mujoco._lights import Light, lights_of
from pyraster.compat.mujoco._look import Role, Settings
from pyraster.compat.mujoco._pieces import Pieces, pieces_of, with_flex_frames
from pyraster.compat.mujoco._prototypes import Detail, Library, Prototypes
from pyraster.compat.mujoco._shapes import Shape
from pyraster.compat.mujoco._surfaces import surfaces_of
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
_SHAPE, _DATA, _DETAIL, _ROLE, _TEXTURE, _HAS_UVS = range(6)  # the columns of the keys of Prototypes
_LEAST_OPAQUE = 0.995
_LARGEST_COARSE = 4  # pixels of radius, at which a coarse outline is 0.1 pixel off
_SKY_DISTANCE = 0.7  # of the far plane's
_BLACK = 0.0, 0.0, 0.0, 1.0


class Picture:
    def __init__(self, library: Library, table: GeomTable, size: tuple[int, int], cache: Cache, threads: int) -> None:
        model, scene, geoms = library.model, table.scene, table.rows()
        self._library, self._scene, self._cache, self._threads = library, scene, cache, threads
        self._flags = dict(zip(_FLAGS, map(bool, scene.flags.tolist()), strict=False))
        self._view = View(scene, *size)
        self._viewpoint = Viewpoint(self._view.camera, self._view.optics, *size)
        self._pieces = pieces = pieces_of(
            with_flex_frames(geoms, scene) if scene.nflex else geoms, model.vis.global_.linewidth
        )
        self._keys = np.zeros((len(pieces.shapes), 6), np.intp)
        self._keys[:, _SHAPE], self._keys[:, _DATA], self._keys[:, _TEXTURE] = pieces.shapes, pieces.data, -1
        self._deformed = {
            row: self._deformed_geometry(pieces.geoms[row]) for row in np.flatnonzero(pieces.shapes >= Shape.SKIN)
        }

    def depth(self) -> NDArray[np.float32]:
        depth = self._outlines("depth")[0]
        depth[depth == 0] = self._view.optics.far
        return depth

    def segmentation(self) -> NDArray[np.int32]:
        ids, geoms = self._outlines("instance")
        labels = np.full((len(geoms) + 1, 2), -1, np.int32)
        labels[1:, 0], labels[1:, 1] = geoms["objid"], geoms["objtype"]
        return labels.take(ids, axis=0)

    def color(self) -> NDArray[np.uint8]:
        model, flags, pieces, keys, view = self._library.model, self._flags, self._pieces, self._keys, self._view
        lights = lights_of(model, self._scene, has_shadows=flags["SHADOW"] and model.vis.quality.shadowsize > 0)
        options = (flags[name] for name in ("CULL_FACE", "WIREFRAME", "ADDITIVE", "FOG"))
        prototypes = self._library.prototypes(Settings(tuple(light.kind for light in lights), *options))
        centres, lengths = pieces.matrices[..., 3], np.abs(pieces.matrices[..., 2]).sum(1)
        is_small = pieces.radii * view.pixels_a_unit(centres, 2 * lengths) < _LARGEST_COARSE
        keys[:, _DETAIL] = np.where(is_small & (pieces.shapes <= Shape.CONE), Detail.COARSE, Detail.FULL)
        shadows, casters = self._shadows([light for light in lights if light.kind.has_shadows])

        surfaces, keys[:, _TEXTURE] = surfaces_of(model, pieces.geoms)
        keys[:, _HAS_UVS] = pieces.geoms["texcoord"] != 0
        is_plane = (pieces.shapes == Shape.PLANE) | (pieces.shapes == Shape.SQUARE)
        is_from_below = is_plane & (np.einsum("ni,ni->n", view.eye - centres, pieces.matrices[..., 2]) < 0)
        surfaces[is_from_below, 3] *= 0.3
        is_transparent = surfaces[:, 3] < _LEAST_OPAQUE
        keys[:, _ROLE] = is_transparent
        shown = np.flatnonzero(surfaces[:, 3] > 0)

        reflection = None
        mirrors = (pieces.geoms["reflectance"] > 0) & (is_plane | (pieces.shapes == Shape.BOX)) & ~is_transparent
        if flags["REFLECTION"] and mirrors.any():
            mirror = int(mirrors.argmax())  # MuJoCo has only the first
            reflection = self._reflection(prototypes, mirror, shown[shown != mirror], surfaces, lights)
            keys[mirror, _ROLE] = Role.OPAQUE if reflection is None else Role.MIRROR

        listed, matrices, surfaces = self._listed(prototypes, keys, shown), pieces.matrices[shown], surfaces[shown]
        if backdrop := self._backdrop(prototypes, is_plane):
            more, *arrays = zip(*backdrop, strict=True)
            listed, matrices, surfaces = (
                [*listed, *more],
                np.concatenate([matrices, arrays[0]]),
                np.concatenate([surfaces, arrays[1]], dtype=np.float32),
            )
        draws = copies(view.camera, listed, matrices, surfaces, self._common(lights), reflection)
        lighting = Lighting(casters or draws, self._viewpoint, (0, 0, 0), None, shadows and shadows.by_light)
        image = self._run(draws, LINEAR, lighting)
        if shadows is not None:
            shadows.give_back(self._cache)
        return encode_bytes(np.minimum(image, 1) if flags["ADDITIVE"] else image, _BLACK, 3)

    def _outlines(self, output: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """That output, and the geom of each instance id from 1."""
        self._keys[:, _ROLE] = Role.OUTLINE
        rows = np.flatnonzero(self._pieces.geoms["segid"] >= 0)
        prototypes = self._library.prototypes(Settings(culls_faces=self._flags["CULL_FACE"]))
        draws = copies(self._view.camera, self._listed(prototypes, self._keys, rows), self._pieces.matrices[rows])
        return self._run(draws, OUTPUTS[output]), self._pieces.geoms[rows]

    def _shadows(self, lights: list[Light]) -> tuple[Shadows | None, DrawList | None]:
        if not lights:
            return None, None
        pieces, keys = self._pieces, self._keys.copy()
        keys[:, _ROLE] = Role.CASTER
        rows = np.flatnonzero(casts_shadows(pieces, lights))
        listed = self._listed(self._library.prototypes(Settings()), keys, rows)
        casters = copies(self._view.camera, listed, pieces.matrices[rows])
        for light in lights:
            casters.append_light(*light.shadow_source())
        snapshot = Snapshot(casters, self._view.optics, None, None, None)
        return take_shadows(snapshot, *self._view.size, self._cache, self._threads), casters

    def _reflection(
        self,
        prototypes: Prototypes,
        mirror: int,
        rows: NDArray[np.intp],
        surfaces: NDArray[np.float32],
        lights: list[Light],
    ) -> Sampler | None:
        """The geoms of `rows` and the lights, turned over to behind the mirror. None if the camera is behind it."""
        geom, matrix = self._pieces.geoms[mirror], self._pieces.matrices[mirror]
        normal = geom["mat"][:, 2].astype(np.float64)
        point = matrix[:, 3] + (matrix[:, 2] if self._pieces.shapes[mirror] == Shape.BOX else 0)
        plane = np.append(normal, -(normal * point).sum())
        if (normal * (self._view.eye - point)).sum() < 0:
            return None
        flip = np.eye(3, 4) - 2 * normal[:, None] * plane
        matrices = np.einsum("ij,njk->nik", flip[:, :3], self._pieces.matrices[rows], order="C")
        matrices[..., 3] += flip[:, 3]
        keys, dimmed = self._keys.copy(), surfaces[rows]
        keys[:, _ROLE] += Role.REFLECTED
        dimmed[:, :3] *= geom["reflectance"]
        common = self._common([light.moved(flip) for light in lights], plane)
        image = self._run(
            copies(self._view.camera, self._listed(prototypes, keys, rows), matrices, dimmed, common), LINEAR
        )
        atlas = Atlas([(image[..., channel], None) for channel in range(4)], (False, False), 1, True, self._threads)
        return Sampler(atlas, (1, 1), True, True)

    def _backdrop(self, prototypes: Prototypes, is_plane: NDArray[np.bool_]) -> list[tuple[DrawList, Floats, Floats]]:
        """The sky, and the haze over the first endless plane: each as a prototype, a matrix and a Surface."""
        if self._library.sky < 0 or not self._flags["SKYBOX"]:
            return []
        eye, distance = self._view.eye, _SKY_DISTANCE * self._view.optics.far
        sky = prototypes[Shape.CYLINDER, 0, Detail.FULL, Role.SKY, self._library.sky, False]
        parts = [(sky, np.column_stack([np.eye(3) * distance, eye]), np.ones(12))]
        endless = self._pieces.geoms[is_plane & ~self._pieces.geoms["size"][:, :2].any(1)]
        if self._flags["HAZE"] and len(endless):
            turn = endless[0]["mat"]
            height = ((eye - endless[0]["pos"]) * turn[:, 2]).sum()
            if height > 0:
                matrix = np.column_stack([turn * (distance, distance, height), eye - height * turn[:, 2]])
                haze = prototypes[Shape.HAZE, 0, Detail.FULL, Role.HAZE, -1, False]
                parts.append((haze, matrix, np.tile(self._library.model.vis.rgba.haze, 3)))
        return parts

    def _common(self, lights: list[Light], mirror: Floats | tuple[float, ...] = (0, 0, 0, 0)) -> NDArray[np.float32]:
        model = self._library.model
        fog = model.stat.extent * model.vis.map.fogstart, model.stat.extent * model.vis.map.fogend
        rows = [model.vis.rgba.fog, (*fog, *self._view.size), mirror, *(row for light in lights for row in light[1:])]
        return np.array(rows, np.float32).ravel()

    def _listed(self, prototypes: Prototypes, keys: NDArray[np.intp], rows: NDArray[np.intp]) -> list[DrawList]:
        if not self._deformed:
            return list(map(prototypes.__getitem__, map(tuple, keys[rows].tolist())))
        is_rigid = keys[rows, _SHAPE] < Shape.SKIN
        listed = list(map(prototypes.__getitem__, map(tuple, keys[rows[is_rigid]].tolist())))
        for place in np.flatnonzero(~is_rigid):
            listed.insert(place, prototypes.of_geometry(self._deformed[rows[place]], tuple(keys[rows[place]].tolist())))
        return listed

    def _deformed_geometry(self, geom: Any) -> Any:
        is_skin = geom["type"] == mujoco.mjtGeom.mjGEOM_SKIN
        if not 0 <= geom["objid"] < (self._scene.nskin if is_skin else self._scene.nflex):
            raise ValueError(f"a skin or flex geom has the objid {geom['objid']}, but the model has no such one")
        return (
            _assets.skin(self._library.model, self._scene, geom["objid"])
            if is_skin
            else _assets.flex(self._scene, geom)
        )

    def _run(self, draws: DrawList, attachment: Attachment, lighting: Lighting | None = None) -> NDArray[Any]:
        arrays = frame_arrays([attachment], self._view.size[::-1], self._cache)
        lighting = lighting or Lighting(draws, self._viewpoint, (0, 0, 0), None)
        samples = 1 << min(max(self._library.model.vis.quality.offsamples, 1), 4).bit_length() - 1
        prepared = surface_pass(draws, self._viewpoint, lighting, arrays, samples, self._cache)
        prepared.set_tone_and_background(0, 1, _BLACK)
        run_in_turn([prepared], self._cache, self._threads)
        return arrays[attachment]


def casts_shadows(pieces: Pieces, lights: list[Light]) -> NDArray[np.bool_]:
    """A directional light has a position too, and a ceiling that is behind it blocks nothing."""
    geoms = pieces.geoms
    casts = geoms["category"] != mujoco.mjtCatBit.mjCAT_DECOR.value
    if "castshadow" in geoms.dtype.names:
        casts &= geoms["castshadow"] != 0
    is_ahead = pieces.shapes >= Shape.SKIN
    sizes = np.where(geoms["size"] > 0, geoms["size"], 1e30)
    sizes[pieces.shapes == Shape.PLANE, 2] = 0
    for light in lights:
        direction = np.array(light.direction[:3])
        reach = (np.abs(np.einsum("i,nij->nj", direction, geoms["mat"])) * sizes).sum(1) + pieces.radii * (
            pieces.shapes < Shape.BOX
        )
        is_ahead |= np.einsum("i,ni->n", direction, geoms["pos"] - light.position[:3]) + reach > 0
    return casts & is_ahead
