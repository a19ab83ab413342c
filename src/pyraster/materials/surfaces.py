"""The built-in materials. Each is a fragment shader like a user's, recorded once for each set of features."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple, Self, Unpack, cast

from pyraster import _checks, _color
from pyraster import shading as sl
from pyraster._color import Color
from pyraster._moved import forwarder
from pyraster.geometry.vertex_data import Features
from pyraster.materials.base import Material, MaterialOptions, PlainOptions
from pyraster.materials.properties import NumericSetting, Setting
from pyraster.materials.standard_inputs import standard_inputs
from pyraster.materials.tangents import tangent_frame
from pyraster.materials.texture import Texture
from pyraster.materials.texture_image import ImageLike
from pyraster.materials.texture_maps import Read, place_maps
from pyraster.shading.link import link
from pyraster.shading.pixels import lit, mapped, sample_channels
from pyraster.shading.places import uniform_places
from pyraster.shading.recording import Signature, TextureKind, record
from pyraster.shading.shader import Linked, Shader
from pyraster.shading.standard_model import shade_standard
from pyraster.shading.texels import Atlas, Sampler
from pyraster.shading.values import Value

WIRE_GREY = (0.3, 0.3, 0.3)  # linear; it shows on white and on black
_WHITE = (1.0, 1.0, 1.0)


def optional_texture(name: str, value: Any) -> Texture | None:
    """A bare image gets the default sampling."""
    if value is None or isinstance(value, Texture):
        return value
    try:
        return Texture(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be a Texture or an image for one: {error}") from None


def not_negative(name: str, value: object) -> float:
    return _checks.number(name, value, 0, 1e30)


def _maps(values: dict[str, Any]) -> dict[str, Texture]:
    return {name: value for name, value in values.items() if isinstance(value, Texture)}


def _gather_uniforms(values: dict[str, Any], atlases: dict[str, Atlas]) -> tuple[Signature, list[float], list[Sampler]]:
    """Splits values into what a recording depends on and the rest. Of the maps, only those in `atlases` count."""
    signature: list[tuple[str, Any]] = []
    floats: list[float] = []
    samplers: list[Sampler] = []
    for name, value in values.items():
        if name in atlases:
            mapping = value._mapping()
            signature.append((name, TextureKind(bool(mapping), is_opaque=False)))
            floats += mapping
            samplers.append(value._sampler_of(atlases[name]))
        elif value is not None and not isinstance(value, Texture):
            signature.append((name, (len(value),) if isinstance(value, tuple) else ()))
            floats += value if isinstance(value, tuple) else (value,)
    return tuple(signature), floats, samplers


class _Variant(NamedTuple):
    """All that a built-in shader's code depends on."""

    model: str | None
    signature: Signature
    reads: tuple[Read, ...]
    second_uvs: tuple[str, ...]  # the textures that read them
    has_colors: bool
    is_untinted: bool  # unlit vertex colours under a white `color`, which they need not be multiplied by
    has_tangents: bool
    needs_position: bool
    is_scalar: bool  # the texture is a colour map
    is_spheres: bool
    alpha_mode: str
    has_cutoff: bool


class Surface(Material):
    """The base of the built-in materials.

    Attributes:
        color: Linear RGBA. A name, a hex string, sRGB `uint8` or linear floats can be assigned.
        texture: A `Texture` that multiplies `color`, or None.
    """

    _model: str | None = None  # an operation in csrc/shade/calls.h

    color = NumericSetting(_color.rgba, width=4, high=1e30)
    texture = Setting(optional_texture)

    def __init__(
        self, color: Color = "white", *, texture: Texture | ImageLike | None = None, **options: Unpack[MaterialOptions]
    ) -> None:
        super().__init__(**options)
        self.color = color
        self.texture = texture

    def _values(self) -> dict[str, Any]:
        return {"color": self.color, "texture": self.texture}

    def _textures(self) -> Iterable[Texture]:
        return _maps(self._values()).values()

    def _convert_textures(self, threads: int) -> None:
        place_maps(_maps(self._values()), threads, hides_clear=self._hides_clear())

    def _values_for(self, features: Features) -> dict[str, Any]:
        return self._values()

    def _lighting_model(self) -> str | None:
        return self._model

    def _cap_material(self, color: Color, **options: Any) -> Material:
        return (LambertMaterial if self._lighting_model() else UnlitMaterial)(color, **options)

    def _compile(self, features: Features, has_local_light: bool, outputs: tuple[str, ...] = ()) -> Shader:
        values, model, is_scalar = self._values_for(features), self._lighting_model(), self._scalar() is not None
        reads, atlases = place_maps(_maps(values), hides_clear=self._hides_clear())
        signature, floats, samplers = _gather_uniforms(values, atlases)
        translucent = self.color[3] < 1 or (features.is_translucent and not is_scalar)
        if self.texture and self.alpha_mode == "auto":
            translucent |= not self.texture._pixels.is_opaque()
        has_colors = features.color_width > 0 and not is_scalar
        is_untinted = model is None and has_colors and self.color[:3] == _WHITE
        variant = _Variant(
            model,
            signature,
            reads,
            tuple(name for name, _ in signature if features.has_uvs2 and getattr(values[name], "uv_set", 0) == 1),
            has_colors,
            is_untinted,
            features.has_tangents,
            has_local_light or model != "diffuse",
            is_scalar,
            features.is_spheres,
            *self._alpha(translucent),
        )
        return self._shader(_linked(variant), floats, samplers)


