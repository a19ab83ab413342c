"""The colours, finishes and textures of geoms."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

_COLOR_ROLE = int(mujoco.mjtTextureRole.mjTEXROLE_RGB)


def surfaces_of(model: Any, geoms: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """For each geom, the twelve floats of a Surface (_look.py), and the number of its texture or -1."""
    surfaces, textures = np.zeros((len(geoms), 12), np.float32), np.full(len(geoms), -1)
    surfaces[:, :4] = geoms["rgba"]
    surfaces[:, 4], surfaces[:, 5], surfaces[:, 6] = geoms["emission"], geoms["specular"], geoms["shininess"]
    rows = np.flatnonzero((geoms["matid"] >= 0) & (geoms["matid"] < model.nmat))
    if model.ntex and len(rows):
        materials, sizes = geoms["matid"][rows], geoms["size"][rows]
        textures[rows] = numbers = model.mat_texid[materials, _COLOR_ROLE]
        is_flat = (model.tex_type[numbers] == mujoco.mjtTexture.mjTEXTURE_2D.value)[:, None]
        # Coordinates come from a shape's own vertices. Those of meshes and planes are scaled already; the others not.
        sizes = np.where(sizes > 0, sizes, 1)
        scales = np.where(model.mat_texuniform[materials, None], sizes, 1)
        repeats = model.mat_texrepeat[materials] / np.where(geoms["dataid"][rows, None] >= 0, sizes[:, :2], 1)
        scales[:, :2] *= np.where(is_flat, repeats, 1)
        surfaces[rows, 8:11] = scales
    return surfaces, textures
