import numpy as np
from numpy.typing import NDArray

def find_neighbours(indices: NDArray[np.int32]) -> NDArray[np.int32]: ...
