import numpy as np
from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList
from pyraster.scene.node import Node
from pyraster.shading.texels import Sampler

def copies(
    camera: Node,
    prototypes: list[DrawList],
    matrices: NDArray[np.float64],
    own: NDArray[np.float32] | None = None,
    common: NDArray[np.float32] | None = None,
    picture: Sampler | None = None,
) -> DrawList: ...
