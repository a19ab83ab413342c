from typing import Any

import numpy as np
from numpy.typing import NDArray

class Layout:
    def __init__(self, positions: NDArray[Any], indices: NDArray[np.uint32], ordered: bool, threads: int) -> None: ...
    @property
    def nbytes(self) -> int: ...

class Clusters:
    def __init__(self, layout: Layout, values: dict[str, Any], threads: int) -> None: ...
    @property
    def nbytes(self) -> int: ...
