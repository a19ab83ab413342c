"""One prepared draw for each pairing of a shape and a look, made when it is first needed. Frames copy them."""

from __future__ import annotations

import enum
from typing import Any

import mujoco
from numpy.typing import NDArray

import pyraster as pr
from pyraster.compat.mujoco import _assets
from pyraster.compat.mujoco._inventory import Inventory, inventory_key
from pyraster.compat.mujoco._look import Mapping, Role, Settings, material
from pyraster.compat.mujoco._pieces import HOLE_STEPS, line_width
from pyraster.compat.mujoco._shapes import LINES, Divisions, Shape, haze, line_ends, unit_shape
from pyraster.raster.draw_list import DrawList

_MOST_SETTINGS = 16


class Detail(enum.IntEnum):
    FULL = 0
    COARSE = 1  # for a round shape of a few pixels


class Library:
    """What has been prepared of one model. Threads may share it: at worst they prepare a thing twice."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._geometries: dict[tuple[int, int, int, bool], pr.Geometry] = {}
        self._textures: dict[int, pr.Texture] = {}
        self._prototypes: dict[Settings, Prototypes] = {}
        self._latest: tuple[list[object], Inventory] | None = None
        self._planes = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
        self._sizes: object = None
        skies = (model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX).nonzero()[0]
        self.sky = int(skies[0]) if len(skies) else -1

    def follow_model(self) -> None:
        """The planes and the haze have their sizes in their vertices, where other geoms have theirs in a matrix."""
        sizes = _assets.plane_key(self.model, self._planes), self.model.vis.map.haze
        if sizes != self._sizes:
            kept = self._geometries.items()
            self._geometries = {key: each for key, each in kept if key[0] not in (Shape.PLANE, Shape.HAZE)}
            self._sizes, self._prototypes = sizes, {}

    def inventory(self, geoms: NDArray[Any]) -> Inventory:
        key, latest = inventory_key(self.model, geoms), self._latest
        if latest is None or latest[0] != key:
            self._latest = latest = key, Inventory(self.model, geoms)
        return latest[1]

    def prototypes(self, settings: Settings) -> Prototypes:
        if (found := self._prototypes.get(settings)) is None:
            found = Prototypes(self, settings)
            self._prototypes = dict([*self._prototypes.items(), (settings, found)][-_MOST_SETTINGS:])
        return found

    def texture(self, number: int) -> pr.Texture:
        if number not in self._textures:
            self._textures[number] = _assets.texture(self.model, number)
        return self._textures[number]

    def geometry(self, shape: Shape, data: int, detail: int, *, is_lit: bool) -> pr.Geometry:
        """One that is not lit needs no vertices within its flat parts."""
        key = shape, data, detail, is_lit or shape > Shape.PLANE
        if key not in self._geometries:
            self._geometries[key] = self._make_geometry(*key)
        return self._geometries[key]

    def _make_geometry(self, shape: Shape, data: int, detail: int, is_lit: bool) -> pr.Geometry:
        model, quality = self.model, self.model.vis.quality
        counts = {Shape.PLANE: self._planes.sum(), Shape.HEIGHT_FIELD: model.nhfield, Shape.MESH: 2 * model.nmesh}
        if shape in counts and not 0 <= data < counts[shape]:
            raise ValueError(
                f"a {shape.name.lower()} geom has the dataid {data}: give it one from 0 to {counts[shape] - 1}"
            )
        if shape == Shape.PLANE:
            return _assets.plane(model, data, is_divided=is_lit)
        if shape == Shape.HEIGHT_FIELD:
            return _assets.height_field(model, data)
        if shape == Shape.MESH:
            return _assets.mesh(model, data)
        slices, stacks = max(quality.numslices, 3), max(quality.numstacks, 2)
        if shape == Shape.HAZE:
            return haze(slices, model.vis.map.haze)
        divisions = Divisions(slices, stacks // 2, stacks, max(quality.numquads, 1))
        if detail == Detail.COARSE:
            divisions = Divisions(*map(min, divisions, (14, 3, 2, divisions.quads)))
        return unit_shape(shape, divisions if is_lit else divisions._replace(stacks=1, quads=1), data / HOLE_STEPS)


class Prototypes(dict[tuple[int, ...], DrawList]):
    """By shape, data, detail, role, texture number or -1, and whether the geom has texture coordinates."""

    def __init__(self, library: Library, settings: Settings) -> None:
        self._library, self._settings = library, settings
        self._materials: dict[tuple[int, ...], pr.Material] = {}

    def __missing__(self, key: tuple[int, ...]) -> DrawList:
        shape, data, detail, role, *_ = key
        if shape in LINES:
            node = pr.Lines(line_ends(Shape(shape)), width=line_width(data), material=self._material(key))
            self[key] = DrawList(node, node, False, 1)
        else:
            self[key] = self.of_geometry(
                self._library.geometry(Shape(shape), data, detail, is_lit=role < Role.SKY), key
            )
        return self[key]

    def of_geometry(self, geometry: pr.Geometry, key: tuple[int, ...]) -> DrawList:
        node = pr.Mesh(geometry, self._material(key))
        return DrawList(node, node, False, 1)

    def _material(self, key: tuple[int, ...]) -> pr.Material:
        shape, _, _, role, texture, has_uvs = key
        if role >= Role.OUTLINE:
            texture = -1
        own_key = role, texture, has_uvs, shape
        if own_key not in self._materials:
            mapping, image = Mapping.NONE, None
            if texture >= 0:
                is_cube = self._library.model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D
                mapping = Mapping.CUBE if is_cube else Mapping.UV if has_uvs and shape not in LINES else Mapping.PLANAR
                image = self._library.texture(texture)
            self._materials[own_key] = material(self._settings, Role(role), Shape(shape), mapping, image)
        return self._materials[own_key]
