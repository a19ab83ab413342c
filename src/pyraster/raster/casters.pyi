from typing import Self

from pyraster.raster.draw_list import DrawList

class Casters:
    has_glass: bool
    def __new__(cls, scene: DrawList) -> Self: ...
    @property
    def nbytes(self) -> int: ...
