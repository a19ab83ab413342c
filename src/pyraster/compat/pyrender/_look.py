"""pyrender's look as shaders. The formulas are glTF's, adjusted to what pyrender 0.1.45 is measured to draw."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

import pyraster as pr
from pyraster import shading as sl
from pyraster.compat.pyrender.constants import RenderFlags
from pyraster.compat.pyrender.material import MetallicRoughnessMaterial
from pyraster.materials.tangents import tangent_frame
from pyraster.shading.pixels import mapped

_MAPS = ("base_map", "packed_map", "normal_map", "occlusion_map", "emissive_map")  # as in a material's `_maps`
_DIELECTRIC = 0.04  # reflectance, head on
_GAMMA = 2.2


class Surface(NamedTuple):
    """A material by value, so that equal ones share a shader and any change shows."""

    color: bytes
    emissive: bytes
    metallic: float
    roughness: float
    alpha_mode: str
    cutoff: float
    is_two_sided: bool
    is_wireframe: bool
    maps: tuple[Any, ...]


def surface_of(material: MetallicRoughnessMaterial) -> Surface:
    maps = material._maps()
    return Surface(
        material.baseColorFactor.tobytes(),
        material.emissiveFactor.tobytes(),
        material.metallicFactor,
        material.roughnessFactor,
        material.alphaMode,
        material.alphaCutoff,
        material.doubleSided,
        material.wireframe,
        tuple(each and (each._native, each.sampler._options()) for each in maps) if any(maps) else (),
    )


def native_material(
    material: MetallicRoughnessMaterial, features: frozenset[str], flags: int, ambient: Any, is_linear: bool
) -> pr.ShaderMaterial:
    """Unless `is_linear`, it draws display values, so that they are blended and antialiased as in OpenGL."""
    uniforms: dict[str, Any] = {"color": material.baseColorFactor}
    is_lit = not flags & (RenderFlags.FLAT | RenderFlags.SEG | RenderFlags.DEPTH_ONLY)
    if is_lit:
        uniforms.update(ambient=ambient, metallic=material.metallicFactor, roughness=material.roughnessFactor)
        if material.emissiveFactor.any():
            uniforms["emissive"] = np.square(material.emissiveFactor)  # pyrender applies the factor twice
    for name, texture in zip(_MAPS if is_lit else _MAPS[:1], material._maps(), strict=False):
        if texture:
            filter, mipmaps, wrap, magnify = texture.sampler._options()
            uniforms[name] = texture._native.with_options(filter=filter, mipmaps=mipmaps, wrap=wrap, magnify=magnify)
    native = _template(features - {"alpha"}, material.doubleSided, is_linear).copy()
    native.uniforms = uniforms
    native.side = "both" if material.doubleSided or flags & RenderFlags.SKIP_CULL_FACES else "front"
    if material.alphaMode == "MASK":
        native.alpha_mode, native.alpha_cutoff = "mask", material.alphaCutoff
    elif material.alphaMode == "BLEND" and (material.is_transparent or "alpha" in features):
        native.alpha_mode = "blend"
    if flags & RenderFlags.ALL_WIREFRAME:
        native.wireframe = True
    elif not flags & RenderFlags.ALL_SOLID:
        native.wireframe = material.wireframe != bool(flags & RenderFlags.FLIP_WIREFRAME)
    return native


@functools.cache
def _template(features: frozenset[str], is_two_sided: bool, is_linear: bool) -> pr.ShaderMaterial:
    """Its copies share what has been recorded."""
    vertex = functools.partial(_vertex, features)
    return pr.ShaderMaterial(
        vertex, functools.partial(_fragment, features, is_two_sided, is_linear), alpha_mode="opaque"
    )


def _vertex(features: frozenset[str], v: Any, u: Any) -> tuple[Any, dict[str, Any]]:
    point = sl.vec4(v.position, 1)
    varyings: dict[str, Any] = {"position": (u.model @ point).xyz}
    if any(name in u for name in _MAPS):
        varyings["uv"] = sl.vec2(v.uv.x, 1 - v.uv.y)
    if "normal" in features:
        varyings["normal"] = sl.normalize(u.world_normal_matrix @ v.normal)
    if "tangent" in features:
        varyings["tangent"] = sl.vec4((u.model @ sl.vec4(v.tangent.xyz, 0)).xyz, v.tangent.w)
    if "color" in features:
        varyings["color"] = v.color
    return u.mvp @ point, varyings


def _fragment(features: frozenset[str], is_two_sided: bool, is_linear: bool, f: Any, u: Any) -> Any:
    texel = sl.sample(u.base_map, f.uv) if "base_map" in u else sl.vec4(1)
    tint = f.color if "color" in features else sl.vec4(1)
    alpha = sl.clamp(u.color.a * texel.a * tint.a, 0, 1)
    if "ambient" not in u:
        shown = sl.clamp(u.color.rgb * texel.rgb * tint.rgb, 0, 1)
        return sl.vec4(_decoded(shown) if is_linear else shown, alpha)
    base = u.color.rgb * (_decoded(texel.rgb) if "base_map" in u else 1)
    light = base * u.ambient + _reflected(features, is_two_sided, base, f, u)
    if "occlusion_map" in u:
        light *= sl.sample(u.occlusion_map, f.uv).r
    if "emissive" in u:
        light += u.emissive * (_decoded(sl.sample(u.emissive_map, f.uv).rgb) if "emissive_map" in u else 1)
    light = sl.clamp(light * tint.rgb, 0, 1)  # a vertex's colour tints its highlight too
    return sl.vec4(light if is_linear else sl.pow(light, 1 / _GAMMA), alpha)


def _decoded(srgb: Any) -> Any:
    return sl.where(srgb <= 0.04045, srgb / 12.92, sl.pow((srgb + 0.055) / 1.055, 2.4))


def _reflected(features: frozenset[str], is_two_sided: bool, base: Any, f: Any, u: Any) -> Any:
    is_parallel = (u.projection @ sl.vec4(0, 0, 1, 0)).w == 0
    backward = (sl.transpose(u.view) @ sl.vec4(0, 0, 1, 0)).xyz
    normal = to_eye = sl.where(is_parallel, backward, sl.normalize(u.camera_position - f.position))
    if "normal" in features:
        facing = f.front_facing if is_two_sided else 1
        normal = sl.normalize(f.normal) * (2 * facing - 1)
        if "normal_map" in u:
            tangent = f.tangent if "tangent" in features else None
            point = SimpleNamespace(position=f.position, normal=normal, tangent=tangent, front_facing=facing)
            frame = tangent_frame(point, tangent is not None, mapped(u.normal_map, f.uv))
            normal = sl.normalize(frame @ (sl.sample(u.normal_map, f.uv).xyz * 2 - 1))
    packed = sl.sample(u.packed_map, f.uv) if "packed_map" in u else sl.vec4(1)
    metallic, roughness = u.metallic * packed.b, sl.max(u.roughness * packed.g, 0.04)
    reflectance = sl.mix(sl.vec3(_DIELECTRIC), base, metallic)
    diffuse = sl.lambert(f.position, normal, base * (1 - reflectance) * ((1 - _DIELECTRIC) * (1 - metallic)))
    specular = sl.standard(f.position, normal, reflectance, 1, roughness)
    return diffuse + specular * _masking_ratio(sl.clamp(sl.dot(normal, to_eye), 0.001, 1), roughness)


def _masking_ratio(cosine: Any, roughness: Any) -> Any:
    """Schlick's masking (Karis 2013), which pyrender shows, over Heitz's, which we have, for a light at the eye."""
    k, alpha = (roughness + 1) * (roughness + 1) / 8, roughness * roughness
    schlick = sl.mix(cosine, 1, k)
    return cosine * sl.sqrt(sl.mix(cosine * cosine, 1, alpha * alpha)) / (schlick * schlick)
