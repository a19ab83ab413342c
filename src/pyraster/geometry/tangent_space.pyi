from typing import Any

import numpy as np
from numpy.typing import NDArray

def mikktspace(
    positions: NDArray[Any], unit_normals: NDArray[np.float64], uvs: NDArray[np.float32], indices: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]: ...
