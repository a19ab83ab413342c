"""A model's own planes, height fields, meshes, skins, flexes and textures, as MuJoCo's renderer shapes them."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

import pyraster as pr
from pyraster.compat.mujoco._shapes import Patch, flat_patch, joined
from pyraster.math.vector3 import Floats, unit

_PLANE_CELLS = mujoco.mjMAXPLANEGRID  # the most along a side
_LEAST_SMOOTH_COSINE = 0.8  # a vertex's normal that is farther from its face's gives way to that


def plane(model: Any, number: int, *, is_divided: bool) -> pr.Geometry:
    """`number` counts the model's planes alone."""
    geom = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE)[number]
    lines = [_grid_lines(model, geom, axis) for axis in range(2)]
    patch, halves = flat_patch(*(each if is_divided else each[[0, -1]] for each in lines)), model.geom_size[geom, :2]
    # A picture fills a side that has ends, and is 2 long on one that has none.
    uvs = patch.positions[..., :2] * (0.5, -0.5) / np.where(halves > 0, halves, 1) + 0.5 * (halves > 0)
    return joined([patch._replace(uvs=uvs)])


def plane_key(model: Any, is_plane: NDArray[np.bool_]) -> object:
    """All that the vertices of the model's planes are made from."""
    sizes = model.geom_size[is_plane]
    of_endless = model.geom_matid[is_plane][~sizes[:, :2].all(1)]
    repeats = model.mat_texrepeat[of_endless[of_endless >= 0]]
    return sizes.tobytes(), repeats.tobytes(), model.vis.map.zfar * model.stat.extent


def _grid_lines(model: Any, geom: int, axis: int) -> Floats:
    half, material = model.geom_size[geom, axis], model.geom_matid[geom]
    if half > 0:
        half_cell = max(model.geom_size[geom, 2], half / (_PLANE_CELLS - 2))
        reach = int(half / half_cell) // 2
        return np.unique([-half, *np.arange(-reach, reach + 1) * 2 * half_cell, half])
    # An endless plane passes the sky box, wherever it is put within one repeat of its texture.
    span, repeat = (
        2.1 * model.vis.map.zfar * model.stat.extent,
        model.mat_texrepeat[material, axis] if material >= 0 else 0,
    )
    span += 4 / repeat if repeat > 0 else 2 * span / (_PLANE_CELLS - 2)
    return np.linspace(-span / 2, span / 2, _PLANE_CELLS + 1)


def height_field(model: Any, number: int) -> pr.Geometry:
    """The ground, in flat facets, on a block."""
    rows, columns, (x, y, height, base) = (
        model.hfield_nrow[number],
        model.hfield_ncol[number],
        model.hfield_size[number],
    )
    top = flat_patch(np.linspace(-x, x, columns), np.linspace(-y, y, rows)).positions
    top[..., 2] = model.hfield_data[model.hfield_adr[number] :][: rows * columns].reshape(rows, columns).T * height
    bottom = top * (1, 1, 0) - (0, 0, base)
    borders = np.s_[:, 0], np.s_[-1, :], np.s_[::-1, -1], np.s_[0, ::-1]  # anticlockwise from above
    walls = [np.stack([bottom[each], top[each]], axis=1) for each in borders]
    ground = np.rot90(top)  # which turns the diagonals of its cells to MuJoCo's
    block = joined(Patch(each, (0, 0, 1)) for each in [ground, *walls, bottom[:: columns - 1, :: 1 - rows]])
    return pr.Geometry(block.positions, block.indices)


def mesh(model: Any, data_id: int) -> pr.Geometry:
    """An odd `data_id` is the convex hull of the mesh before it."""
    number, is_hull = divmod(data_id, 2)
    positions = model.mesh_vert[model.mesh_vertadr[number] :][: model.mesh_vertnum[number]]
    if is_hull:
        graph = model.mesh_graph[model.mesh_graphadr[number] :]
        vertices, faces = graph[:2] if model.mesh_graphadr[number] >= 0 else (0, 0)
        return pr.Geometry(positions, graph[2 + 3 * vertices + 3 * faces :][: 3 * faces])
    rows = slice(model.mesh_faceadr[number], model.mesh_faceadr[number] + model.mesh_facenum[number])
    corners = positions[model.mesh_face[rows]]
    normals = model.mesh_normal[model.mesh_normaladr[number] + model.mesh_facenormal[rows]]
    if model.mesh_texcoordadr[number] >= 0:
        uvs = model.mesh_texcoord[model.mesh_texcoordadr[number] + model.mesh_facetexcoord[rows]]
        return _welded(corners, normals, uvs)
    flat = unit(np.cross(corners[:, 1:2] - corners[:, :1], corners[:, 2:] - corners[:, :1]))
    is_smooth = (normals * flat).sum(2, keepdims=True) >= _LEAST_SMOOTH_COSINE
    return _welded(corners, np.where(is_smooth, normals, flat), np.zeros_like(corners[..., :2]))


def _welded(positions: NDArray[Any], normals: NDArray[Any], uvs: NDArray[Any]) -> pr.Geometry:
    corners = np.concatenate([positions, normals, uvs], axis=2, dtype=np.float32).reshape(-1, 8)
    unique, indices = np.unique(corners.view("V32").ravel(), return_inverse=True)
    vertices = unique.view(np.float32).reshape(-1, 8)
    return pr.Geometry(vertices[:, :3], indices, normals=vertices[:, 3:6], uvs=vertices[:, 6:])


def skin(model: Any, scene: Any, number: int) -> pr.Geometry:
    count, first_uv = scene.skinvertnum[number], model.skin_texcoordadr[number]
    positions, normals = (
        _rows(each, 3, scene.skinvertadr[number], count) for each in (scene.skinvert, scene.skinnormal)
    )
    faces = _rows(model.skin_face, 3, model.skin_faceadr[number], model.skin_facenum[number])
    uvs = _rows(model.skin_texcoord, 2, first_uv, count) if first_uv >= 0 else None
    return pr.Geometry(positions, faces, normals=normals, uvs=uvs)


def flex(scene: Any, geom: Any) -> pr.Geometry:
    """The faces alone. A flex of several materials has a geom for each, whose size says which faces it has."""
    first, count = scene.flexfaceadr[geom["objid"]], scene.flexfaceused[geom["objid"]]
    if geom["dataid"] >= 0 and count:
        first, count = first + int(geom["size"][1]), int(geom["size"][2])
    positions, normals = (_rows(each, 3, 3 * first, 3 * count) for each in (scene.flexface, scene.flexnormal))
    uvs = _rows(scene.flextexcoord, 2, 3 * first, 3 * count) if geom["texcoord"] else None
    return pr.Geometry(positions, normals=normals, uvs=uvs)


def _rows(values: NDArray[Any], width: int, first: int, count: int) -> NDArray[Any]:
    """A simulation that has diverged gives NaN, which a geometry refuses."""
    rows = values.reshape(-1, width)[first : first + count]
    return np.where(np.isfinite(rows), rows, 0)


def texture(model: Any, number: int) -> pr.Texture:
    """A cube's six faces lie one under another, unless one image serves them all."""
    shape = model.tex_height[number], model.tex_width[number], model.tex_nchannel[number]
    pixels = model.tex_data[model.tex_adr[number] :][: np.prod(shape)].reshape(shape)
    if model.tex_type[number] != mujoco.mjtTexture.mjTEXTURE_2D:
        return pr.Texture(pixels, srgb=False, wrap="clamp")
    return pr.Texture(pixels, srgb=bool(model.tex_colorspace[number] == mujoco.mjtColorSpace.mjCOLORSPACE_SRGB))
