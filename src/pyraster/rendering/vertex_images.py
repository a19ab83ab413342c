"""The meshes that a frame's `mesh` output numbers, and their per-vertex values as images."""

from __future__ import annotations

from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks
from pyraster._native.runtime import default_thread_count
from pyraster.geometry.vertex_data import Arrays
from pyraster.raster.draw_list import DrawList
from pyraster.raster.items import drawn_meshes
from pyraster.raster.vertex_values import spread_values
from pyraster.scene.node import Drawable


class Meshes(NamedTuple):
    nodes: tuple[Any, ...]
    arrays: tuple[Arrays, ...]  # of each one's geometry when it was drawn, since that may be replaced later


def number_meshes(draws: DrawList) -> tuple[Meshes, NDArray[np.int32]]:
    """With the `mesh` output's value for each value of the `item` attachment."""
    nodes, places = drawn_meshes(draws)
    return Meshes(nodes, tuple(map(attrgetter("_geometry._arrays"), nodes))), np.insert(places, 0, -1)


def interpolate(
    meshes: Meshes, mesh: object, values: ArrayLike, places: NDArray[Any], rows: NDArray[Any], weights: NDArray[Any]
) -> NDArray[Any]:
    """The last three are a frame's `mesh`, `triangle` and `barycentric`."""
    if not isinstance(mesh, Drawable):
        raise TypeError(f"mesh must be one of frame.meshes, such as a Mesh inside a model, got {type(mesh).__name__}")
    if mesh not in meshes.nodes:
        raise ValueError(f"mesh must be one of frame.meshes, got {mesh!r}, which was hidden or not in the scene")
    place = meshes.nodes.index(mesh)
    geometry = meshes.arrays[place].values
    count = len(geometry["positions"])
    dtype = np.float64 if getattr(values, "dtype", None) == np.float64 else np.float32
    given = _checks.array("values", values, (count,), (count, None), dtype=dtype, copy=False)
    image = spread_values(
        given if given.ndim == 2 else given[:, None],
        geometry["indices"],
        place,
        np.ravel(places),
        np.ravel(rows),
        np.ravel(weights).reshape(-1, 3),
        default_thread_count(),
    )
    return image.reshape(places.shape + given.shape[1:])
