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
) -> None:
    """Sets the local poses of N nodes from arrays. A bad value anywhere changes nothing.

    Args:
        positions: (N, 3).
        rotations: (N, 4) quaternions (x, y, z, w), which are normalised, or a SciPy Rotation of length N.
        scales: (N, 3), or (N,) for uniform scales.
    """

def world_matrices(nodes: Iterable[Node]) -> Floats:
    """The `world_matrix` of each of N nodes, as one (N, 4, 4) array."""
