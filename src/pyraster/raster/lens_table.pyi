from typing import Self

from pyraster.scene.optics import SampleMap

class LensTable:
    @property
    def nbytes(self) -> int: ...
    def __new__(cls, lens: SampleMap, width: int, height: int, offsets: tuple[tuple[int, int], ...]) -> Self: ...
