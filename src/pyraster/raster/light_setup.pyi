from collections.abc import Sequence
from typing import Any, Self

from pyraster.materials.environment import EnvironmentLight
from pyraster.raster.draw_list import DrawList
from pyraster.raster.occlusion import Occlusion
from pyraster.raster.viewpoint import Viewpoint

class Lighting:
    def __new__(
        cls,
        scene: DrawList,
        viewpoint: Viewpoint,
        ambient: tuple[float, float, float] | None,
        environment: EnvironmentLight | None,
        shadows: Sequence[Sequence[Any]] | None = None,
        occlusion: Occlusion | None = None,
        ignores_lights: bool = False,
    ) -> Self: ...
