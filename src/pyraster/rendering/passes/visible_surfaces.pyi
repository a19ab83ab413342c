from collections.abc import Iterable, Sequence

from pyraster.raster.draw_list import DrawList
from pyraster.raster.jobs import Job
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import RasterPass
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import Arrays
from pyraster.scene.cameras.optics import Optics

def viewpoints(draws: DrawList, optics: Optics, width: int, height: int) -> list[Viewpoint]: ...
def surface_pass(
    draws: DrawList, view: Viewpoint, lighting: Lighting, arrays: Arrays, samples: int, cache: Cache, threads: int = 1
) -> RasterPass: ...
def run_in_turn(passes: Iterable[Job], cache: Cache, threads: int) -> None: ...
def run_together(passes: Sequence[Job], cache: Cache, threads: int) -> None: ...
