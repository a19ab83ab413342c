import numpy as np
from numpy.typing import NDArray

from pyraster.differentiable.operands import Floats

def blend(crossings: NDArray[np.int64], source: Floats, target: Floats, is_backward: bool, threads: int) -> None: ...
def edge_gradients(
    crossings: NDArray[np.int64], color: Floats, pos: Floats, grad_out: Floats, grad_pos: Floats, threads: int
) -> None: ...
