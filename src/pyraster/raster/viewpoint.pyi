from typing import Self

from pyraster.scene.node import Node
from pyraster.scene.optics import Optics

MAX_IMAGE_SIDE: int

class Viewpoint:
    optics: Optics
    size: tuple[int, int]
    def __new__(cls, camera: Node, optics: Optics, width: int, height: int) -> Self: ...