class UnlitMaterial(Surface):
    """A colour, times the texture and the vertex colours, whatever the light. See `Material` for the options."""

    _color: tuple[float, ...]  # where the `color` setting is stored
    _default_color: object = None  # `color` is this very tuple until the user sets one

    @classmethod
    def _for_points_and_lines(cls, has_colors: bool) -> Self:
        """A default material: grey while the geometry has no vertex colours, and white while it has them."""
        material = cls()
        material._default_color = material._color = (*(_WHITE if has_colors else WIRE_GREY), 1.0)
        return material

    def _values_for(self, features: Features) -> dict[str, Any]:
        values = self._values()
        if self.color is self._default_color:
            values["color"] = (*(_WHITE if features.color_width or self.texture else WIRE_GREY), 1.0)
        return values


class ShadowCatcher(Surface):
    """A ground that shows only the shadows on it: black, with the share of the light that is blocked as its alpha.

    It casts no shadow, and stays out of depth and ids. `opacity` lightens the shadows, and `color` tints them.
    """

    _model = "blocked"

    def __init__(
        self,
        color: Color = "black",
        *,
        texture: Texture | ImageLike | None = None,
        depth_write: bool = False,
        casts_shadows: bool = False,
        alpha_mode: str = "blend",
        **options: Unpack[PlainOptions],
    ) -> None:
        super().__init__(
            color,
            texture=texture,
            depth_write=depth_write,
            casts_shadows=casts_shadows,
            alpha_mode=alpha_mode,
            **options,
        )


class LitOptions(MaterialOptions, total=False):
    """The keywords of `LambertMaterial`."""

    texture: Texture | ImageLike | None
    emissive: Color | None
    emissive_strength: float
    emissive_texture: Texture | ImageLike | None
    normal_texture: Texture | ImageLike | None
    normal_scale: float


class LitMaterial(Surface):
    """The base of the materials that can glow, and take a normal map.

    Attributes:
        emissive: The light given off, as linear RGB. It is multiplied by `emissive_strength` and `emissive_texture`.
        normal_texture: A `Texture` of normals in tangent space, or None. `normal_scale` scales its slopes.
    """

    emissive = NumericSetting(_color.rgb, width=3, high=1e30, uniform="emissive", times="emissive_strength")
    emissive_strength = NumericSetting(not_negative, high=1e30, uniform="emissive", times="emissive_strength")
    emissive_texture = Setting(optional_texture)
    normal_texture = Setting(optional_texture)
    normal_scale = NumericSetting(_checks.number, high=1e30)

    def __init__(
        self,
        color: Color = "white",
        *,
        texture: Texture | ImageLike | None = None,
        emissive: Color | None = None,
        emissive_strength: float = 1,
        emissive_texture: Texture | ImageLike | None = None,
        normal_texture: Texture | ImageLike | None = None,
        normal_scale: float = 1,
        **options: Unpack[MaterialOptions],
    ) -> None:
        super().__init__(color, texture=texture, **options)
        self.emissive = (float(emissive_texture is not None),) * 3 if emissive is None else emissive
        self.emissive_strength = emissive_strength
        self.emissive_texture = emissive_texture
        self.normal_texture = normal_texture
        self.normal_scale = normal_scale

    def _values(self) -> dict[str, Any]:
        values = super()._values()
        if any(self.emissive):
            values["emissive"] = tuple(part * self.emissive_strength for part in self.emissive)
            values["emissive_texture"] = self.emissive_texture
        if self.normal_texture:
            values.update(normal_texture=self.normal_texture, normal_scale=self.normal_scale)
        return values


class GlowingMaterial(LitMaterial):
    """The colour plus the emission, whatever the light: glTF's points and lines that have no normals."""


