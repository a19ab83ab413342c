"""The mip levels of a differentiable texture."""

from __future__ import annotations

from collections.abc import Sequence

from pyraster import _checks
from pyraster.differentiable.operands import MAX_LENGTH, Floats, new_array, operand
from pyraster.differentiable.texture_loops import halve
from pyraster.errors import LimitError
from pyraster.rendering.options import checked_threads

_MAX_SIDE = 1 << 22  # texels; float32 then still tells a texel's centre from its border

PLANE = "textures", "height", "width", "channels"
CUBE = "textures", 6, "size", "size", "channels"


def mipmaps(tex: Floats, max_mip_level: int | None = None, *, threads: int | None = None) -> list[Floats]:
    """The levels after `tex`, each with half the width and height of the last, down to one texel or `max_mip_level`.

    `tex` is `(N, H, W, C)`, or `(N, 6, S, S, C)` for cube maps. A side that is halved must be even, or 1.
    """
    levels, threads = [checked_texture("tex", tex, PLANE, CUBE)], checked_threads(threads)
    most = MAX_LENGTH if max_mip_level is None else _checks.integer("max_mip_level", max_mip_level, 0)
    while len(levels) <= most and levels[-1].shape[-3:-1] != (1, 1):
        levels.append(new_array(_halved(levels[-1].shape, len(levels))))
        halve(levels[-2], levels[-1], False, threads)
    return levels[1:]


def mipmaps_backward(grad_levels: Sequence[Floats], *, threads: int | None = None) -> Floats:
    """The whole gradient of `tex`, from those of `tex` and its `mipmaps`. It changes the arrays, and returns one."""
    if not len(grad_levels):
        raise ValueError("grad_levels must start with the gradient of tex, got nothing")
    base = checked_texture("grad_levels[0]", grad_levels[0], PLANE, CUBE)
    levels, threads = checked_levels(base, grad_levels[1:], "grad_levels[1:]"), checked_threads(threads)
    if not all(level.flags.writeable for level in levels):
        raise ValueError("grad_levels must be writable, because the sums are made in place: pass copies")
    for number in range(len(levels) - 1, 0, -1):
        halve(levels[number - 1], levels[number], True, threads)
    return base


def checked_texture(name: str, tex: object, *shapes: tuple[int | str, ...]) -> Floats:
    texture: Floats = operand(name, tex, *shapes)
    height, width, channels = texture.shape[-3:]
    if 0 in texture.shape[1:]:
        raise ValueError(f"{name} must have at least one texel and one channel, got shape {texture.shape}")
    if texture.ndim == len(CUBE) and height != width:
        raise ValueError(f"the faces of a cube map must be square, got {name} of shape {texture.shape}")
    if max(height, width) > _MAX_SIDE or texture[:1].size // channels > MAX_LENGTH:
        raise LimitError(f"a texture may have {_MAX_SIDE:,} texels a side and {MAX_LENGTH:,} in all: shrink {name}")
    return texture


def checked_levels(base: Floats, further: Sequence[Floats], name: str) -> list[Floats]:
    """`base`, and then the levels that a caller gave."""
    if not isinstance(further, list | tuple):
        raise TypeError(f"{name} must be a list of the levels after the first, got {type(further).__name__}")
    levels = [base]
    for number, level in enumerate(further):
        if levels[-1].shape[-3:-1] == (1, 1):
            raise ValueError(f"{name} has {len(further)} levels, but the texture is down to one texel after {number}")
        levels.append(operand(f"{name}[{number}]", level, _halved(levels[-1].shape, number + 1)))
    return levels


def _halved(shape: tuple[int, ...], number: int) -> tuple[int, ...]:
    *batch, height, width, channels = shape
    if any(side % 2 and side > 1 for side in (height, width)):
        raise ValueError(
            f"mip level {number} cannot be made, because level {number - 1} is {width}x{height} texels and an odd side"
            f" cannot be halved: pass max_mip_level={number - 1}, or resize the texture to powers of two"
        )
    return *batch, max(height // 2, 1), max(width // 2, 1), channels
