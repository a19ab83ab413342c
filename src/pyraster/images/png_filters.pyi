import numpy as np
from numpy.typing import NDArray

def unfilter(filtered: bytes, pixels: NDArray[np.uint8], first: int, count: int) -> None: ...
