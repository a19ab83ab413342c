from pyraster.math.vector3 import Floats
from pyraster.raster.draw_list import DrawList

def find_blockers(
    scene: DrawList,
) -> tuple[tuple[float, float, float], float, int, tuple[Floats, Floats] | None] | None: ...
