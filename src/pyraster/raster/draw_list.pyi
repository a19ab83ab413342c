from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyraster.math.quaternion import Quaternion
from pyraster.raster.batch_poses import Poses
from pyraster.scene.lights import Emission
from pyraster.scene.node import Node

MAX_DRAWS: int
MAX_LIGHTS: int
MAX_PRIMITIVES: int

class DrawList:
    camera: Node
    emissions: list[Emission]
    labels: list[tuple[Any, ...]]
    drawn_nodes: list[Any]
    named: list[Any]
    own_ids: list[int]
    listed_ids: list[NDArray[np.int32] | None]
    unnamed: list[Any]
    shader_outputs: set[tuple[str, int]] | None
    has_light: bool
    has_shadows: bool
    triangle_count: int
    def __new__(
        cls,
        root: Node,
        camera: Node,
        with_ids: bool,
        threads: int,
        shader_outputs: tuple[str, ...] = (),
        poses: Poses | None = None,
        frame: int = 0,
        is_occluded: bool = False,
    ) -> Self: ...
    def append_light(self, emission: Emission, rotation: Quaternion, position: Sequence[float] = (0, 0, 0)) -> None: ...
    def label_positions(self) -> NDArray[np.float64]: ...
    def give_ids(self, ids: NDArray[np.int32]) -> None: ...
    def revisions(self) -> tuple[bytes, bytes, bytes]: ...
    def light_revision(self) -> tuple[tuple[Emission, ...], bytes]: ...
    def __len__(self) -> int: ...
