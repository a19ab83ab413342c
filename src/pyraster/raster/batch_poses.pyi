from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyraster.scene.node import Drawable, Node

class Poses:
    def __new__(
        cls,
        nodes: list[Node],
        vertices: dict[Drawable, NDArray[Any]],
        positions: NDArray[np.float64] | None = None,
        rotations: NDArray[np.float64] | None = None,
        scales: NDArray[np.float64] | None = None,
        matrices: NDArray[np.float64] | None = None,
    ) -> Self: ...
