"""The arrays that passes write and frames return. Each is described here, and nowhere else."""

from __future__ import annotations

import functools
import math
import reprlib
from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from pyraster import _checks
from pyraster.errors import LimitError
from pyraster.shading.shader import MAX_NAMED_OUTPUTS

# What the numbers stand for, which decides how previews and image files show them.
Quantity: TypeAlias = Literal["sRGB", "light", "distance", "id", "weights", "direction", "uv", "motion", "other"]


class Attachment:
    """`channels` is the shape of a pixel, and `source` is one of those that raster/raster_pass.pyx lists.

    A source of "later pass" is worked out after the raster passes, from the attachments that `READS` names.
    `background` is the value where nothing shows: 0, or -1 for integers. The two colours have the scene's instead.
    """

    __slots__ = ("background", "channels", "dtype", "name", "pixel_bytes", "quantity", "source")

    def __init__(
        self, name: str, dtype: type, channels: tuple[int, ...], background: int, source: str, quantity: Quantity
    ) -> None:
        self.name, self.channels, self.background = name, channels, background
        self.source, self.quantity = source, quantity
        self.dtype: np.dtype[np.generic] = np.dtype(dtype)
        self.pixel_bytes = math.prod(channels) * self.dtype.itemsize


OUTPUTS = {
    attachment.name: attachment
    for attachment in (
        Attachment("color", np.uint8, (4,), 0, "encoded light", "sRGB"),
        Attachment("linear", np.float32, (4,), 0, "linear light", "light"),
        Attachment("depth", np.float32, (), 0, "point depth", "distance"),
        Attachment("instance", np.int32, (), 0, "instance id", "id"),
        Attachment("triangle", np.int32, (), -1, "primitive row", "id"),
        Attachment("barycentric", np.float32, (3,), 0, "varying barycentric", "weights"),
        Attachment("normal", np.float32, (3,), 0, "varying normal", "direction"),
        Attachment("position", np.float64, (3,), 0, "point position", "other"),
        Attachment("uv", np.float32, (2,), 0, "varying uv", "uv"),
        Attachment("range", np.float32, (), 0, "point range", "distance"),
        Attachment("mesh", np.int32, (), -1, "later pass", "id"),
        Attachment("flow", np.float32, (2,), 0, "later pass", "motion"),
    )
}
COLOR, LINEAR = OUTPUTS["color"], OUTPUTS["linear"]
ITEM = Attachment("item", np.int32, (), 0, "draw list item", "id")  # counted from 1; for passes alone
READS = {"mesh": (ITEM,), "flow": (ITEM, OUTPUTS["triangle"], OUTPUTS["barycentric"], OUTPUTS["position"])}


@functools.lru_cache(maxsize=256)
def shader_attachment(name: str, width: int) -> Attachment:
    """For a float or a vector that a fragment shader returns under that name."""
    return Attachment(name, np.float32, (width,) if width > 1 else (), 0, "fragment shader", "other")


def output_names(value: str | Iterable[str]) -> tuple[str, ...]:
    """Without repeats. A name that is not built in may be a shader's, which only the scene can tell."""
    if not isinstance(value, Iterable):
        raise TypeError(f"outputs must be a sequence of names such as ('color', 'depth'), got {reprlib.repr(value)}")
    names = (value,) if isinstance(value, str) else tuple(value)
    if not names:
        raise ValueError(f"outputs must name at least one of {', '.join(map(repr, OUTPUTS))}, got none")
    for name in names:
        if not (isinstance(name, str) and name.isidentifier()):
            _checks.choice("each of outputs", name, OUTPUTS)
    if len({*names} - OUTPUTS.keys()) > MAX_NAMED_OUTPUTS:
        raise LimitError(f"outputs may name {MAX_NAMED_OUTPUTS} of the shaders' own: pack floats into vectors")
    return tuple(dict.fromkeys(names))


def find_attachments(names: Iterable[str], returned: set[tuple[str, int]] | None) -> tuple[Attachment, ...]:
    """`returned` has the name and the width of each output that the scene's shaders give."""
    return tuple(_find(name, returned or set()) for name in names)


def _find(name: str, returned: set[tuple[str, int]]) -> Attachment:
    widths = sorted(width for each, width in returned if each == name)
    if widths and name in OUTPUTS:
        raise ValueError(f"the output {name!r} is built in, and a shader returns one of that name too: rename that one")
    if len(widths) > 1:
        raise ValueError(f"the output {name!r} must be as wide in every shader, got {widths[0]} and {widths[1]} floats")
    if widths:
        return shader_attachment(name, widths[0])
    return OUTPUTS[_checks.choice("each of outputs", name, [*OUTPUTS, *sorted({each for each, _ in returned})])]
