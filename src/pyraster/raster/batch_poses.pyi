from collections.abc import Iterable
from typing import Self

from numpy.typing import ArrayLike

from pyraster.scene.node import Node

class Poses:
    def __new__(
        cls,
        nodes: Iterable[Node] | None,
        positions: ArrayLike | None,
        rotations: ArrayLike | None,
        scales: ArrayLike | None,
    ) -> Self: ...
    @property
    def count(self) -> int: ...
