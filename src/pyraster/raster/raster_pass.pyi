from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.viewpoint import Viewpoint
from pyraster.scene.lens import Lens
from pyraster.scene.scene import Background

class RasterPass:
    binned: int
    rasterized: int
    bin_seconds: float
    tile_seconds: float
    def __init__(
        self,
        scene: DrawList,
        viewpoint: Viewpoint,
        lighting: Lighting,
        arrays: dict[str, NDArray[Any]],
        samples: int = 1,
        lens: Lens | None = None,
        is_shadow: bool = False,
    ) -> None: ...
    def set_tone_and_background(self, tone_mapping: int, exposure: float, background: Background) -> None: ...
    def run(self, threads: int) -> None: ...

def run_side_by_side(passes: Iterable[RasterPass], threads: int) -> None: ...
