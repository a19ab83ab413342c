from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyraster.math.vector3 import Floats
from pyraster.raster.viewpoint import Viewpoint

SURVEY_FLOATS: int
SURVEY_MARGINS: int

class Occlusion:
    def __new__(
        cls, sets: list[Any], eye: Sequence[float], energies: Floats, solid_angles: Floats, behind: Floats
    ) -> Self: ...
    def set_floor(
        self,
        centre: Floats,
        normal: Floats,
        across: Floats,
        albedo: Floats,
        irradiance: Floats,
        mirrored: NDArray[np.intp],
    ) -> None: ...
    def test_survey(
        self,
        view: Viewpoint,
        depths: NDArray[Any],
        positions: NDArray[Any],
        normals: NDArray[Any],
        pixel_size: tuple[float, float],
        memory: NDArray[np.float32],
        threads: int,
    ) -> None: ...
