from typing import Self

from pyraster.scene.cameras.optics import SampleMap

class LensTable:
    @property
    def nbytes(self) -> int: ...
    @property
    def is_empty(self) -> bool: ...
    def __new__(
        cls, lens: SampleMap, width: int, height: int, offsets: tuple[tuple[int, int], ...], threads: int = 1
    ) -> Self: ...
