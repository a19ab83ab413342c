from collections.abc import Iterable

from numpy.typing import ArrayLike

from pyraster.scene.node import Node

class Poses:
    def __init__(
        self,
        nodes: Iterable[Node] | None,
        positions: ArrayLike | None,
        rotations: ArrayLike | None,
        scales: ArrayLike | None,
    ) -> None: ...
    @property
    def count(self) -> int: ...
