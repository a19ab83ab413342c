from typing import Self, final

import numpy as np
from numpy.typing import NDArray

from pyraster.math.vector3 import Floats
from pyraster.raster.draw_list import DrawList
from pyraster.raster.shadow_region import Region

@final
class Fit:
    def __new__(
        cls, scene: DrawList, depths: NDArray[np.float32], positions: Floats, has_perspective: bool, side: int
    ) -> Self: ...
    def regions(self, coarser: float) -> list[list[Region]]: ...
