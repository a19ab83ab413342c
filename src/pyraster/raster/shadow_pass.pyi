from typing import Self, final

from pyraster.raster.casters import Casters
from pyraster.raster.draw_list import DrawList
from pyraster.raster.jobs import Job
from pyraster.raster.shadow_map import ShadowMap

class GlassColor:
    source: str
    pixel_bytes: int
    background: int

@final
class MapUpdate(Job):
    @property
    def tile_count(self) -> int: ...
    def __new__(cls, target: ShadowMap, scene: DrawList, casters: Casters) -> Self: ...
