from pyraster.raster.casters import Casters
from pyraster.raster.draw_list import DrawList
from pyraster.raster.shadow_map import ShadowMap
from pyraster.raster.workspace import Workspace

class GlassColor:
    source: str
    pixel_bytes: int
    background: int

def draw_shadow_map(
    target: ShadowMap, scene: DrawList, casters: Casters, workspace: Workspace, threads: int
) -> int: ...
