from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

TEXEL_ONE: int
MAX_SIZE: int
MAX_ANISOTROPY: int

class Atlas:
    def __new__(
        cls,
        channels: list[tuple[NDArray[Any], NDArray[np.int16] | None]],
        repeats: tuple[bool, bool],
        levels: int,
        is_opaque: bool,
        threads: int = 1,
        premultiply: bool = False,
    ) -> Self: ...
    @property
    def channels(self) -> int: ...
    def replace_level(self, level: int, bordered: NDArray[np.float32]) -> None: ...

class Sampler:
    def __new__(
        cls,
        atlas: Atlas,
        wrap: tuple[int, int],
        nearest_when_small: bool,
        nearest_when_large: bool,
        nearest_level: bool = False,
        anisotropy: int = 1,
    ) -> Self: ...
