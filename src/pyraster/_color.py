"""Colours as users write them, and sRGB (IEC 61966-2-1). Floats are linear; text and bytes are sRGB."""

from __future__ import annotations

import functools
import reprlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks

Color: TypeAlias = str | ArrayLike
Rgba: TypeAlias = tuple[float, float, float, float]


def _root(values: NDArray[np.float64], degree: int) -> NDArray[np.float64]:
    """Newton's method from a guess made of square roots: `power` differs between CPUs in its last bit."""
    root = np.sqrt(np.sqrt(values))
    for _ in range(12):
        power = root
        for _ in range(degree - 2):
            power = power * root
        root = ((degree - 1) * root + values / power) / degree
    return root


def srgb_to_linear(encoded: ArrayLike) -> NDArray[np.float64]:
    """From sRGB values of 0 to 1."""
    values = np.asarray(encoded, np.float64)
    squared = np.square((np.maximum(values, 0.04) + 0.055) / 1.055)
    return np.where(values <= 0.04045, values / 12.92, squared * _root(squared, 5))


def linear_to_srgb(linear: ArrayLike) -> NDArray[np.float64]:
    """To sRGB values of 0 to 1."""
    values = np.clip(np.asarray(linear, np.float64), 0, 1)
    third = _root(np.maximum(values, 0.003), 3)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * third * np.sqrt(np.sqrt(third)) - 0.055)


@functools.cache
def decoding_table(levels: int = 256) -> NDArray[np.float32]:
    """The linear value of each sRGB level."""
    return _checks.read_only(srgb_to_linear(np.arange(levels) / (levels - 1)).astype(np.float32))


def decode_bytes(colors: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Rows of sRGB bytes, with or without alpha, as linear floats."""
    linear = decoding_table()[colors]
    linear[..., 3:] = colors[..., 3:] / np.float32(255)
    return linear


@functools.lru_cache(maxsize=1024)
def _named(text: str) -> Rgba:
    if text == "white":  # the default of every material, which should not cost the import of Pillow
        return 1.0, 1.0, 1.0, 1.0
    if len(text) == 7 and text[0] == "#" and text[1:].isalnum():  # what programs write, which is seldom seen twice
        red, green, blue = map(decoding_table().item, bytes.fromhex(text[1:]))
        return red, green, blue, 1.0
    from PIL import ImageColor

    levels = np.clip((*ImageColor.getrgb(text), 255)[:4], 0, 255).astype(np.uint8)
    red, green, blue, alpha = decode_bytes(levels).tolist()
    return red, green, blue, alpha


def rgba(name: str, value: object, *, surface: bool = True) -> Rgba:
    """One linear colour with straight alpha. For a surface, whole numbers above 1 are taken for a mistake."""
    if isinstance(value, str):
        try:
            return _named(value)
        except ValueError:
            raise ValueError(f"{name} must be a CSS colour such as 'tomato' or '#3366cc', got {value!r}") from None
    if isinstance(value, tuple) and len(value) in (3, 4) and all(type(x) is float and 0 <= x <= 1 for x in value):
        parts = list(value)
    else:
        parts = _linear(name, value, [(), (3,), (4,)], surface, np.float64).tolist()
    if isinstance(parts, float):
        parts = [parts] * 3
    return parts[0], parts[1], parts[2], parts[3] if len(parts) == 4 else 1.0


def rgb(name: str, value: object) -> tuple[float, float, float]:
    """The colour of light, which may be brighter than 1. A number is a grey."""
    return rgba(name, value, surface=False)[:3]


def rows(name: str, value: object, count: int) -> NDArray[np.float32]:
    """`count` linear colours of 3 or 4 floats, from as many or from one for all."""
    if isinstance(value, str):
        value = rgba(name, value)
    elif isinstance(value, (list, tuple)) and value and isinstance(value[0], str):
        value = [rgba(name, each) for each in value]
    colors = _linear(name, value, [(count, 3), (count, 4), (3,), (4,)], True, np.float32)
    return colors if colors.ndim == 2 else np.tile(colors, (count, 1))


def _linear(name: str, value: Any, shapes: list[tuple[int, ...]], surface: bool, dtype: type) -> NDArray[Any]:
    colors = _checks.array(name, value, *shapes, dtype=dtype)
    given = np.asarray(value)
    if given.dtype == np.uint8 and given.ndim:
        return decode_bytes(np.ascontiguousarray(given)).astype(dtype, copy=False)
    if surface and given.dtype.kind in "iu" and (colors > 1).any():
        raise ValueError(
            f"{name} holds whole numbers above 1, {reprlib.repr(value)}: write sRGB as '#c88040' or as a uint8 array, "
            "np.uint8([200, 128, 64]), and linear light as floats from 0 to 1"
        )
    if colors.size and not 0 <= colors.min() <= colors.max() <= 1e30:
        raise ValueError(f"{name} must be from 0 to 1e30, got {reprlib.repr(value)}")
    if colors.shape[-1:] == (4,) and (colors[..., 3] > 1).any():
        raise ValueError(f"{name} must have an alpha from 0 to 1, got {colors[..., 3].max()}")
    return colors
