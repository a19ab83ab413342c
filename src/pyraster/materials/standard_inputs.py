"""In a `StandardMaterial`'s shader, turns its numbers and maps into the settings of the reflection model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyraster import shading as sl
from pyraster.shading.values import Operand, Value

# The settings that are a number times a map of the same name, with the channels that are read.
_MAPPED = {
    "specular": "a",
    "specular_color": "rgb",
    "clearcoat": "r",
    "clearcoat_roughness": "g",
    "sheen_color": "rgb",
    "sheen_roughness": "a",
    "transmission": "r",
    "thickness": "g",
    "iridescence": "r",
    "anisotropy": "b",
}
_UNMAPPED = "ior", "attenuation_color", "attenuation_distance", "dispersion", "iridescence_ior"


def standard_inputs(u: Any, texel: Callable[[str], Value], frame: Callable[[str], Value]) -> dict[str, Operand]:
    """`u` holds only the settings of the layers in use.

    `texel` reads a map by its name, and gives ones if there is none. `frame` gives the axes that a map is read in.
    """
    packed = texel("metallic_roughness_texture")
    inputs: dict[str, Operand] = {
        "metallic": u.metallic * packed.b,
        "roughness": u.roughness * packed.g,
        "occlusion": 1 + u.occlusion_strength * (texel("occlusion_texture").r - 1),
        **{name: u[name] for name in _UNMAPPED if name in u},
    }
    for name, channels in _MAPPED.items():
        if name in u:
            inputs[name] = u[name] * getattr(texel(f"{name}_texture"), channels)
        elif name.startswith("specular"):  # their default is 1, so a map alone has an effect
            inputs[name] = getattr(texel(f"{name}_texture"), channels)
    if "iridescence" in u:
        thinnest, thickest = u.iridescence_thickness_minimum, u.iridescence_thickness_maximum
        inputs["iridescence_thickness"] = sl.mix(thinnest, thickest, texel("iridescence_thickness_texture").g)
    if "anisotropy" in u:
        red, green = texel("anisotropy_texture").rg
        has_map = red._scalars != (1.0,)
        x, y = (2 * red - 1, 2 * green - 1) if has_map else (1, 0)
        cos, sin = sl.cos(u.anisotropy_rotation), sl.sin(u.anisotropy_rotation)
        inputs["tangent"] = frame("anisotropy_texture") @ sl.vec3(cos * x - sin * y, sin * x + cos * y, 0)
    return inputs