class LambertMaterial(LitMaterial):
    """A matt surface. See `Material` for the other options.

    Args:
        color: Multiplies the texture and the vertex colours. It may have an alpha.
        emissive: Light given off, times `emissive_strength` and `emissive_texture`. Black, or white with a texture.
        normal_texture: A tangent-space normal map with green up, as in glTF; `normal_scale` scales its slopes.
    """

    _model = "diffuse"


class PhongMaterial(LitMaterial):
    """A `LambertMaterial` with a Blinn-Phong highlight of `specular * (shininess + 2) / 8 * (n . h) ** shininess`.

    Args:
        specular: The highlight's colour, or a number for grey.
        shininess: From 0 up. A larger number makes a smaller, brighter highlight.
    """

    _model = "phong"

    specular = NumericSetting(_color.rgb, width=3, high=1e30)
    shininess = NumericSetting(not_negative, high=1e30)

    def __init__(
        self, color: Color = "white", *, specular: Color = 0.04, shininess: float = 30, **options: Unpack[LitOptions]
    ) -> None:
        super().__init__(color, **options)
        self.specular = specular
        self.shininess = shininess

    def _values(self) -> dict[str, Any]:
        return {**super()._values(), "specular": self.specular, "shininess": self.shininess}


@functools.lru_cache(maxsize=512)
def _linked(variant: _Variant) -> Linked:
    recorded = record(None, functools.partial(_shade, variant), variant.signature, {})
    places = uniform_places(variant.signature)
    places["color"] = places["color"]._replace(alphas=(3,), fixed=(0, 1, 2) if variant.is_untinted else ())
    return link(recorded, variant.alpha_mode, variant.has_cutoff, places=places)


def _point_of_sphere(f: Any) -> Value:
    """On the unit sphere that a point stands for, in the camera's axes."""
    x, y = f.barycentric.y, -f.barycentric.z
    return sl.vec3(x, y, sl.sqrt(sl.max(1 - x * x - y * y, 0.01)))


def _shade(variant: _Variant, f: Any, u: Any) -> Value:
    reads = {read.name: read for read in variant.reads}

    def coordinates(leader: str) -> Any:
        if variant.is_scalar:
            return sl.vec2(f.scalar, 0.5)
        return f.uv2 if leader in variant.second_uvs else f.uv

    def texel(name: str) -> Value:
        if name not in reads:
            return sl.vec4(1)
        _, leader, width, places = reads[name]
        channels = sample_channels(u[leader], coordinates(leader), width)  # the graph merges equal look-ups
        return Value(1.0 if place is None else channels[place] for place in places)

    tint = sl.vec4(_WHITE, u.color.a) if variant.is_untinted else u.color
    base: Value = tint * texel("texture") * (f.color if variant.has_colors else 1)
    emissive = u.emissive * texel("emissive_texture").rgb if "emissive" in u else 0
    sphere = _point_of_sphere(f) if variant.is_spheres else None
    if variant.model is None:
        if sphere is not None:  # as if a lamp stood above and to the left of the camera
            base = sl.vec4(base.rgb * (0.2 + 0.8 * sl.max(sl.dot(sphere, (-0.36, 0.48, 0.8)), 0)), base.a)
        return sl.vec4(base.rgb + emissive, base.a) if "emissive" in u else base
    if variant.model == "blocked":
        return sl.vec4(base.rgb, base.a * lit("blocked", f.position, f.normal, f.normal))

    def frame(name: str) -> Value:
        """The axes of a map. Without it they are the normal map's, or else those of the first coordinates."""
        read = reads.get(name) or reads.get("normal_texture")
        uv = mapped(u[read.leader], coordinates(read.leader)) if read else f.uv
        return tangent_frame(f, variant.has_tangents, uv)

    def normal_of(prefix: str) -> Value:
        if (name := f"{prefix}normal_texture") not in reads:
            return cast(Value, f.normal)
        scale = u[f"{prefix}normal_scale"]
        return frame(name) @ ((texel(name).xyz * 2 - 1) * sl.vec3(scale, scale, 1))

    surface = f.position if variant.needs_position else sl.vec3(0), normal_of(""), f.normal
    if sphere is not None:
        normal = sl.transpose(sl.mat3(u.view)) @ sphere
        surface = surface[0], normal, normal
    if variant.model == "diffuse":
        light = lit("diffuse", *surface) * base.rgb + emissive
    elif variant.model == "phong":
        light = lit("phong", *surface, base.rgb, u.specular, u.shininess) + emissive
    else:
        own = {"color": base.rgb, "emissive": emissive, "clearcoat_normal": normal_of("clearcoat_")}
        light = shade_standard(*surface, own | standard_inputs(u, texel, frame))
    return sl.vec4(light, base.a)


__getattr__ = forwarder(__name__)
