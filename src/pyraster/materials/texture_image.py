"""A texture's image: read from whatever the user has, and turned into texels on first use."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _color
from pyraster.errors import PyrasterWarning
from pyraster.images.reading import from_pillow, read_image
from pyraster.shading.texels import MAX_SIZE, TEXEL_ONE, Atlas

if TYPE_CHECKING:
    from PIL.Image import Image

ImageLike: TypeAlias = "ArrayLike | Image | str | os.PathLike[str] | Pixels"


class Pixels:
    """Two threads may both decode or convert; either result serves, so there is no lock for a fork to strand."""

    def __init__(self, array: NDArray[Any] | None, decode: Callable[[], Image] | None, name: str) -> None:
        self._array, self._decode, self.name = array, decode, name
        self._atlases: dict[tuple[bool, tuple[bool, bool], bool], Atlas] = {}
        self._opaque: bool | None = None

    @classmethod
    def of(cls, image: Any) -> Pixels:
        array = read_image(image)
        return cls(array, None, f"{array.shape[1]}x{array.shape[0]}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Pixels, (self._array, self._decode, self.name)

    @property
    def is_ready(self) -> bool:
        return bool(self._atlases)

    def array(self) -> NDArray[Any] | None:
        if decode := self._decode:
            try:
                self._array = from_pillow(decode())
            except MemoryError:
                raise
            except Exception as error:  # a damaged file can make a decoder raise anything
                self._decode = None
                message = f"the texture {self.name} cannot be decoded, and is left out: {error}"
                warnings.warn(message, PyrasterWarning, stacklevel=2)
            self._decode = None
        return self._array

    def is_opaque(self) -> bool:
        if self._opaque is None:
            array = self.array()
            if array is None or array.shape[2] % 2:
                self._opaque = True
            else:
                self._opaque = bool((array[..., -1] == _white(array)).all())
        return self._opaque

    def atlas(self, srgb: bool, repeats: tuple[bool, bool], has_levels: bool) -> Atlas:
        key = srgb, repeats, has_levels
        if key not in self._atlases:
            array, table = self.array(), None
            assert array is not None
            if array.dtype.kind == "u":
                levels = _white(array) + 1
                linear = _color.decoding_table(levels) if srgb else np.arange(levels) / (levels - 1)
                table = np.rint(linear * TEXEL_ONE).astype(np.int16)
            elif srgb:
                array, colors = array.copy(), slice(3 if array.shape[2] > 2 else 1)
                array[..., colors] = _color.srgb_to_linear(array[..., colors].clip(max=100))
            self._atlases[key] = Atlas(array, table, repeats, MAX_SIZE if has_levels else 1, self.is_opaque())
        return self._atlases[key]


def _white(array: NDArray[Any]) -> int:
    return int(np.iinfo(array.dtype).max) if array.dtype.kind == "u" else 1
