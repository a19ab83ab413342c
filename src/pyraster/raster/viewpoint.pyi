from typing import Self

from pyraster.scene.cameras.optics import Optics
from pyraster.scene.node import Node

MAX_IMAGE_SIDE: int

class Viewpoint:
    optics: Optics
    size: tuple[int, int]
    def __new__(cls, camera: Node, optics: Optics, width: int, height: int) -> Self: ...
