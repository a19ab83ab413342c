"""Differentiable texture look-ups."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyraster import _checks
from pyraster.differentiable.mip_levels import CUBE, PLANE, checked_levels, checked_texture
from pyraster.differentiable.operands import Floats, checked_wanted, new_array, operand, optional_operand
from pyraster.differentiable.texture_loops import look_up, look_up_backward
from pyraster.rendering.options import checked_threads

# In the order of PrLookupFilter and PrBoundary.
_FILTERS = "nearest", "linear", "linear-mipmap-nearest", "linear-mipmap-linear"
_BOUNDARIES = "wrap", "clamp", "zero", "cube"
_INPUTS = "tex", "uv", "uv_da", "mip_level_bias"


class _Lookup(NamedTuple):
    levels: list[Floats]
    uv: Floats
    uv_da: Floats | None
    bias: Floats | None
    mode: tuple[int, int]

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.uv.shape[:3], self.levels[0].shape[-1]


def texture(
    tex: Floats,
    uv: Floats,
    uv_da: Floats | None = None,
    mip_level_bias: Floats | None = None,
    mip: Sequence[Floats] | None = None,
    filter_mode: str = "auto",
    boundary_mode: str = "wrap",
    *,
    threads: int | None = None,
) -> Floats:
    """Reads a texture at each pixel's coordinates.

    Args:
        tex: `(N, H, W, C)`, or `(N, 6, S, S, C)` for cube maps. N is the number of images, or 1.
        uv: `(B, H, W, 2)`, where (0, 0) is the outer corner of `tex[n, 0, 0]`; for cube maps, `(B, H, W, 3)`
            directions. Coordinates that are not finite, and a direction of zero, give 0.
        uv_da: The derivatives of `uv` from `interpolate`, with twice its channels. The mip level is the logarithm of
            the longest axis of the ellipse that a pixel covers, in texels.
        mip_level_bias: `(B, H, W)`, added to that level. Without `uv_da` it is the level.
        mip: The levels after `tex`, such as those from `mipmaps`. The filters with "mipmap" need it.
        filter_mode: `"nearest"`, `"linear"`, `"linear-mipmap-nearest"` or `"linear-mipmap-linear"`. `"auto"` is the
            last if there is `uv_da` or a bias, and else `"linear"`.
        boundary_mode: `"wrap"`, `"clamp"`, `"zero"`, or `"cube"` for cube maps.

    Returns:
        `(B, H, W, C)`.
    """
    lookup = _checked(tex, uv, uv_da, mip_level_bias, mip, filter_mode, boundary_mode)
    out = new_array(lookup.shape)
    look_up(*lookup, out, checked_threads(threads))
    return out


def texture_backward(
    tex: Floats,
    uv: Floats,
    uv_da: Floats | None = None,
    mip_level_bias: Floats | None = None,
    mip: Sequence[Floats] | None = None,
    filter_mode: str = "auto",
    boundary_mode: str = "wrap",
    *,
    grad_out: Floats,
    wanted: Collection[str] = _INPUTS,
    threads: int | None = None,
) -> tuple[list[Floats] | None, Floats | None, Floats | None, Floats | None]:
    """The gradients of `tex`, `uv`, `uv_da` and `mip_level_bias`; None for an input that the filter does not read.

    The first is a list: the gradient of `tex`, and of each level of `mip`. `mipmaps_backward` adds them up.
    """
    lookup = _checked(tex, uv, uv_da, mip_level_bias, mip, filter_mode, boundary_mode)
    grad_out, wanted = operand("grad_out", grad_out, lookup.shape), checked_wanted(wanted, _INPUTS)
    grad_levels = [new_array(level.shape) for level in lookup.levels] if "tex" in wanted else None
    grad_uv, grad_uv_da, grad_bias = (
        new_array(value.shape) if name in wanted and value is not None else None
        for name, value in zip(_INPUTS[1:], (lookup.uv, lookup.uv_da, lookup.bias), strict=True)
    )
    look_up_backward(*lookup, grad_out, grad_levels, grad_uv, grad_uv_da, grad_bias, checked_threads(threads))
    return grad_levels, grad_uv, grad_uv_da, grad_bias


def chosen_filter(filter_mode: str, uv_da: object, mip_level_bias: object) -> str:
    """What `"auto"` stands for. Raises an error if a filter lacks what it takes its level from."""
    has_level = uv_da is not None or mip_level_bias is not None
    if _checks.choice("filter_mode", filter_mode, ("auto", *_FILTERS)) == "auto":
        return "linear-mipmap-linear" if has_level else "linear"
    if "mipmap" in filter_mode and not has_level:
        raise ValueError(f'filter_mode "{filter_mode}" needs uv_da or mip_level_bias, to choose a level')
    return filter_mode


def _checked(
    tex: Floats,
    uv: Floats,
    uv_da: Floats | None,
    bias: Floats | None,
    mip: Sequence[Floats] | None,
    filter_mode: str,
    boundary_mode: str,
) -> _Lookup:
    filter_mode = chosen_filter(filter_mode, uv_da, bias)
    is_cube = _checks.choice("boundary_mode", boundary_mode, _BOUNDARIES) == "cube"
    tex = checked_texture(f'with boundary_mode "{boundary_mode}", tex', tex, CUBE if is_cube else PLANE)
    uv = operand("uv", uv, ("images", "height", "width", 3 if is_cube else 2))
    if len(tex) not in (1, len(uv)):
        raise ValueError(f"tex must hold one texture, or one for each of the {len(uv)} images, got shape {tex.shape}")
    mode = _FILTERS.index(filter_mode), _BOUNDARIES.index(boundary_mode)
    if "mipmap" not in filter_mode:
        return _Lookup([tex], uv, None, None, mode)
    if mip is None:
        raise ValueError(f'filter_mode "{filter_mode}" needs the mip levels: pass mip=mipmaps(tex)')
    uv_da = optional_operand("uv_da", uv_da, (*uv.shape[:3], 2 * uv.shape[3]))
    bias = optional_operand("mip_level_bias", bias, uv.shape[:3])
    return _Lookup(checked_levels(tex, mip, "mip"), uv, uv_da, bias, mode)
