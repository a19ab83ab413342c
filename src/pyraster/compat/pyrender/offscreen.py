"""Rendering to arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import pyraster as pr
from pyraster import _checks
from pyraster.compat._encoding import encode_bytes
from pyraster.compat.pyrender._fields import Array, Field, number, positive, squeezed
from pyraster.compat.pyrender._stage import Stage
from pyraster.compat.pyrender.constants import RenderFlags
from pyraster.compat.pyrender.node import Node
from pyraster.compat.pyrender.scene import Scene

_SAMPLES = 4


class _Session:
    """What is worth keeping between frames with the same flags and size."""

    def __init__(self, flags: int) -> None:
        self.stage = Stage(flags)
        self.camera = pr.MatrixCamera(np.eye(4))
        self.frame: pr.Frame | None = None

    def aim(self, pose: Array, projection: ArrayLike) -> float:
        """Returns the camera's unit of depth. pyrender's view, unlike ours, is stretched by a scale in the pose."""
        camera, unit = self.camera, 1.0
        camera.matrix = pose
        matrix = _checks.array("the camera's projection matrix", projection, (4, 4))
        if np.abs(camera.scale - 1).max() > 1e-5 or np.abs(camera.shear).max() > 1e-5:
            stretch = np.linalg.inv(camera.view_matrix @ pose).round(12)
            matrix, unit = matrix @ stretch, float(stretch[2, 2])
        if not np.array_equal(matrix, camera.projection):
            camera.projection = matrix
        return unit


class OffscreenRenderer:
    """It holds no context: any number can be used, from any thread or process."""

    viewport_width = Field(lambda name, value: int(number(name, value, 1)), "_idle")
    viewport_height = Field(lambda name, value: int(number(name, value, 1)), "_idle")
    point_size = Field(positive)

    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        self.viewport_width, self.viewport_height, self.point_size = viewport_width, viewport_height, point_size

    def render(
        self, scene: Scene, flags: int = RenderFlags.NONE, seg_node_map: Mapping[Node, ArrayLike] | None = None
    ) -> Any:
        """Returns the colour and the depth, or with `DEPTH_ONLY` the depth alone. The background's depth is 0.

        With `SEG`, only the nodes of `seg_node_map` are drawn, each in its colour from 0 to 255.
        """
        eye, flags = _checks.instance("scene", scene, Scene).main_camera_node, int(flags)
        if eye is None or eye.camera is None:
            raise ValueError("scene must have a camera to be rendered: add one with scene.add(camera, pose=...)")
        width, height, channels = self.viewport_width, self.viewport_height, 4 if flags & RenderFlags.RGBA else 3
        labels = seg_node_map or {}
        ids = {node: row for row, node in enumerate(labels, 1)} if flags & RenderFlags.SEG else None
        idle = vars(self).setdefault("_idle", {})
        session = idle.pop(flags, None) or _Session(flags)  # taken out, so that no other thread uses it meanwhile
        session.stage.update(scene, self.point_size, ids)
        unit = session.aim(scene.get_pose(eye), eye.camera.get_projection_matrix(width, height))

        near = session.camera.near
        outputs = ["depth", "instance"] if ids is not None or near < 0 else ["depth"]
        if ids is None and not flags & RenderFlags.DEPTH_ONLY:
            outputs.append("linear")
        frame = session.frame = pr.render(
            session.stage.root, session.camera, width, height, outputs=outputs, samples=_SAMPLES, out=session.frame
        )
        depth = vars(frame).pop("depth")  # the caller's from here on
        if near < 0:  # scripts take `depth > 0` for a mask, so measure from the near plane
            depth -= np.float32(near) * (frame.instance > 0)
        if unit != 1:
            np.abs(depth * np.float32(unit), out=depth)
        if flags & RenderFlags.DEPTH_ONLY:
            result = depth
        elif ids is None:
            result = encode_bytes(frame.linear, scene.bg_color.tolist(), channels), depth
        else:
            result = _palette(labels, channels).take(frame.instance, axis=0), depth
        idle[flags] = session
        return result

    def delete(self) -> None:
        """Frees what was kept from the last frames."""
        vars(self).pop("_idle", None)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle": {}}


def _palette(labels: Mapping[Node, ArrayLike], channels: int) -> Array:
    palette = np.zeros((len(labels) + 1, 4), np.uint8)
    palette[:, 3] = 255
    for row, label in enumerate(labels.values(), 1):
        color = _checks.array("each colour in seg_node_map", squeezed(label), (), (3,), (4,))
        palette[row, :3] = np.rint(color.ravel()[:3].clip(0, 255))
    return palette[:, :channels]
