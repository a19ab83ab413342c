from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

class EdgeTests:
    creases: NDArray[np.uint8]
    nbytes: int
    def __new__(
        cls,
        positions: NDArray[Any],
        triangles: NDArray[np.int32],
        neighbours: NDArray[np.int32],
        centre: Sequence[float],
        least_cosine: float,
        threads: int,
    ) -> Self: ...
    def contours(self, eye: Sequence[float], threads: int) -> NDArray[np.uint8]: ...
