from numpy.typing import ArrayLike

from pyraster.math.vector3 import Floats
from pyraster.scene.node import Node

def reach(top: Node, directions: ArrayLike) -> Floats | None: ...
