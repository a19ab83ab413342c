"""The values that a user gives a `ShaderMaterial`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, cast

import numpy as np

from pyraster import _checks, _color, _memory
from pyraster.errors import LimitError
from pyraster.materials.properties import UniformStore
from pyraster.materials.texture import Texture
from pyraster.materials.texture_image import Summary
from pyraster.shading.recording import Signature, TextureKind
from pyraster.shading.texels import Sampler
from pyraster.shading.values import is_value_shape

MAX_UNIFORM_FLOATS = 16_384

_WHITE = Texture(np.ones((1, 1), np.float32))  # for a model's texture that cannot be decoded


def checked_uniform(name: str, value: Any) -> Any:
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"a uniform's name must be an identifier, got {name!r}")
    if isinstance(value, Texture):
        return value
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    label = f"uniforms[{name!r}]"
    if isinstance(value, str):
        value = _color.rgb(label, value)
    elif isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.shape in ((3,), (4,)):
        value = _color.decode_bytes(value)
    array = _checks.array(label, value, limit=3e38)
    if not array.size or not (is_value_shape(array.shape) or is_value_shape(array.shape[1:])):
        raise ValueError(
            f"{label} must be a number, a vector of 2 to 4, a square matrix or a list of one of those, got shape "
            f"{array.shape}; an image goes in a Texture"
        )
    if array.size > MAX_UNIFORM_FLOATS:
        raise LimitError(f"{label} may hold {MAX_UNIFORM_FLOATS:,} numbers, got {array.size:,}: use a Texture")
    _memory.watch_arrays(array)
    return array if array.ndim else float(array)


def split_uniforms(values: Mapping[str, Any]) -> tuple[Signature, list[float], list[Sampler], list[bool]]:
    """The signature, which is all that a recording depends on; the floats; the samplers; and which are opaque."""
    signature: list[tuple[str, Any]] = []
    floats: list[float] = []
    samplers, opaque = [], []
    for name, value in sorted(values.items()):
        if isinstance(value, Texture):
            texture = value if value._pixels.summary() else _WHITE
            summary = cast(Summary, texture._pixels.summary())
            signature.append((name, TextureKind(is_mapped=True, is_opaque=False, is_sized=True)))
            floats += (*(texture._mapping() or (1, 0, 0, 0, 1, 0)), summary.width, summary.height)
            samplers.append(cast(Sampler, texture._sampler(True)))
            opaque.append(summary.is_opaque)
        else:
            signature.append((name, np.shape(value)))
            floats += np.ravel(value).tolist()
    return tuple(signature), floats, samplers, opaque


class Uniforms(UniformStore, MutableMapping[str, Any]):
    """A `ShaderMaterial`'s values by name. A new value of the same size takes effect without recording again."""

    __slots__ = ()
    _checked = staticmethod(checked_uniform)

    def __getstate__(self) -> dict[str, Any]:
        return {"_values": self._values, "_material": self._material}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._values = state["_values"]
        self._material = state["_changed"].__self__ if "_changed" in state else state["_material"]  # 0.1.0's first

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        return _checks.frozen_view(value) if isinstance(value, np.ndarray) else value

    def __delitem__(self, name: str) -> None:
        del self._values[name]
        self._material._changed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
