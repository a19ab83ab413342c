from collections.abc import Sequence
from typing import Self

from pyraster.math.vector3 import Floats
from pyraster.raster.draw_list import DrawList
from pyraster.raster.viewpoint import Viewpoint
from pyraster.raster.workspace import Workspace

def view_from(toward: Sequence[float], centre: Sequence[float], reach: float, side: int) -> Viewpoint: ...

class SkyMaps:
    def __new__(
        cls,
        scene: DrawList,
        directions: Floats,
        centre: Sequence[float],
        radius: float,
        albedos: Floats,
        left_out: int,
        workspace: Workspace,
        threads: int,
    ) -> Self: ...
    @property
    def nbytes(self) -> int: ...
