from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.vertex_data import Arrays
from pyraster.materials.base import Material
from pyraster.math.vector3 import Floats
from pyraster.raster.draw_list import DrawList
from pyraster.raster.raster_pass import RasterPass

PLANES: tuple[str, ...]
BEHIND_CAMERA: int
TILE: int

class Probe:
    geometries: list[Arrays]
    materials: list[Material]
    unwelded: list[bool]
    def __new__(cls, owner: RasterPass, scene: DrawList, two_sided: bool = False, unclipped: bool = False) -> Self: ...
    def states(self) -> NDArray[Any]: ...
    def camera(self) -> tuple[Floats, Floats]: ...
    def uniforms(self, index: int) -> dict[str, Floats]: ...
    def vertices(
        self, index: int, rows: NDArray[np.uint32], positions: Floats
    ) -> tuple[NDArray[np.uint8], Floats, Floats]: ...
    def survey(self, with_primitives: bool) -> tuple[NDArray[Any], NDArray[Any]]: ...
    def layers(self, left: int, top: int, width: int, height: int, depth: int) -> NDArray[Any]: ...
