from typing import Self

from pyraster.raster.casters import Casters
from pyraster.raster.shadow_region import Region
from pyraster.raster.viewpoint import Viewpoint

class ShadowMap:
    view: Viewpoint
    region: Region
    is_glass: bool
    casters: Casters | None
    def __new__(cls, region: Region, is_glass: bool, spare: ShadowMap | None = None) -> Self: ...
    @property
    def nbytes(self) -> int: ...
