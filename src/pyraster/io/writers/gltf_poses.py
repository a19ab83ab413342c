"""Poses as glTF holds them: a translation, a rotation and a scale, with no shear."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyraster.io.array_cleaning import Array
from pyraster.math.quaternion import Quaternion
from pyraster.scene.transform import Transform

_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def _pose(**parts: Any) -> dict[str, Any]:
    listed = {key: [float(number) for number in value] for key, value in parts.items()}
    return {key: value for key, value in listed.items() if value != _AT_REST[key]}


def nested_poses(node: Transform, is_animated: bool = False) -> list[dict[str, Any]]:
    """From the outermost in, whose product is the node's matrix.

    In an animated node the first has its position and rotation, and the last its scale.
    """
    if not np.any(node.shear):
        return [_pose(translation=node.position, rotation=node.rotation, scale=node.scale)]
    if not is_animated:
        return _split(node.matrix)
    sheared = Transform()
    sheared.shear = node.shear
    middle = _split(sheared.matrix)
    return [_pose(translation=node.position, rotation=node.rotation), *middle, _pose(scale=node.scale)]


def _split(matrix: Array) -> list[dict[str, Any]]:
    """Any matrix is a rotation, a scale and another rotation: its singular value decomposition."""
    outer, scale, inner = np.linalg.svd(matrix[:3, :3])
    if np.linalg.det(outer) < 0:
        outer[:, 2], scale[2] = -outer[:, 2], -scale[2]
    if np.linalg.det(inner) < 0:
        inner[2], scale[2] = -inner[2], -scale[2]
    first = _pose(translation=matrix[:3, 3], rotation=Quaternion.from_matrix(outer), scale=scale)
    return [first, _pose(rotation=Quaternion.from_matrix(inner))]


def instance_poses(matrices: Array) -> dict[str, Array] | None:
    """The attributes of EXT_mesh_gpu_instancing. None if any matrix is sheared or flat, or too far out for float32."""
    linear, translations = matrices[:, :3, :3], matrices[:, :3, 3]
    scales = np.linalg.norm(linear, axis=1)
    if not scales.all() or np.abs(translations).max() > 1e4 * max(np.ptp(translations, axis=0).max(), scales.max()):
        return None
    scales[:, 0] *= np.sign(np.linalg.det(linear))
    m = linear / np.where(scales == 0, 1, scales)[:, None, :]
    if np.abs(m.transpose(0, 2, 1) @ m - np.eye(3)).max() > 1e-6:
        return None
    # Each row of this symmetric matrix is the quaternion times one of its parts. The largest part is the most exact.
    trace, products = np.trace(m, axis1=1, axis2=2), np.empty((len(m), 4, 4))
    products[:, :3, :3] = m + m.transpose(0, 2, 1) + (1 - trace)[:, None, None] * np.eye(3)
    products[:, 3, :3] = products[:, :3, 3] = m[:, (2, 0, 1), (1, 2, 0)] - m[:, (1, 2, 0), (2, 0, 1)]
    products[:, 3, 3] = 1 + trace
    rotations = products[np.arange(len(m)), products.diagonal(0, 1, 2).argmax(1)]
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    return {"TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales}
