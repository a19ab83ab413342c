from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

class Layout:
    def __new__(cls, positions: NDArray[Any], indices: NDArray[np.uint32], ordered: bool, threads: int) -> Self: ...
    @property
    def nbytes(self) -> int: ...

class Clusters:
    def __new__(cls, layout: Layout, values: dict[str, Any], threads: int) -> Self: ...
    @property
    def nbytes(self) -> int: ...
