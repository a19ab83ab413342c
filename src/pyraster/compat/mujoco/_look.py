"""MuJoCo's look as shaders: the lighting of OpenGL 2.1 (section 2.14.1), at each vertex, in display values.

The uniform `own` has a geom's Surface. `common` has the frame's Surroundings, and then its lights.
"""

from __future__ import annotations

import enum
import functools
from typing import Any, NamedTuple

import numpy as np

import pyraster as pr
from pyraster import shading as sl
from pyraster.compat.mujoco._lights import Light, LightKind
from pyraster.compat.mujoco._shapes import LINES, Shape
from pyraster.shading.pixels import lit

_LIGHT_ROWS = len(Light._fields) - 1
_AMBIENT_WITH_NO_LIGHTS = 0.3


class Role(enum.IntEnum):
    OPAQUE, TRANSPARENT, REFLECTED, REFLECTED_TRANSPARENT, MIRROR, SKY, HAZE = range(7)
    OUTLINE = 7  # for depth and ids
    CASTER, CUT_CASTER = range(8, 10)  # for shadow maps; the second only where it is ahead of a light


class Mapping(enum.IntEnum):
    NONE, UV, PLANAR, CUBE = range(4)


class Surface(NamedTuple):
    rgba: Any
    finish: Any  # emission, specular, shininess
    texture_scale: Any  # and the shift of a 2D texture


class Surroundings(NamedTuple):
    fog_color: Any
    view: Any  # the depths at which fog starts and is whole; the picture's width and height
    mirror: Any  # its plane, which is positive in front of it


class Settings(NamedTuple):
    """All that shaders are specialised for and that is the same for a frame's geoms."""

    lights: tuple[LightKind, ...] = ()
    culls_faces: bool = True
    is_wireframe: bool = False
    is_additive: bool = False
    has_fog: bool = False


class _Variant(NamedTuple):
    settings: Settings
    role: Role
    mapping: Mapping
    is_lit: bool
    is_redrawn: bool = False  # unlit, and added again in the pass of each light that has shadows

    @property
    def shadowed(self) -> list[int]:
        """The lights whose shadows fall on it. MuJoCo adds each of them in a pass of its own, clamped to 1."""
        if self.role not in (Role.OPAQUE, Role.MIRROR) or not self.is_lit:
            return []
        return [number for number, kind in enumerate(self.settings.lights) if kind.has_shadows]


def material(settings: Settings, role: Role, shape: Shape, mapping: Mapping, texture: pr.Texture | None) -> pr.Material:
    is_line, is_plane = shape in LINES, shape in (Shape.PLANE, Shape.SQUARE)
    has_two_sides = shape == Shape.TRIANGLE or (is_plane and role in (Role.TRANSPARENT, Role.OUTLINE))
    side = "front" if settings.culls_faces and not has_two_sides else "both"
    if role in (Role.OUTLINE, Role.CASTER):
        return pr.UnlitMaterial(side=side if role == Role.OUTLINE else "both")
    if role == Role.CUT_CASTER:
        return _template(_Variant(settings, role, Mapping.NONE, False))
    is_backdrop = role in (Role.SKY, Role.HAZE)
    is_redrawn = shape == Shape.LINE and role == Role.OPAQUE
    result = _template(_Variant(settings, role, mapping, not (is_line or is_backdrop), is_redrawn)).copy()
    if texture is not None:
        result.uniforms["texture"] = texture
    result.side = "back" if is_backdrop else side
    result.wireframe = settings.is_wireframe and not (is_line or is_backdrop)
    if role in (Role.TRANSPARENT, Role.REFLECTED_TRANSPARENT, Role.HAZE):
        result.alpha_mode = "add" if settings.is_additive and role != Role.HAZE else "blend"
    return result


@functools.lru_cache(maxsize=256)
def _template(variant: _Variant) -> pr.ShaderMaterial:
    """Its copies share what has been recorded."""
    rows = len(Surroundings._fields) + _LIGHT_ROWS * len(variant.settings.lights)
    uniforms: dict[str, Any] = {"own": np.zeros((len(Surface._fields), 4)), "common": np.zeros((rows, 4))}
    if variant.role == Role.MIRROR:
        uniforms["picture"] = pr.Texture(np.zeros((1, 1, 4), np.float32))
    vertex, fragment = (functools.partial(stage, variant) for stage in (_vertex, _fragment))
    return pr.ShaderMaterial(vertex, fragment, uniforms, alpha_mode="opaque", side="both")


def _lights(variant: _Variant, u: Any) -> list[Light]:
    rows = list(u.common)[len(Surroundings._fields) :]
    return [Light(kind, *rows[i * _LIGHT_ROWS :][:_LIGHT_ROWS]) for i, kind in enumerate(variant.settings.lights)]


