from typing import Self

from pyraster.geometry.vertex_data import Arrays
from pyraster.materials.base import Material
from pyraster.raster.draw_list import DrawList
from pyraster.raster.raster_pass import RasterPass

TILE: int

class Probe:
    geometries: list[Arrays]
    materials: list[Material]
    unwelded: list[bool]
    def __new__(cls, owner: RasterPass, scene: DrawList) -> Self: ...
