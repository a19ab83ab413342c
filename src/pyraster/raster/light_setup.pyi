from pyraster.materials.environment import Environment
from pyraster.raster.draw_list import DrawList
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.passes.shadows import ShadowMap

class Lighting:
    def __init__(
        self,
        scene: DrawList,
        viewpoint: Viewpoint,
        ambient: tuple[float, float, float] | None,
        environment: Environment | None,
        shadows: list[list[ShadowMap]] | None = None,
    ) -> None: ...
