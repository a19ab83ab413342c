from typing import Self

import numpy as np
from numpy.typing import NDArray

from pyraster.shading.texels import Atlas

REFLECTION_LEVELS: int

class EnvironmentMap:
    def __new__(cls, reflections: Atlas, panorama: Atlas, irradiance: NDArray[np.float32]) -> Self: ...

def sample_panorama(panorama: Atlas, directions: NDArray[np.float32]) -> NDArray[np.float32]: ...
def blur(source: NDArray[np.float32], directions: NDArray[np.float32], roughness: float) -> NDArray[np.float32]: ...
