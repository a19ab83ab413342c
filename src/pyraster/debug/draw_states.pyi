from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.probe import Probe
from pyraster.math.vector3 import Floats

PLANES: tuple[str, ...]

def draw_states(probe: Probe) -> NDArray[Any]: ...
def camera_pose(probe: Probe) -> tuple[Floats, Floats]: ...
def built_in_uniforms(probe: Probe, index: int) -> dict[str, Floats]: ...
def trace_vertices(
    probe: Probe, index: int, rows: NDArray[np.uint32], positions: Floats
) -> tuple[NDArray[np.uint8], Floats, Floats]: ...
