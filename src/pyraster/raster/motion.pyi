from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList

def primitive_counts(draws: DrawList) -> NDArray[np.int64]: ...
def tracked_points(
    now: DrawList,
    later: DrawList,
    successors: NDArray[np.int64],
    inverses: NDArray[np.float64],
    items: NDArray[np.int32],
    triangles: NDArray[np.int32],
    weights: NDArray[np.float32],
    points: NDArray[np.float64],
    threads: int,
) -> NDArray[np.float64]: ...
def write_pinhole_flow(
    cameras: Sequence[tuple[list[float], list[float]]],
    points: NDArray[np.float64],
    moved: NDArray[np.float64],
    items: NDArray[np.int32],
    flow: NDArray[np.float32],
    threads: int,
) -> None: ...
