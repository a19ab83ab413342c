import numpy as np
from numpy.typing import NDArray

from pyraster.differentiable.operands import Floats, Integers

def find_crossings(
    rast: Floats, pos: Floats, tri: Integers, neighbours: Integers, threads: int
) -> NDArray[np.int64] | None: ...
