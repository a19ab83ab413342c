from typing import Any

import numpy as np
from numpy.typing import NDArray

def spread_values(
    values: NDArray[Any],
    indices: NDArray[np.uint32],
    mesh: int,
    meshes: NDArray[np.int32],
    triangles: NDArray[np.int32],
    weights: NDArray[np.float32],
    threads: int,
) -> NDArray[Any]: ...
