import numpy as np
from numpy.typing import NDArray

def expand_scanlines(data: bytes, out: NDArray[np.uint8]) -> None: ...
