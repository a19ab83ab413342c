"""The material for layers of colours and textures, blended as in chapter 5 of the 3MF Materials Extension."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from pyraster import shading as sl
from pyraster.io.three_mf.property_groups import Layer
from pyraster.materials.custom import ShaderMaterial

Steps = tuple[tuple[bool, bool], ...]  # for each layer, whether it is a texture and whether it multiplies


def layered_material(layers: Sequence[Layer]) -> ShaderMaterial:
    """It reads each layer's colour or texture coordinates from the attributes `layer0`, `layer1` and so on."""
    steps = tuple((layer.texture is not None, layer.multiplies) for layer in layers)
    textures = {f"image{number}": layer.texture for number, layer in enumerate(layers) if layer.texture is not None}
    is_opaque = layers[0].texture is not None or bool((layers[0].rows[:, 3] == 1).all())
    mode = "opaque" if is_opaque else "blend"
    return ShaderMaterial(partial(_vertex, len(steps)), partial(_fragment, steps), textures, alpha_mode=mode)


def _vertex(count: int, v: Any, u: Any) -> Any:
    position = sl.vec4(v.position, 1)
    layers = {f"layer{number}": getattr(v, f"layer{number}") for number in range(count)}
    return u.mvp @ position, {
        "world": (u.model @ position).xyz,
        "world_normal": u.world_normal_matrix @ v.normal,
        **layers,
    }


def _fragment(steps: Steps, f: Any, u: Any) -> Any:
    color: Any = None
    for number, (is_texture, multiplies) in enumerate(steps):
        layer = getattr(f, f"layer{number}")
        layer = sl.sample(u[f"image{number}"], layer) if is_texture else layer
        if color is None:
            color = layer
        elif multiplies:
            color = sl.vec4(color.rgb * layer.rgb, color.a)
        else:
            color = sl.mix(color, sl.vec4(layer.rgb, 1), layer.a)
    return sl.vec4(sl.standard(f.world, sl.where(f.front_facing, 1, -1) * f.world_normal, color.rgb), color.a)
