from collections.abc import Iterable, Sequence

from numpy.typing import ArrayLike

from pyraster.math.quaternion import Quaternion, RotationLike
from pyraster.math.vector3 import Floats
from pyraster.scene.node import Node

def set_poses(
    nodes: Iterable[Node],
    *,
    positions: ArrayLike | None = None,
    rotations: RotationLike | Sequence[Quaternion] = None,
    scales: ArrayLike | None = None,
) -> None: ...
def world_matrices(nodes: Iterable[Node]) -> Floats: ...