def _vertex(variant: _Variant, v: Any, u: Any) -> tuple[Any, dict[str, Any]]:
    surface, point = Surface(*u.own), sl.vec4(v.position, 1)
    world = (u.model @ point).xyz
    varyings = {"world": world, "color": surface.rgba.rgb, "alpha": surface.rgba.a}
    if variant.role == Role.HAZE:
        varyings["alpha"] = v.alpha
    if variant.is_lit:
        normal, to_eye = sl.normalize(u.world_normal_matrix @ v.normal), sl.normalize(u.camera_position - world)
        lights = _lights(variant, u)
        color = surface.rgba.rgb * (surface.finish.x + (0 if lights else _AMBIENT_WITH_NO_LIGHTS))
        for number, light in enumerate(lights):
            reflected = _reflected(light, surface, world, normal, to_eye)
            if number in variant.shadowed:
                varyings[f"light{number}"] = sl.clamp(reflected, 0, 1)
            else:
                color += reflected
        varyings.update(color=sl.clamp(color, 0, 1), normal=normal, is_top=sl.flat(v.normal.z > 0.5))
    elif variant.is_redrawn:
        varyings["color"] *= 1 + sum(kind.has_shadows for kind in variant.settings.lights)
    if variant.mapping in (Mapping.UV, Mapping.PLANAR):
        uv = v.uv if variant.mapping == Mapping.UV else v.position.xy * (0.5, -0.5)
        varyings["uv"] = uv * surface.texture_scale.xy + surface.texture_scale.w
    elif variant.mapping == Mapping.CUBE:
        x, y, z = v.position * surface.texture_scale.xyz
        varyings["direction"] = sl.vec3(x, z, -y) if variant.role == Role.SKY else sl.vec3(x, y, z)
    return u.mvp @ point, varyings


def _reflected(light: Light, surface: Surface, world: Any, normal: Any, to_eye: Any) -> Any:
    to_light = -light.direction.xyz
    strength: Any = 1
    if not light.kind.is_directional:
        distance = sl.distance(light.position.xyz, world)
        to_light = (light.position.xyz - world) / distance
        on_axis = -sl.dot(to_light, light.direction.xyz)
        cone = sl.where(on_axis >= light.position.w, _power(on_axis, light.direction.w), 0)
        strength = cone / sl.dot(light.attenuation.xyz, sl.vec3(1, distance, distance * distance))
    cosine = sl.max(sl.dot(normal, to_light), 0)
    color = surface.rgba.rgb * (light.ambient.rgb + light.diffuse.rgb * cosine)
    if light.kind.has_highlight:
        highlight = _power(sl.dot(normal, sl.normalize(to_light + to_eye)), 128 * surface.finish.z)
        color += sl.where(cosine > 0, highlight, 0) * (surface.finish.y * light.specular.rgb)
    return color * strength


def _power(base: Any, exponent: Any) -> Any:
    return sl.exp2(sl.max(sl.log2(sl.max(base, 1e-30)) * exponent, -100))


def _fragment(variant: _Variant, f: Any, u: Any) -> Any:
    around = Surroundings(*list(u.common)[: len(Surroundings._fields)])
    if variant.role in (Role.REFLECTED, Role.REFLECTED_TRANSPARENT):
        sl.discard_if(sl.dot(around.mirror, sl.vec4(f.world, 1)) > 0)
    color, lights = f.color, _lights(variant, u)
    if variant.role == Role.CUT_CASTER:
        distances = [sl.dot(f.world - light.position.xyz, light.direction.xyz) for light in lights]
        sl.discard_if(functools.reduce(sl.max, distances) < 0)
    for place, number in enumerate(variant.shadowed):
        arrives = lit("unshadowed", f.world - u.camera_position, f.normal, place)
        color += f[f"light{number}"] * sl.where(_may_be_shadowed(lights[number], f.world), arrives, 1)
    texel = sl.vec4(1)
    if variant.mapping != Mapping.NONE:
        texel = sl.sample(u.texture, _on_cube(f.direction, u.texture) if variant.mapping == Mapping.CUBE else f.uv)
    color, alpha = color * texel.rgb, f.alpha * texel.a
    if variant.settings.has_fog:
        depth = -(u.view @ sl.vec4(f.world, 1)).z
        color = sl.mix(
            color, around.fog_color.rgb, sl.clamp((depth - around.view.x) / (around.view.y - around.view.x), 0, 1)
        )
    if variant.role == Role.MIRROR:
        color += f.is_top * sl.sample(u.picture, f.coord.xy / around.view.zw, 0).rgb
    if variant.role != Role.HAZE and not variant.settings.is_additive:
        alpha *= 2 - alpha  # MuJoCo draws what is transparent twice
    return sl.vec4(sl.min(color, 1), alpha)


def _may_be_shadowed(light: Light, world: Any) -> Any:
    offset = world - light.position.xyz
    reach = light.across.w * (1 if light.kind.is_directional else sl.dot(offset, light.direction.xyz))
    return sl.max(abs(sl.dot(offset, light.across.xyz)), abs(sl.dot(offset, light.along.xyz))) < reach


def _on_cube(direction: Any, texture: Any) -> Any:
    """By table 3.19 of OpenGL 2.1. The faces lie one under another: +x, -x, +y, -y, +z and -z."""
    (x, y, z), (a, b, c) = direction, abs(direction)
    is_x, is_y = (a >= b) & (a >= c), b >= c
    major = sl.where(is_x, x, sl.where(is_y, y, z))
    right = sl.where(is_x, -z / x, sl.where(is_y, x / b, x / z))
    down = sl.where(is_x, -y / a, sl.where(is_y, z / y, -y / c))
    width, height = sl.texture_size(texture)
    face = sl.where(height > width, sl.where(is_x, 0, sl.where(is_y, 2, 4)) + (major < 0), 0)
    # The filter stays a pixel away from the next face's texels.
    limit = 1 - sl.min(sl.max(1 / width, 2 * sl.max(sl.fwidth(right), sl.fwidth(down))), 1)
    row = down + _fixed(sl.clamp(down, -limit, limit) - down)
    return sl.vec2(right * 0.5 + 0.5, (row * 0.5 + 0.5 + face) * (width / height))


def _fixed(value: Any) -> Any:
    """The same value with no derivative, so that it does not sway the choice of mip level."""
    return sl.round(value * 65536) / 65536
