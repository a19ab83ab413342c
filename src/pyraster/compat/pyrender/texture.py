"""Images on surfaces. Here v = 0 is the bottom row."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

import pyraster as pr
from pyraster import _checks
from pyraster.compat.pyrender._fields import Array, Field, Named
from pyraster.compat.pyrender.sampler import Sampler
from pyraster.images.reading import read_image

_TEXTURE_2D, _UNSIGNED_BYTE = 0x0DE1, 0x1401  # OpenGL's
_CHANNELS: dict[str, Any] = {"R": 0, "RG": [0, 1], "GB": [1, 2], "RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3]}


class Texture(Named):
    """`source` is an array or a Pillow image, and `source_channels` the part of it to keep: R, RG, GB, RGB or RGBA."""

    sampler = Field(lambda name, value: Sampler() if value is None else _checks.instance(name, value, Sampler))

    def __init__(
        self,
        name: str | None = None,
        sampler: Sampler | None = None,
        source: Any = None,
        source_channels: str | None = None,
        width: int | None = None,
        height: int | None = None,
        tex_type: int = _TEXTURE_2D,
        data_format: int = _UNSIGNED_BYTE,
    ) -> None:
        if source is None or source_channels == "D" or tex_type != _TEXTURE_2D:
            raise NotImplementedError("only a 2D texture with a source image is supported: there are no OpenGL buffers")
        self.name, self.sampler, self.tex_type, self.data_format = name, sampler, tex_type, data_format
        self.source_channels = _checks.choice("source_channels", source_channels, _CHANNELS)
        self.source = source

    @property
    def source(self) -> Array:
        """The chosen channels as read-only bytes."""
        return self._source

    @source.setter
    def source(self, value: Any) -> None:
        image = read_image(value)
        if image.dtype.kind == "f":
            image = (image.clip(0, 1) * 255).astype(np.uint8)
        elif image.dtype != np.uint8:  # pyrender takes any integers as 0 to 255; larger ones can only be 16-bit values
            image = (image >> 8 if image.max() > 255 else image).astype(np.uint8)
        rgba = np.full((*image.shape[:2], 4), 255, np.uint8)
        if image.shape[2] == 2 and self.source_channels in ("RG", "GB"):
            rgba[..., _CHANNELS[self.source_channels]] = image
        else:
            rgba[..., :3] = image[..., : 3 if image.shape[2] > 2 else 1]
            rgba[..., 3] = 255 if image.shape[2] % 2 else image[..., -1]
        self._source = _checks.read_only(rgba.take(_CHANNELS[self.source_channels], axis=2))
        self.height, self.width = image.shape[:2]
        self._least_alpha = int(rgba[..., 3].min()) / 255 if self.source_channels == "RGBA" else 1
        vars(self).pop("_native", None)

    @functools.cached_property
    def _native(self) -> pr.Texture:
        """A pair of channels is roughness and metalness, which go to green and blue as in glTF."""
        is_pair = len(self.source_channels) == 2
        return pr.Texture(self._source.take([0, 0, 1], axis=2) if is_pair else self._source, srgb=False)

    def is_transparent(self, cutoff: float = 1.0) -> bool:
        return self._least_alpha < cutoff

    def delete(self) -> None:
        """There is nothing to free."""
