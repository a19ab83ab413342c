"""The differentiable operations as functions of PyTorch's autograd. Tensors and arrays share their memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from pyraster import differentiable
from pyraster.differentiable.interpolation import Channels
from pyraster.differentiable.operands import Floats

Gradients = tuple[Tensor | None, ...]


def check_tensors(dtype: torch.dtype, **tensors: object) -> None:
    for name, tensor in tensors.items():
        if not isinstance(tensor, Tensor):
            raise TypeError(f"{name} must be a tensor, got {type(tensor).__name__}")
        if tensor.device.type != "cpu":
            raise ValueError(
                f"{name} is on the device {tensor.device}, but pyraster runs on the CPU: pass {name}.cpu()"
            )
        if tensor.layout != torch.strided:
            raise TypeError(f"{name} must be a dense tensor, got {tensor.layout}: pass {name}.to_dense()")
        if tensor.dtype != dtype:
            raise TypeError(f"{name} must be {dtype}, got {tensor.dtype}: pass {name}.to({dtype})")


def array(tensor: Tensor | None) -> Any:
    return None if tensor is None else tensor.numpy(force=True)


def _tensors(arrays: Iterable[NDArray[Any] | None]) -> Gradients:
    return tuple(None if each is None else torch.from_numpy(each) for each in arrays)


def _wanted(ctx: Any, *names: str) -> list[str]:
    """Of the function's first inputs, which have these names."""
    return [name for name, is_needed in zip(names, ctx.needs_input_grad, strict=False) if is_needed]


class Rasterize(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pos: Tensor, tri: Tensor, draw: Callable[[], tuple[Floats, Floats]], grad_db: bool) -> Any:
        rast, rast_db = map(torch.from_numpy, draw())
        ctx.save_for_backward(pos, tri, rast)
        ctx.set_materialize_grads(False)
        ctx.uses_grad_db = grad_db and rast_db.shape[-1] > 0
        return rast, rast_db

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_rast: Tensor | None, grad_rast_db: Tensor | None) -> Gradients:
        pos, tri, rast = map(array, ctx.saved_tensors)
        grad_db = array(grad_rast_db) if ctx.uses_grad_db else None
        threads = torch.get_num_threads()
        grad_pos = differentiable.rasterize_backward(pos, tri, rast, array(grad_rast), grad_db, threads=threads)
        return _tensors([grad_pos, None, None, None])


class Interpolate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, attr: Tensor, rast: Tensor, rast_db: Tensor | None, tri: Tensor, channels: Channels) -> Any:
        outputs = differentiable.interpolate(
            array(attr), array(rast), array(tri), array(rast_db), channels, threads=torch.get_num_threads()
        )
        ctx.save_for_backward(attr, rast, tri, rast_db)
        ctx.set_materialize_grads(False)
        ctx.channels = channels
        return _tensors(outputs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_out: Tensor | None, grad_out_da: Tensor | None) -> Gradients:
        attr, rast, tri, rast_db = map(array, ctx.saved_tensors)
        grads = differentiable.interpolate_backward(
            attr,
            rast,
            tri,
            rast_db,
            ctx.channels,
            grad_out=array(grad_out),
            grad_out_da=array(grad_out_da),
            wanted=_wanted(ctx, "attr", "rast", "rast_db"),
            threads=torch.get_num_threads(),
        )
        return _tensors([*grads, None, None])


class Texture(torch.autograd.Function):
    """With `mip_follows_tex`, the levels were made from `tex`, and pass their gradients on to it."""

    @staticmethod
    def forward(
        ctx: Any,
        tex: Tensor,
        uv: Tensor,
        uv_da: Tensor | None,
        bias: Tensor | None,
        modes: tuple[str, str],
        mip_follows_tex: bool,
        *mip: Tensor,
    ) -> Tensor:
        levels, threads = [array(level) for level in mip], torch.get_num_threads()
        out = differentiable.texture(array(tex), array(uv), array(uv_da), array(bias), levels, *modes, threads=threads)
        ctx.save_for_backward(tex, uv, uv_da, bias, *mip)
        ctx.modes, ctx.mip_follows_tex = modes, mip_follows_tex
        return torch.from_numpy(out)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_out: Tensor) -> Gradients:
        tex, uv, uv_da, bias, *mip = map(array, ctx.saved_tensors)
        wanted, threads = _wanted(ctx, "tex", "uv", "uv_da", "mip_level_bias"), torch.get_num_threads()
        if mip and any(ctx.needs_input_grad[-len(mip) :]):
            wanted.append("tex")
        grad_levels, *others = differentiable.texture_backward(
            tex, uv, uv_da, bias, mip, *ctx.modes, grad_out=array(grad_out), wanted=wanted, threads=threads
        )
        if grad_levels and ctx.mip_follows_tex:
            grad_levels = [differentiable.mipmaps_backward(grad_levels, threads=threads)]
        grad_tex, *grad_mip = [*(grad_levels or []), *[None] * (1 + len(mip))][: 1 + len(mip)]
        return _tensors([grad_tex, *others, None, None, *grad_mip])


class Antialias(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, color: Tensor, pos: Tensor, silhouettes: differentiable.Silhouettes, boost: float) -> Tensor:
        out = differentiable.antialias(array(color), silhouettes, threads=torch.get_num_threads())
        ctx.save_for_backward(color, pos)
        ctx.silhouettes, ctx.boost = silhouettes, boost
        return torch.from_numpy(out)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_out: Tensor) -> Gradients:
        color, pos = map(array, ctx.saved_tensors)
        wanted, threads = _wanted(ctx, "color", "pos"), torch.get_num_threads()
        grad_color, grad_pos = differentiable.antialias_backward(
            color, ctx.silhouettes, pos, array(grad_out), wanted=wanted, threads=threads
        )
        if grad_pos is not None and ctx.boost != 1:
            grad_pos *= ctx.boost
        return _tensors([grad_color, grad_pos, None, None])
