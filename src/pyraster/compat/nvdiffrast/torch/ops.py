"""nvdiffrast's functions and classes. `pyraster.differentiable` states the shapes and the conventions."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from pyraster import _checks, differentiable
from pyraster.compat.nvdiffrast.torch._autograd import Antialias, Interpolate, Rasterize, Texture, array, check_tensors
from pyraster.differentiable.interpolation import Channels
from pyraster.differentiable.mip_levels import CUBE, PLANE, checked_texture
from pyraster.differentiable.operands import Floats
from pyraster.differentiable.texturing import chosen_filter

_log_level = 1


def get_log_level() -> int:
    """The level last given to `set_log_level`, or 1."""
    return _log_level


def set_log_level(level: int) -> None:
    """Has no other effect, because nothing is logged."""
    global _log_level
    _log_level = _checks.integer("level", level)


class RasterizeCudaContext:
    """Holds nothing, and needs no GPU. `device` is ignored."""

    def __init__(self, device: object = None) -> None:
        self.output_db = True


class RasterizeGLContext:
    """Holds nothing, and needs no OpenGL. With `output_db=False`, `rasterize` leaves out the derivatives."""

    def __init__(self, output_db: bool = True, mode: str = "automatic", device: object = None) -> None:
        self.output_db = _checks.boolean("output_db", output_db)
        self.mode = _checks.choice("mode", mode, ("automatic", "manual"))

    def set_context(self) -> None:
        """Does nothing."""

    def release_context(self) -> None:
        """Does nothing."""


Context = RasterizeCudaContext | RasterizeGLContext


def rasterize(
    glctx: Context,
    pos: Tensor,
    tri: Tensor,
    resolution: Sequence[int],
    ranges: Tensor | None = None,
    grad_db: bool = True,
) -> tuple[Tensor, Tensor]:
    """Finds the nearest triangle at each pixel's centre.

    Args:
        glctx: Either kind of context.
        pos: float32 positions in clip space: `(B, V, 4)`, or `(V, 4)` with `ranges`.
        tri: int32 `(T, 3)`.
        resolution: The height and the width.
        ranges: int32 `(B, 2)`: each image's first triangle, and how many it has.
        grad_db: Whether the second output passes its gradient on to `pos`.

    Returns:
        `(B, H, W, 4)` of u, v, z/w and the triangle's row plus 1, and `(B, H, W, 4)` of du/dX, du/dY, dv/dX and dv/dY.
    """
    draw = _raster_call(differentiable.rasterize, glctx, pos, tri, resolution, ranges)
    return Rasterize.apply(pos, tri, draw, _checks.boolean("grad_db", grad_db))


class DepthPeeler:
    """Rasterizes one layer after another, from the front. It takes `rasterize`'s arguments, and is used in `with`."""

    def __init__(
        self,
        glctx: Context,
        pos: Tensor,
        tri: Tensor,
        resolution: Sequence[int],
        ranges: Tensor | None = None,
        grad_db: bool = True,
    ) -> None:
        self._start = _raster_call(differentiable.depth_layers, glctx, pos, tri, resolution, ranges)
        self._pos, self._tri, self._grad_db = pos, tri, _checks.boolean("grad_db", grad_db)
        self._layers: Iterator[tuple[Floats, Floats]] | None = None

    def __enter__(self) -> Self:
        self._layers = self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._layers = None

    def rasterize_next_layer(self) -> tuple[Tensor, Tensor]:
        """As `rasterize`, for the nearest surfaces that lie behind those of the last call."""
        if self._layers is None:
            raise RuntimeError("call rasterize_next_layer inside `with DepthPeeler(...) as peeler:`")
        return Rasterize.apply(self._pos, self._tri, self._layers.__next__, self._grad_db)


def interpolate(
    attr: Tensor, rast: Tensor, tri: Tensor, rast_db: Tensor | None = None, diff_attrs: Channels = None
) -> tuple[Tensor, Tensor]:
    """Gives each pixel the values of its triangle's corners, mixed by their weights.

    Args:
        attr: float32 `(B, V, C)`, or `(1, V, C)` or `(V, C)` for all the images.
        rast, rast_db: From `rasterize`.
        tri: int32 `(T, 3)` rows of `attr`.
        diff_attrs: The D channels whose derivatives across the image are wanted, or `"all"`. It needs `rast_db`.

    Returns:
        `(B, H, W, C)`, and `(B, H, W, 2 * D)` of each chosen channel's derivatives by X and by Y.
    """
    check_tensors(torch.float32, attr=attr, rast=rast, **_given(rast_db=rast_db))
    check_tensors(torch.int32, tri=tri)
    if isinstance(diff_attrs, Iterable) and not isinstance(diff_attrs, str):
        diff_attrs = list(diff_attrs)  # the backward pass reads it again
    return Interpolate.apply(attr, rast, rast_db, tri, diff_attrs)


class _Pyramid(NamedTuple):
    levels: list[Tensor]


