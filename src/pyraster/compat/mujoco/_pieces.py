"""Takes geoms apart into unit shapes with matrices: a capsule, for one, is a tube and two domes."""

from __future__ import annotations

from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster.compat.mujoco._shapes import Shape
from pyraster.math.vector3 import Floats, unit

HOLE_STEPS = 256  # a ring's data is its inner radius, in these parts of its outer one
_WIDTH_STEPS = 4  # a line's data is its width, in these parts of a pixel

# A piece's scale along x, y and z, and its shift along z, are each a sum of the geom's three sizes and 1.
_X, _Y, _Z, _ONE = np.eye(4)
_NONE, _MEAN = 0 * _ONE, (_X + _Y) / 2
_SCALED, _AS_IT_IS = (_X, _Y, _Z, _NONE), (_ONE, _ONE, _ONE, _NONE)
_SHAFT, _BARB = (Shape.CYLINDER, (_X, _Y, _Z / 6, _Z / 6)), 1.75
_RECIPES: dict[str, list[tuple[Shape, tuple[Floats, ...]]]] = {
    "PLANE": [(Shape.PLANE, _AS_IT_IS)],
    "HFIELD": [(Shape.HEIGHT_FIELD, _AS_IT_IS)],
    "SPHERE": [(Shape.SPHERE, _SCALED)],
    "ELLIPSOID": [(Shape.SPHERE, _SCALED)],
    "CAPSULE": [
        (Shape.TUBE, _SCALED),
        (Shape.DOME, (_X, _Y, _MEAN, _Z - _MEAN)),
        (Shape.LOWER_DOME, (_X, _Y, _MEAN, _MEAN - _Z)),
    ],
    "CYLINDER": [(Shape.CYLINDER, _SCALED)],
    "BOX": [(Shape.BOX, _SCALED)],
    "MESH": [(Shape.MESH, _AS_IT_IS)],
    "SDF": [(Shape.MESH, _AS_IT_IS)],
    "ARROW": [_SHAFT, (Shape.CONE, (_BARB * _X, _BARB * _Y, _Z / 6, _Z / 3))],
    "ARROW1": [_SHAFT, (Shape.CONE, (_X, _Y, _Z / 6, _Z / 3))],
    "ARROW2": [
        (Shape.TUBE, (_X, _Y, _Z / 3, _NONE)),
        (Shape.CONE, (_BARB * _X, _BARB * _Y, _Z / 6, _Z / 3)),
        (Shape.CONE, (_BARB * _X, -_BARB * _Y, -_Z / 6, -_Z / 3)),
    ],
    "LINE": [(Shape.LINE, (_ONE, _ONE, _Z, _NONE))],
    "LINEBOX": [(Shape.LINE_BOX, _SCALED)],
    "TRIANGLE": [(Shape.TRIANGLE, (_X, _Y, _ONE, _NONE))],
    "DISC": [(Shape.RING, (_X, _X, _ONE, _NONE))],
    "SKIN": [(Shape.SKIN, _AS_IT_IS)],
    "FLEX": [(Shape.FLEX, _AS_IT_IS)],
}
_TYPES = {name: int(each) for name in _RECIPES if (each := getattr(mujoco.mjtGeom, f"mjGEOM_{name}", None)) is not None}
_SHAPES = np.full((max(_TYPES.values()) + 2, 3), -1)  # by type and piece; the last row is for every other type
_WEIGHTS = np.zeros((*_SHAPES.shape, 4, 4))
for _name, _type in _TYPES.items():
    for _place, (_shape, _weights) in enumerate(_RECIPES[_name]):
        _SHAPES[_type, _place], _WEIGHTS[_type, _place] = _shape, _weights


class Pieces(NamedTuple):
    """Arrays with a row for each."""

    owners: NDArray[np.intp]  # the geom that it is a part of
    shapes: NDArray[np.intp]
    data: NDArray[np.intp]  # which of its shape it is, such as a mesh's number; else 0
    matrices: Floats  # (N, 3, 4), within its geom


def pieces_of(geoms: NDArray[Any], line_width: float) -> Pieces:
    types = geoms["type"].clip(-1, len(_SHAPES) - 1)
    owners, places = np.nonzero(_SHAPES[types] >= 0)
    geoms, types = geoms.take(owners), types[owners]
    shapes, sizes = _SHAPES[types, places], np.ones((len(owners), 4))
    sizes[:, :3] = geoms["size"]
    local = np.einsum("nij,nj->ni", _WEIGHTS[types, places], sizes)
    data = np.where(shapes >= Shape.PLANE, geoms["dataid"], 0).astype(np.intp)

    is_square = (shapes == Shape.PLANE) & (data < 0)  # a plane that the user added
    if is_square.any():
        shapes[is_square], data[is_square], local[is_square, :2] = Shape.SQUARE, 0, sizes[is_square, :2]
    if (is_sized := (shapes >= Shape.RING) & (shapes <= Shape.LINE_BOX)).any():
        data[is_sized] = _sized_data(shapes[is_sized], sizes[is_sized], line_width)

    matrices = np.eye(3, 4) * local[:, None]
    matrices[:, 2, 3] = local[:, 3]
    return Pieces(owners, shapes, data, matrices)


def line_width(data: int) -> float:
    return data / _WIDTH_STEPS


def _sized_data(shapes: NDArray[np.intp], sizes: Floats, line_width: float) -> Floats:
    holes = np.clip(sizes[:, 1] / np.maximum(sizes[:, 0], 1e-30), 0, 1) * HOLE_STEPS
    widths = np.clip(np.where(shapes == Shape.LINE, sizes[:, 0], 1.5) * line_width, 1, 255) * _WIDTH_STEPS
    return np.nan_to_num(np.rint(np.where(shapes == Shape.RING, holes, widths)), nan=_WIDTH_STEPS)


def with_flex_frames(geoms: NDArray[Any], scene: Any) -> NDArray[Any]:
    """Adds a ball for each vertex of a flex and a rod for each edge, where the scene's options show those."""
    parts = [geoms]
    for geom in geoms[(geoms["type"] == _TYPES["FLEX"]) & (geoms["size"][:, 0] > 0) & (geoms["dataid"] <= 0)]:
        number, radius = geom["objid"], geom["size"][0]
        if not 0 <= number < scene.nflex or (scene.flexskinopt and scene.flexfaceused[number]):
            continue
        points = scene.flexvert.reshape(-1, 3)[scene.flexvertadr[number] :][: scene.flexvertnum[number]]
        ends = points[scene.flexedge.reshape(-1, 2)[scene.flexedgeadr[number] :][: scene.flexedgenum[number]]]
        balls, rods = np.full(len(points), geom), np.full(len(ends), geom)
        balls["type"], balls["pos"], balls["mat"], balls["size"] = _TYPES["SPHERE"], points, np.eye(3), radius
        steps = ends[:, 1] - ends[:, 0]
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        rods["type"], rods["pos"], rods["mat"] = _TYPES["CAPSULE"], ends.mean(1), _frames_along(unit(steps))
        rods["size"] = np.where([True, True, False], radius, lengths / 2)
        balls["matid"] = rods["matid"] = -1
        parts += [balls] * bool(scene.flexvertopt) + [rods] * bool(scene.flexedgeopt)
    return np.concatenate(parts, dtype=geoms.dtype)


def _frames_along(axes: Floats) -> Floats:
    """Rotations whose third columns are these unit vectors."""
    across = unit(np.cross(axes, np.eye(3)[np.abs(axes).argmin(1)]))
    return np.stack([across, np.cross(axes, across), axes], axis=2)
