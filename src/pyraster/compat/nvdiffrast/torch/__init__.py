"""`nvdiffrast.torch`'s interface on CPU tensors. `pyraster.differentiable` does the work."""

import importlib.util

from pyraster._extras import install_advice

if importlib.util.find_spec("torch") is None:
    raise ModuleNotFoundError(f"pyraster.compat.nvdiffrast needs {install_advice('torch')}", name="torch")

from pyraster.compat.nvdiffrast import install
from pyraster.compat.nvdiffrast.torch.ops import (
    DepthPeeler,
    RasterizeCudaContext,
    RasterizeGLContext,
    antialias,
    antialias_construct_topology_hash,
    get_log_level,
    interpolate,
    rasterize,
    set_log_level,
    texture,
    texture_construct_mip,
)

__all__ = [
    "DepthPeeler",
    "RasterizeCudaContext",
    "RasterizeGLContext",
    "antialias",
    "antialias_construct_topology_hash",
    "get_log_level",
    "install",
    "interpolate",
    "rasterize",
    "set_log_level",
    "texture",
    "texture_construct_mip",
]
