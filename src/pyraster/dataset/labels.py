"""A sample's ground truth as plain data: its camera, and each object's category, pose and mask."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.dataset.masks import run_lengths
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.rendering.frame import Frame
from pyraster.scene.cameras.calibrated import OpenCVCamera
from pyraster.scene.cameras.camera import OPENCV_AXES, Camera, optics_of
from pyraster.scene.cameras.fisheye import FisheyeRays
from pyraster.scene.drawables import InstancedMesh
from pyraster.scene.transform import Transform


def camera_record(camera: Camera, width: int, height: int) -> dict[str, Any]:
    optics, view = optics_of(camera, width, height), camera.view_matrix * OPENCV_AXES + 0.0
    intrinsics = None
    if isinstance(camera, OpenCVCamera) and (camera.width, camera.height) == (width, height):
        intrinsics = camera.K
    elif isinstance(optics.rays, FisheyeRays):
        scaled = np.reshape(optics.rays.intrinsics, (2, 3)) * [[width], [height]]
        intrinsics = np.vstack([scaled - (0, 0, 0.5), (0, 0, 1)])
    elif optics.kind == "perspective" and not optics.matrix[:2, 3].any():
        x, y, _, w = optics.matrix[:, :3] * OPENCV_AXES[:3, 0]
        intrinsics = np.array([x * width / 2 + w * (width - 1) / 2, w * (height - 1) / 2 - y * height / 2, w]) + 0.0
    return {
        "kind": optics.kind,
        "K": intrinsics,
        "distortion": camera.distortion if isinstance(camera, OpenCVCamera) else None,
        "R": view[:3, :3],
        "t": view[:3, 3],
        "projection": optics.matrix if optics.rays is None else None,
        "near": optics.near,
        "far": optics.far if optics.far < math.inf else None,
    }


def object_records(frame: Frame, camera: Camera, categories: dict[int, str] | None) -> list[dict[str, Any]]:
    shown, masks = frame.instances(), run_lengths(frame.instance)
    found = {node: _category(node) for node in dict.fromkeys(frame.nodes.values())}
    if categories is None and all(category is None for category in found.values()):
        found = dict.fromkeys(found, "object")
    elif categories is not None:
        known = {None, *categories, *categories.values()}
        for node, category in found.items():
            if category not in known:
                raise ValueError(f"the category of {node!r} must be one of categories, {categories}, got {category!r}")
    return [
        {
            "id": number,
            "name": node.name,
            "category": found[node],
            "model_to_world": world,
            "model_to_camera": pose,
            "area": shown[number].pixel_count if number in shown else 0,
            "bbox": shown[number].box if number in shown else None,
            "mask": masks.get(number),
        }
        for number, node, world, pose in _poses(frame.nodes, camera)
    ]


def amodal_labels(alone: NDArray[np.int32], area: int) -> dict[str, Any]:
    """`alone` is the `instance` output with only this object in it, and `area` is how many of its pixels show."""
    rows, columns = np.flatnonzero(alone.any(1)), np.flatnonzero(alone.any(0))
    if not len(rows):
        return {"amodal_mask": None, "amodal_bbox": None, "visible_fraction": 0.0}
    [mask] = run_lengths(alone).values()
    box = [columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]]
    return {"amodal_mask": mask, "amodal_bbox": box, "visible_fraction": area / np.count_nonzero(alone)}


def _category(node: Transform) -> str | int | None:
    """The node's own, or else that of one of its parts, or else the one that it inherits."""
    parts = [node]
    for part in parts:
        if part.category is not None:
            return part.category
        if node.instance_id is not None:
            parts += [child for child in part.children if _is_part(child, node)]
    owner = _category_owner(node)
    return None if owner is None else owner.category


def _category_owner(node: Transform | None) -> Transform | None:
    while node is not None and node.category is None:
        node = node.parent
    return node


def _is_part(child: Transform, whole: Transform) -> bool:
    return child.instance_id is None or child.instance_id == whole.instance_id != "auto"


def split_models(frame: Frame) -> set[str]:
    """A warning for each category that was given to a whole model, whose meshes are then labelled one by one."""
    unnamed = [node for node in frame.nodes.values() if node.instance_id is getattr(node, "instance_ids", None) is None]
    meshes = Counter(map(_category_owner, unnamed))
    return {
        f"a node of the category {owner.category!r} has no instance_id, so each of its meshes is an object of its own: "
        'give it instance_id="auto" to make them one, or give that to each mesh to keep them apart'
        for owner, count in meshes.items()
        if owner is not None and count > 1
    }


def _poses(nodes: dict[int, Transform], camera: Camera) -> Iterator[tuple[int, Transform, Floats, Floats]]:
    rows: dict[Transform, dict[int, int]] = {}
    for number, node in nodes.items():
        world, pose = node.world_matrix, camera.pose_of(node)
        if isinstance(node, InstancedMesh) and node.instance_ids is not None:
            if node not in rows:
                rows[node] = {own: row for row, own in reversed(list(enumerate(node.instance_ids.tolist())))}
            if number in rows[node]:
                local = np.array(node.matrices[rows[node][number]])
                world, pose = affine.product(np.array(world), local), affine.product(pose, local)
        yield number, node, world, pose
