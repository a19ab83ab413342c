from typing import Any

import numpy as np
from numpy.typing import NDArray

def vertex_normals(positions: NDArray[Any], indices: NDArray[np.uint32], threads: int) -> NDArray[np.float32]: ...
