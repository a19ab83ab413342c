"""Differentiable rasterization on NumPy arrays: four operations, each with a backward pass.

They follow Laine and others 2020, "Modular primitives for high-performance differentiable rendering", and keep its
names and OpenGL's conventions: positions are in clip space, and row 0 of an image is the bottom one. Values are
float32, and indices int32. `pyraster.compat.nvdiffrast.torch` makes them functions of PyTorch's autograd.

A backward function takes its operation's inputs and the gradients of its outputs, and returns the gradients of the
inputs. It gives None for those that are not among the names in `wanted`.
"""

from pyraster.differentiable.antialiasing import (
    Silhouettes,
    Topology,
    antialias,
    antialias_backward,
)
from pyraster.differentiable.interpolation import interpolate, interpolate_backward
from pyraster.differentiable.mip_levels import mipmaps, mipmaps_backward
from pyraster.differentiable.rasterization import depth_layers, rasterize, rasterize_backward
from pyraster.differentiable.texturing import texture, texture_backward

__all__ = [
    "Silhouettes",
    "Topology",
    "antialias",
    "antialias_backward",
    "depth_layers",
    "interpolate",
    "interpolate_backward",
    "mipmaps",
    "mipmaps_backward",
    "rasterize",
    "rasterize_backward",
    "texture",
    "texture_backward",
]


def __dir__() -> list[str]:
    return __all__
