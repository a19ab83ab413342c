from typing import Any

import numpy as np
from numpy.typing import NDArray

def vertex_normals(
    positions: NDArray[Any], indices: NDArray[np.uint32], threads: int, ranges: NDArray[np.uint32] | None = None
) -> NDArray[np.float32]: ...
def index_ranges(indices: NDArray[np.uint32]) -> NDArray[np.uint32] | None: ...
