"""Images on surfaces."""

from __future__ import annotations

import copy
import functools
import math
from collections.abc import Hashable
from typing import Any, Self

from numpy.typing import ArrayLike, NDArray

from pyraster import _checks, _memory
from pyraster._attributes import WarnsOfMistakes
from pyraster.materials.texture_image import RGBA, Conversion, Decoder, ImageLike, Pixels, store
from pyraster.shading.texels import MAX_ANISOTROPY, Atlas, Sampler

FILTERS = ("nearest", "bilinear", "trilinear")
WRAPS = ("repeat", "clamp", "mirror")  # in the order of PrWrap

# The `filter` and `mipmaps` for each of OpenGL's minification filters, which glTF and pyrender name by number.
GL_FILTERS: dict[int, tuple[str, str | None]] = {
    9728: ("nearest", None),
    9729: ("bilinear", None),
    9984: ("nearest", "nearest"),
    9985: ("bilinear", "nearest"),
    9986: ("nearest", "linear"),
    9987: ("trilinear", None),
}


class Texture(WarnsOfMistakes):
    """An image and how it is sampled. It never changes, and can be shared by any materials and threads.

    Args:
        image: A path, a Pillow image, or an array of shape (H, W) or (H, W, 1 to 4), top row first.
        srgb: Whether the values are sRGB. By default integer images are, except as a normal, occlusion or
            metallic-roughness map, and float images are not.
        filter: "nearest", "bilinear", or "trilinear", which also blends between mip levels.
        wrap: "repeat", "clamp" or "mirror", or a pair of them for u and v.
        magnify: "nearest" or "linear", to filter otherwise where a texel is larger than a pixel.
        mipmaps: Gives the "nearest" and "bilinear" filters mip levels too: "nearest" reads the nearest level, and
            "linear" blends two.
        anisotropy: From 1 to 16. A surface that is foreshortened by up to this factor stays sharp, at the cost of as
            many look-ups.

    Attributes:
        uv_set: 0 reads a geometry's `uvs`, and 1 its `uvs2`. `with_options` sets it.
    """

    _magnify: str | None = None
    _mipmaps: str | None = None
    _anisotropy = 1
    _uv_set = 0
    _offset, _rotation, _scale = (0.0, 0.0), 0.0, (1.0, 1.0)

    def __init__(
        self,
        image: ImageLike,
        *,
        srgb: bool | None = None,
        filter: str = "trilinear",
        wrap: str | tuple[str, str] = "repeat",
        magnify: str | None = None,
        mipmaps: str | None = None,
        anisotropy: int = 1,
    ) -> None:
        self._srgb = None if srgb is None else _checks.boolean("srgb", srgb)
        self._configure(filter, wrap, magnify, mipmaps, anisotropy)
        self._pixels = image if isinstance(image, Pixels) else Pixels.of(image)
        self._watch_memory()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._watch_memory()

    def _watch_memory(self) -> None:
        _memory.watch_arrays(self._pixels._array)
        if isinstance(decode := self._pixels._decode, functools.partial):  # it holds the image's file
            _memory.watch(decode, self._pixels.file_bytes())

    @classmethod
    def _deferred(cls, decode: Decoder, name: str, **options: Any) -> Self:
        """Decodes on first use. A failure is one warning, and materials then draw without the texture."""
        return cls(Pixels(None, decode, name), **options)

    def _configure(
        self, filter: str, wrap: str | tuple[str, str], magnify: str | None, mipmaps: str | None, anisotropy: int
    ) -> None:
        self._filter = _checks.choice("filter", filter, FILTERS)
        u, v = wrap if isinstance(wrap, (tuple, list)) and len(wrap) == 2 else (wrap, wrap)
        self._wrap = _checks.choice("wrap", u, WRAPS), _checks.choice("wrap", v, WRAPS)
        if magnify is not None:
            self._magnify = _checks.choice("magnify", magnify, ("nearest", "linear"))
        self._mipmaps = None if mipmaps is None else _checks.choice("mipmaps", mipmaps, ("nearest", "linear"))
        self._anisotropy = _checks.integer("anisotropy", anisotropy, 1, MAX_ANISOTROPY)

    def with_options(
        self,
        *,
        filter: str | None = None,
        wrap: str | tuple[str, str] | None = None,
        magnify: str | None = None,
        mipmaps: str | None = None,
        anisotropy: int | None = None,
        uv_set: int | None = None,
        offset: ArrayLike | None = None,
        rotation: float | None = None,
        scale: ArrayLike | None = None,
    ) -> Self:
        """A texture that shares this one's image. A new `filter` comes without this one's `mipmaps`.

        `uv_set=1` reads a geometry's `uvs2`. The coordinates are scaled, turned counter-clockwise about the image's
        top-left corner and then offset, as in glTF's KHR_texture_transform.
        """
        other = copy.copy(self)
        other._configure(
            self._filter if filter is None else filter,
            self._wrap if wrap is None else wrap,
            magnify,
            self._mipmaps if filter is None and mipmaps is None else mipmaps,
            self._anisotropy if anisotropy is None else anisotropy,
        )
        if uv_set is not None:
            other._uv_set = _checks.integer("uv_set", uv_set, 0, 1)
        if offset is not None:
            other._offset = tuple(_checks.array("offset", offset, (2,)).tolist())
        if rotation is not None:
            other._rotation = _checks.number("rotation", rotation)
        if scale is not None:
            other._scale = tuple((_checks.array("scale", scale, (), (2,)) * (1, 1)).tolist())
        return other

    @property
    def image(self) -> NDArray[Any] | None:
        """Read-only, of shape (H, W, channels); None for a model's texture that could not be decoded."""
        array = self._pixels.array()
        return None if array is None else _checks.frozen_view(array)

    @property
    def srgb(self) -> bool | None:
        return self._srgb

    @property
    def filter(self) -> str:
        return self._filter

    @property
    def mipmaps(self) -> str | None:
        """How mip levels are read: "nearest", "linear", or None where there are none."""
        return self._mipmaps or ("linear" if self._filter == "trilinear" else None)

    @property
    def anisotropy(self) -> int:
        """The greatest foreshortening at which it stays sharp, from 1 to 16."""
        return self._anisotropy

    @property
    def wrap(self) -> str | tuple[str, str]:
        return self._wrap[0] if self._wrap[0] == self._wrap[1] else self._wrap

    @property
    def uv_set(self) -> int:
        return self._uv_set

    def _mapping(self) -> tuple[float, ...]:
        """The rows of a 2x3 matrix, or nothing if the coordinates are used as they are."""
        if (self._offset, self._rotation, self._scale) == (Texture._offset, Texture._rotation, Texture._scale):
            return ()
        cos, sin, (x, y) = math.cos(self._rotation), math.sin(self._rotation), self._scale
        return cos * x, sin * y, self._offset[0], -sin * x, cos * y, self._offset[1]

    def _sampling(self) -> Hashable:
        """Equal for textures that are read at the same places, in the same way."""
        return self._filter, self._magnify, self._mipmaps, self._anisotropy, self._wrap, self._uv_set, self._mapping()

    def _conversion(self, as_color: bool) -> Conversion:
        summary = self._pixels.summary()
        srgb = as_color and not (summary and summary.is_float) if self._srgb is None else self._srgb
        return Conversion(srgb, (self._wrap[0] == "repeat", self._wrap[1] == "repeat"), self.mipmaps is not None)

    def _sampler(self, as_color: bool, threads: int = 1) -> Sampler | None:
        """Of all four channels; None if the image cannot be decoded."""
        if self._pixels.summary() is None:
            return None
        conversion = self._conversion(as_color)
        while not (stored := self._pixels.find(conversion, RGBA)):
            store([(self._pixels, conversion, channel) for channel in RGBA], threads)
        return self._sampler_of(stored.atlas)

    def _sampler_of(self, atlas: Atlas) -> Sampler:
        u, v = map(WRAPS.index, self._wrap)
        nearest = self._filter == "nearest"
        nearest_when_large = nearest if self._magnify is None else self._magnify == "nearest"
        return Sampler(atlas, (u, v), nearest, nearest_when_large, self._mipmaps == "nearest", self._anisotropy)

    def __repr__(self) -> str:
        return f"<Texture {self._pixels.name}, {self._filter}, {self.wrap}>"
