"""What the user's function returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pyraster import _checks
from pyraster.rendering.moment import Moment
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.transform import Transform


@dataclass(frozen=True)
class Sample:
    """One picture to render.

    Args:
        scene: Any node.
        camera: None is a three-quarter view that fits the scene.
        metadata: Anything that JSON holds, NumPy's arrays and numbers included. It goes into the sample's record.
        flow_to: For the output `flow`: a `snapshot` of the same nodes at another moment.
    """

    scene: Transform
    camera: Camera | None
    metadata: Any = None
    flow_to: Moment | None = None

    def __post_init__(self) -> None:
        _checks.instance("scene", self.scene, Transform)
        if self.camera is not None:
            _checks.instance("camera", self.camera, Camera)
