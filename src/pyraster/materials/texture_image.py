"""A texture's image: read from whatever the user has, and turned into texels on first use."""

from __future__ import annotations

import contextlib
import functools
import os
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _color, _memory
from pyraster.errors import PyrasterWarning
from pyraster.images.reading import from_decoded, read_image
from pyraster.shading.texels import MAX_SIZE, TEXEL_ONE, Atlas

if TYPE_CHECKING:
    from PIL.Image import Image

ImageLike: TypeAlias = "ArrayLike | Image | str | os.PathLike[str] | Pixels"
Decoder: TypeAlias = "Callable[[], Image | NDArray[Any]]"

RGBA = (0, 1, 2, 3)


class Summary(NamedTuple):
    """What is remembered of an image after its array has been let go."""

    height: int
    width: int
    is_float: bool
    is_opaque: bool
    has_clear: bool  # some texel has no alpha, so its colour may be anything


class Conversion(NamedTuple):
    """All that an image's texels depend on."""

    srgb: bool
    repeats: tuple[bool, bool]
    has_levels: bool
    premultiplies: bool = False  # alpha is coverage, so colours are weighted by it when they are filtered


class Stored(NamedTuple):
    """An atlas, and the channels of it that hold one image's channels."""

    atlas: Atlas
    places: dict[int, int]


class Pixels:
    """An image and its texels. It has no lock, which a fork could leave held: two threads may do the same work.

    An image that can be decoded again keeps its decoder and its texels, and frees the decoded array.
    """

    def __init__(self, array: NDArray[Any] | None, decode: Decoder | None, name: str) -> None:
        self._array, self._decode, self.name = array, decode, name
        self._decoded: Image | NDArray[Any] | None = None
        self._stored: list[tuple[Conversion, Stored]] = []
        self._summary: Summary | None = None

    @classmethod
    def of(cls, image: Any) -> Pixels:
        array = read_image(image)
        return cls(array, None, f"{array.shape[1]}x{array.shape[0]}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Pixels, (None if self._decode else self._array, self._decode, self.name)

    @property
    def is_ready(self) -> bool:
        return bool(self._stored) or (self._array is None and self._decode is None)

    def file_bytes(self) -> int:
        """The size of the files that it holds, to decode from."""
        return sum(len(data) for data in getattr(self._decode, "args", ()) if isinstance(data, bytes))

    def decode_ahead(self) -> None:
        """The slow part of `array`, for another thread to do. A failure is left for `array` to meet again and report.

        It frees nothing large, because the allocator would keep that memory for the thread after it has ended.
        """
        if self._array is None and (decode := self._decode):
            with contextlib.suppress(Exception):
                self._decoded = decode()

    def array(self) -> NDArray[Any] | None:
        """None if the image cannot be decoded."""
        array, decode = self._array, self._decode
        if array is None and decode:
            decoded, self._decoded = self._decoded, None
            try:
                array = self._array = from_decoded(decode() if decoded is None else decoded)
            except MemoryError:
                raise
            except Exception as error:  # a damaged file can make a decoder raise anything
                self._decode = None
                message = f"the texture {self.name} cannot be decoded, and is left out: {error}"
                warnings.warn(message, PyrasterWarning, stacklevel=2)
            _memory.watch_arrays(array)
        return array

    def summary(self) -> Summary | None:
        if self._summary is None and (array := self.array()) is not None:
            height, width, channels = array.shape
            is_opaque = channels % 2 == 1 or bool((array[..., -1] == _white(array)).all())
            has_clear = not is_opaque and bool(array[..., -1].min() <= 0)
            self._summary = Summary(height, width, array.dtype.kind == "f", is_opaque, has_clear)
        return self._summary

    def is_opaque(self) -> bool:
        summary = self.summary()
        return summary is None or summary.is_opaque

    def find(self, conversion: Conversion, channels: Collection[int]) -> Stored | None:
        """An atlas that already has these channels."""
        fits = (stored for how, stored in self._stored if how == conversion and stored.places.keys() >= set(channels))
        return next(fits, None)

    def _source(self, channel: int, srgb: bool) -> tuple[NDArray[Any], NDArray[np.int16] | None]:
        array = self.array()
        assert array is not None
        values, srgb = channel_of(array, channel), srgb and channel < 3
        if values.dtype.kind == "u":
            return values, _table(_white(values) + 1, srgb)
        return _color.srgb_to_linear(values.clip(max=100)).astype(np.float32) if srgb else values, None


def store(channels: Sequence[tuple[Pixels, Conversion, int]], threads: int) -> None:
    """Builds one atlas of these channels, where `Pixels.find` will find them.

    The images have one size, and their conversions differ at most in `srgb`.
    """
    first, (_, repeats, has_levels, premultiplies), _ = channels[0]
    summary = first.summary()
    assert summary is not None
    places: dict[tuple[Pixels, Conversion], dict[int, int]] = {}
    for place, (pixels, conversion, channel) in enumerate(channels):
        places.setdefault((pixels, conversion), {})[channel] = place
    for (pixels, conversion), own in places.items():
        size = atlas_bytes(summary.height * summary.width, len(own), summary.is_float, has_levels)
        _memory.watch(pixels, size, (conversion, *own))

    sources = [pixels._source(channel, conversion.srgb) for pixels, conversion, channel in channels]
    sources += sources[-1:] * (-len(sources) % 4)
    for pixels, _ in places:
        if pixels._decode:
            pixels._array = None
    is_opaque = len(places) == 1 and summary.is_opaque
    if premultiplies and summary.is_float:
        sources[3] = sources[3][0].clip(0, 1), None
    atlas = Atlas(sources, repeats, MAX_SIZE if has_levels else 1, is_opaque, threads, premultiplies)
    for (pixels, conversion), own in places.items():
        pixels._stored.append((conversion, Stored(atlas, own)))


def atlas_bytes(texels: int, channels: int, is_float: bool, has_levels: bool) -> int:
    """About the size of an `Atlas`: float32 or int16 channels, and a third as much again for mipmaps."""
    return texels * channels * (4 if is_float else 2) * (4 if has_levels else 3) // 3


def channel_of(image: NDArray[Any], channel: int) -> NDArray[Any]:
    """A view of the red, green, blue or alpha of an (H, W, 1 to 4) image."""
    count = image.shape[2]
    if channel == 3 and count % 2:
        return np.broadcast_to(image.dtype.type(_white(image)), image.shape[:2])
    return image[..., -1 if channel == 3 else channel if count > 2 else 0]


@functools.cache
def _table(levels: int, srgb: bool) -> NDArray[np.int16]:
    linear = _color.decoding_table(levels) if srgb else np.arange(levels) / (levels - 1)
    table: NDArray[np.int16] = np.rint(linear * TEXEL_ONE).astype(np.int16)
    return table


def _white(array: NDArray[Any]) -> int:
    return int(np.iinfo(array.dtype).max) if array.dtype.kind == "u" else 1
