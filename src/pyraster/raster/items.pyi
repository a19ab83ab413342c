from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList

def item_table(
    draws: DrawList,
) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...
def drawn_meshes(draws: DrawList) -> tuple[tuple[Any, ...], NDArray[np.int32]]: ...
def selection(draws: DrawList, chosen: NDArray[np.int64]) -> DrawList: ...
