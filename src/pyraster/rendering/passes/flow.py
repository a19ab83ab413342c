"""The `flow` output: how far each pixel's surface point moves on the screen, from a frame to another moment."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.raster.draw_list import DrawList
from pyraster.raster.items import item_table
from pyraster.raster.motion import primitive_counts, tracked_points, write_pinhole_flow
from pyraster.rendering.moment import Moment
from pyraster.rendering.snapshot import Snapshot
from pyraster.scene.cameras.camera import Camera, FixedCamera, optics_of


def write_flow(snapshot: Snapshot, later: Moment, arrays: Mapping[str, NDArray[Any]], threads: int) -> None:
    height, width = arrays["item"].shape
    items, points = arrays["item"].ravel(), arrays["position"].reshape(-1, 3)
    moved = tracked_points(
        snapshot.draws,
        later._draws,
        _successors(snapshot.draws, later._draws),
        _inverses(item_table(snapshot.draws)[0][..., :3]),
        items,
        arrays["triangle"].ravel(),
        arrays["barycentric"].reshape(-1, 3),
        points,
        threads,
    )
    flow = arrays["flow"].reshape(-1, 2)
    cameras = FixedCamera(snapshot.draws.camera, snapshot.optics), later._camera(width, height)
    optics = [optics_of(camera, width, height) for camera in cameras]
    if all(each.lens is None and each.rays is None for each in optics):
        write_pinhole_flow([_pinhole(camera, width, height) for camera in cameras], points, moved, items, flow, threads)
        return
    covered = items != 0
    steps = cameras[1].project(moved[covered], width, height) - cameras[0].project(points[covered], width, height)
    if optics[1].kind == "equirectangular":  # the short way round
        steps[:, 0] -= width * np.rint(steps[:, 0] / width)
    flow[:] = 0
    flow[covered] = steps[:, :2]


def _pinhole(camera: Camera, width: int, height: int) -> tuple[list[float], list[float]]:
    """The eye, and the matrix from there to pixels that are counted from the image's centre."""
    view = camera.view_matrix
    view[:3, 3] = 0
    rows = affine.product(optics_of(camera, width, height).matrix, view)[[0, 1, 3]]
    return camera.world_position.tolist(), (rows * [[width / 2], [-height / 2], [1]]).ravel().tolist()


def _inverses(matrices: Floats) -> Floats:
    """By cofactors, which give the same bytes everywhere. A matrix that flattens space gets zeros."""
    x, y, z = matrices.transpose(2, 0, 1)
    with np.errstate(all="ignore"):
        rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=1)
        inverses = rows / (rows[:, 0] * x).sum(1)[:, None, None]
    return np.ascontiguousarray(np.where(np.isfinite(inverses).all((1, 2), keepdims=True), inverses, 0))


def _successors(now: DrawList, later: DrawList) -> NDArray[np.int64]:
    """Each item's place in `later`, or -1. A node's instances are matched in their order."""
    if not len(now) or not len(later):
        return np.full(len(now), -1, np.int64)
    own, theirs = (np.fromiter(map(id, draws.drawn_nodes), np.uint64, len(draws)) for draws in (now, later))
    nodes, firsts, node_of_item, counts = np.unique(own, return_index=True, return_inverse=True, return_counts=True)
    later_nodes, later_firsts, later_counts = np.unique(theirs, return_index=True, return_counts=True)
    matches = np.searchsorted(later_nodes, nodes).clip(max=len(later_nodes) - 1)
    is_kept = later_nodes[matches] == nodes
    if not is_kept.any():
        raise ValueError("flow_to must be a snapshot of the same nodes, but it has none of them: a copy will not do")
    _check_same(now, "instances", counts[node_of_item], np.where(is_kept, later_counts[matches], counts)[node_of_item])
    successors = np.where(
        is_kept[node_of_item], np.arange(len(now)) + (later_firsts[matches] - firsts)[node_of_item], -1
    )
    sizes = primitive_counts(now)
    _check_same(now, "primitives", sizes, np.where(successors < 0, sizes, primitive_counts(later)[successors]))
    return successors.astype(np.int64)


def _check_same(draws: DrawList, what: str, now: NDArray[Any], later: NDArray[Any]) -> None:
    if (now != later).any():
        item = int((now != later).argmax())
        raise ValueError(
            f"{draws.drawn_nodes[item]!r} has {now[item]} {what}, and {later[item]} in flow_to: keep their number, or "
            "put the new ones in a new node"
        )
