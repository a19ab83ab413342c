from pyraster.raster.draw_list import DrawList
from pyraster.scene.cameras.optics import Optics

def add_derived_parts(draws: DrawList, optics: Optics | None, threads: int) -> None: ...
