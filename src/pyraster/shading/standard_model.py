"""glTF's metallic-roughness model with its extensions, for `StandardMaterial` and for users' shaders."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import SimpleNamespace

from pyraster.errors import ShaderError
from pyraster.shading import functions as fn
from pyraster.shading.glass import passage_through, seen_through
from pyraster.shading.pixels import lit, surface_inputs
from pyraster.shading.values import Operand, Value, as_value, vector_of

_CLEARCOAT, _COAT_NORMAL, _SHEEN, _IRIDESCENCE, _ANISOTROPY, _TRANSMISSION = (1 << i for i in range(6))  # calls.h
_ENDLESS_IOR = 1e4  # stands for the infinite index that glTF writes as 0
_VECTORS = ("color", "emissive", "specular_color", "clearcoat_normal", "sheen_color", "attenuation_color", "tangent")


def standard(
    position: Operand,
    normal: Operand,
    color: Operand = 1.0,
    metallic: Operand = 0.0,
    roughness: Operand = 0.5,
    occlusion: Operand = 1.0,
    *,
    emissive: Operand = 0.0,
    ior: Operand = 1.5,
    specular: Operand = 1.0,
    specular_color: Operand = 1.0,
    clearcoat: Operand = 0.0,
    clearcoat_roughness: Operand = 0.0,
    clearcoat_normal: Operand = None,
    sheen_color: Operand = 0.0,
    sheen_roughness: Operand = 0.0,
    transmission: Operand = 0.0,
    thickness: Operand = 0.0,
    attenuation_color: Operand = 1.0,
    attenuation_distance: Operand = math.inf,
    dispersion: Operand = 0.0,
    iridescence: Operand = 0.0,
    iridescence_ior: Operand = 1.3,
    iridescence_thickness: Operand = 400.0,
    anisotropy: Operand = 0.0,
    tangent: Operand = None,
) -> Value:
    """As `lambert`, for a `StandardMaterial`. A layer whose amount is the number 0 costs nothing.

    Args:
        clearcoat_normal: In world space; by default, `normal`.
        transmission: Makes the surface glass. The result then holds what shows through it, so return an alpha of 1.
        iridescence_thickness: In nanometres.
        tangent: The direction in world space along which `anisotropy` stretches highlights.
    """
    settings = {name: value for name, value in locals().items() if name not in ("position", "normal")}
    if tangent is None and as_value(anisotropy)._scalars != (0.0,):
        raise ShaderError("standard's anisotropy needs a tangent: the direction in which highlights are stretched")
    return shade_standard(*surface_inputs("standard", position, normal), settings)


def shade_standard(position: Value, normal: Value, geometric_normal: Value, settings: Mapping[str, Operand]) -> Value:
    """`position` is eye-relative. `settings` are `standard`'s other arguments; those after `occlusion` are optional."""
    given = {"clearcoat_normal": geometric_normal, "tangent": 0.0}
    for name, value in (*(standard.__kwdefaults__ or {}).items(), *settings.items()):
        if value is not None:
            given[name] = value
    s = SimpleNamespace(**{name: _sized(name, value) for name, value in given.items()})
    surface = position, normal, geometric_normal, s.color

    amounts = {
        _CLEARCOAT: s.clearcoat,
        _SHEEN: s.sheen_color,
        _IRIDESCENCE: s.iridescence,
        _ANISOTROPY: s.anisotropy,
        _TRANSMISSION: s.transmission,
    }
    lobes = sum(bit for bit, amount in amounts.items() if not _is(amount, 0))
    if not lobes and _is(s.ior, 1.5) and _is(s.specular, 1) and _is(s.specular_color, 1):
        plain: Value = lit("standard", *surface, s.metallic, s.roughness, s.occlusion) + s.emissive
        return plain
    if lobes & _CLEARCOAT and s.clearcoat_normal._scalars != normal._scalars:
        lobes |= _COAT_NORMAL

    ior = fn.where(s.ior == 0, _ENDLESS_IOR, fn.max(s.ior, 1))
    f0 = fn.min(((s.ior - 1) / (s.ior + 1)) ** 2 * s.specular_color, 1) * s.specular
    passage = passage_through(
        geometric_normal, s.roughness, ior, s.thickness, s.attenuation_color, s.attenuation_distance
    )
    layers = {  # in the order of extended_brdf.c's inputs
        _CLEARCOAT: (s.clearcoat, s.clearcoat_roughness, *s.clearcoat_normal),
        _SHEEN: (*s.sheen_color, s.sheen_roughness),
        _IRIDESCENCE: (s.iridescence, s.iridescence_ior, s.iridescence_thickness),
        _ANISOTROPY: (*s.tangent, s.anisotropy),
        _TRANSMISSION: (s.transmission, passage.alpha, *passage.attenuation),
    }
    inputs = [part if lobes & bit else 0.0 for bit, parts in layers.items() for part in parts]
    results = lit("extended", *surface, s.metallic, s.roughness, s.occlusion, lobes, f0, s.specular, *inputs)._scalars
    light: Value = Value(results[:3]) + Value(results[6:]) * s.emissive
    if lobes & _TRANSMISSION:
        dispersion = fn.where(s.ior == 0, 0, s.dispersion)
        light += seen_through(position, normal, passage, ior, dispersion, Value(results[3:6]))
    return light


def _sized(name: str, value: Operand) -> Value:
    return fn.vec3(value) if name in _VECTORS else vector_of(name, value, 1)


def _is(value: Value, constant: float) -> bool:
    """Whether it is that number already while the shader is recorded."""
    return all(isinstance(scalar, float) and scalar == constant for scalar in value._scalars)
