"""All about a scene's geoms but their poses. It seldom changes, so most frames use that of the one before."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat.mujoco._pieces import pieces_of
from pyraster.compat.mujoco._shapes import Shape
from pyraster.compat.mujoco._surfaces import surfaces_of

SHAPE, DATA, DETAIL, ROLE, TEXTURE, HAS_UVS = range(6)  # the columns of the keys of Prototypes
_LEAST_OPAQUE = 0.995


class Inventory:
    """Arrays with a row for each piece, and lists of those rows. None is written to, so threads may share it."""

    def __init__(self, model: Any, geoms: NDArray[Any]) -> None:
        self.pieces = pieces = pieces_of(geoms, model.vis.global_.linewidth)
        self.geoms, shapes = geoms.take(pieces.owners), pieces.shapes
        self.surfaces, textures, has_uvs = surfaces_of(model, self.geoms, shapes)
        is_shown, is_transparent = self.surfaces[:, 3] > 0, self.surfaces[:, 3] < _LEAST_OPAQUE
        self.keys = np.column_stack([shapes, pieces.data, 0 * shapes, is_transparent, textures, has_uvs])

        scales = np.abs(pieces.matrices.diagonal(0, 1, 2))
        self.radii = np.where(shapes <= Shape.CONE, scales[:, :2].max(1), np.inf)  # of round shapes, across z
        self.lengths = 2 * scales[:, 2]
        self.half_sizes = self.geoms["size"].copy()  # of a box around the piece's geom
        self.half_sizes[:, 2] += self.half_sizes[:, 0] * (self.geoms["type"] == mujoco.mjtGeom.mjGEOM_CAPSULE.value)

        is_plane = self.geoms["type"] == mujoco.mjtGeom.mjGEOM_PLANE.value
        self.shown, self.deformed = np.flatnonzero(is_shown), np.flatnonzero(shapes >= Shape.SKIN)
        self.labelled = np.flatnonzero(self.geoms["segid"] >= 0)
        self.endless_planes = np.flatnonzero(is_plane & ~self.geoms["size"][:, :2].any(1))
        self.mirrors = np.flatnonzero(
            (self.geoms["reflectance"] > 0) & (is_plane | (shapes == Shape.BOX)) & ~is_transparent
        )
        self.casts_shadow = self.geoms["category"] != mujoco.mjtCatBit.mjCAT_DECOR.value
        if "castshadow" in (geoms.dtype.names or ()):
            self.casts_shadow &= self.geoms["castshadow"] != 0
        self.is_unbounded = is_plane | (shapes >= Shape.SKIN)  # by `half_sizes`


def inventory_key(model: Any, geoms: NDArray[Any]) -> list[object]:
    """All that an Inventory is made from."""
    fields = [geoms[name] for name in geoms.dtype.names or () if name not in ("pos", "mat")]
    tables = model.mat_texid, model.mat_texrepeat, model.mat_texuniform, model.tex_type
    return [model.vis.global_.linewidth, *[each.tobytes() for each in (*fields, *tables)]]
