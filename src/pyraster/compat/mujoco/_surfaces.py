"""The colours, finishes and textures of geoms."""

from __future__ import annotations

from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat.mujoco._shapes import Shape

_COLOR_ROLE = int(mujoco.mjtTextureRole.mjTEXROLE_RGB)
_FLAT = int(mujoco.mjtTexture.mjTEXTURE_2D)


class Surfaces(NamedTuple):
    """Arrays with a row for each piece."""

    uniforms: NDArray[np.float32]  # the twelve floats of a Surface (_look.py)
    textures: NDArray[np.intp]  # or -1
    has_uvs: NDArray[np.bool_]  # if not, a 2D texture is projected along z


def surfaces_of(model: Any, geoms: NDArray[Any], shapes: NDArray[np.intp]) -> Surfaces:
    uniforms, textures = np.zeros((len(geoms), 12), np.float32), np.full(len(geoms), -1)
    uniforms[:, :4] = geoms["rgba"]
    uniforms[:, 4], uniforms[:, 5], uniforms[:, 6] = geoms["emission"], geoms["specular"], geoms["shininess"]
    has_uvs = (shapes <= Shape.PLANE) | (geoms["texcoord"] != 0)
    if model.ntex and len(rows := ((geoms["matid"] >= 0) & (geoms["matid"] < model.nmat)).nonzero()[0]):
        materials, sizes = geoms["matid"][rows], geoms["size"][rows]
        textures[rows] = numbers = model.mat_texid[materials, _COLOR_ROLE]
        is_projected, has_size = ~has_uvs[rows], sizes > 0
        sizes = np.where(has_size, sizes, 1)
        scales = np.where(model.mat_texuniform[materials, None], sizes, 1)
        # What is projected are the vertices of a mesh or a height field, which have their size already.
        repeats = model.mat_texrepeat[materials] / np.where(is_projected[:, None], sizes[:, :2], 1)
        scales[:, :2] *= np.where((model.tex_type[numbers] == _FLAT)[:, None], repeats, 1)
        is_endless = (shapes[rows] == Shape.PLANE) & ~(has_size[:, 0] & has_size[:, 1])
        uniforms[rows, 8:11], uniforms[rows, 11] = scales, -0.5 * (is_projected | is_endless)
    return Surfaces(uniforms, textures, has_uvs)
