from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def encode_bytes(layer: NDArray[np.float32], background: Sequence[float], channels: int) -> NDArray[np.uint8]: ...