def texture_construct_mip(tex: Tensor, max_mip_level: int | None = None, cube_mode: bool = False) -> _Pyramid:
    """Makes the mip levels once, for `texture(mip=)`, where `tex` does not change. Gradients still reach `tex`."""
    check_tensors(torch.float32, tex=tex)
    base = checked_texture("tex", array(tex), CUBE if _checks.boolean("cube_mode", cube_mode) else PLANE)
    levels = differentiable.mipmaps(base, max_mip_level, threads=torch.get_num_threads())
    return _Pyramid([torch.from_numpy(level) for level in levels])


def texture(
    tex: Tensor,
    uv: Tensor,
    uv_da: Tensor | None = None,
    mip_level_bias: Tensor | None = None,
    mip: _Pyramid | Sequence[Tensor] | None = None,
    filter_mode: str = "auto",
    boundary_mode: str = "wrap",
    max_mip_level: int | None = None,
) -> Tensor:
    """Reads a texture at each pixel's coordinates.

    Args:
        tex: float32 `(N, H, W, C)`, or `(N, 6, S, S, C)` for cube maps. N is the number of images, or 1.
        uv: `(B, H, W, 2)`, or `(B, H, W, 3)` directions for cube maps.
        uv_da: The derivatives of `uv` from `interpolate`, which choose the mip level.
        mip_level_bias: `(B, H, W)`, added to that level. Without `uv_da` it is the level.
        mip: From `texture_construct_mip`, or a list of the levels after `tex`, which get gradients of their own.
        filter_mode: `"auto"`, `"nearest"`, `"linear"`, `"linear-mipmap-nearest"` or `"linear-mipmap-linear"`.
        boundary_mode: `"wrap"`, `"clamp"`, `"zero"`, or `"cube"` for cube maps.
        max_mip_level: The last level that is made and used.

    Returns:
        `(B, H, W, C)`.
    """
    check_tensors(torch.float32, tex=tex, uv=uv, **_given(uv_da=uv_da, mip_level_bias=mip_level_bias))
    filter_mode = chosen_filter(filter_mode, uv_da, mip_level_bias)
    if max_mip_level is not None:
        max_mip_level = _checks.integer("max_mip_level", max_mip_level, 0)
    if "mipmap" not in filter_mode:
        mip = _Pyramid([])
    elif mip is None:
        mip = texture_construct_mip(tex, max_mip_level, cube_mode=tex.ndim == len(CUBE))
    elif not isinstance(mip, list | tuple):
        raise TypeError(f"mip must be from texture_construct_mip, or a list of tensors, got {type(mip).__name__}")
    levels = (mip.levels if isinstance(mip, _Pyramid) else mip)[:max_mip_level]
    check_tensors(torch.float32, **{f"mip[{number}]": level for number, level in enumerate(levels)})
    modes, follows_tex = (filter_mode, boundary_mode), isinstance(mip, _Pyramid)
    return Texture.apply(tex, uv, uv_da, mip_level_bias, modes, follows_tex, *levels)


def antialias_construct_topology_hash(tri: Tensor) -> differentiable.Topology:
    """Finds the neighbours of the triangles `tri`, int32 `(T, 3)`, once, for `antialias(topology_hash=)`."""
    check_tensors(torch.int32, tri=tri)
    return differentiable.Topology(array(tri))


def antialias(
    color: Tensor,
    rast: Tensor,
    pos: Tensor,
    tri: Tensor,
    topology_hash: differentiable.Topology | None = None,
    pos_gradient_boost: float = 1.0,
) -> Tensor:
    """Blends the pixels along silhouettes by how much of them is covered, which gives coverage a gradient.

    Args:
        color: float32 `(B, H, W, C)`.
        rast: From `rasterize`.
        pos, tri: As they were rasterized. Triangles are neighbours only where they share indices.
        topology_hash: From `antialias_construct_topology_hash`.
        pos_gradient_boost: Multiplies the gradient that `pos` gets here.

    Returns:
        `(B, H, W, C)`.
    """
    check_tensors(torch.float32, color=color, rast=rast, pos=pos)
    check_tensors(torch.int32, tri=tri)
    boost, threads = _checks.number("pos_gradient_boost", pos_gradient_boost), torch.get_num_threads()
    silhouettes = differentiable.Silhouettes(array(rast), array(pos), array(tri), topology_hash, threads=threads)
    return Antialias.apply(color, pos, silhouettes, boost)


def _given(**tensors: Tensor | None) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in tensors.items() if tensor is not None}


def _raster_call(
    function: Any, glctx: Context, pos: Tensor, tri: Tensor, resolution: Sequence[int], ranges: Tensor | None
) -> functools.partial[Any]:
    if not isinstance(glctx, Context):
        raise TypeError(f"the first argument must be a context, such as RasterizeCudaContext(), got {type(glctx)}")
    check_tensors(torch.float32, pos=pos)
    check_tensors(torch.int32, tri=tri, **_given(ranges=ranges))
    arguments = array(pos), array(tri), resolution, array(ranges)
    return functools.partial(function, *arguments, derivatives=glctx.output_db, threads=torch.get_num_threads())
