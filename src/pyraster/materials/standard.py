"""glTF's material, with the settings of its KHR_materials extensions."""

from __future__ import annotations

import math
from typing import Any, Unpack

from pyraster import _checks, _color
from pyraster._color import Color
from pyraster.materials.base import fraction
from pyraster.materials.properties import NumericSetting, Setting
from pyraster.materials.surfaces import LitMaterial, LitOptions, not_negative, optional_texture
from pyraster.materials.texture import Texture
from pyraster.materials.texture_image import ImageLike

_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
_CORE = "metallic", "roughness", "metallic_roughness_texture", "occlusion_texture", "occlusion_strength"
_CHECK_ALL = -1  # a `high` for settings whose range does not start at 0

# The settings that turn a part of the model on by leaving their defaults, each with those that then count as well.
_PARTS = {
    "ior": (),
    "specular": (),
    "specular_texture": (),
    "specular_color": (),
    "specular_color_texture": (),
    "clearcoat": (
        "clearcoat_texture",
        "clearcoat_roughness",
        "clearcoat_roughness_texture",
        "clearcoat_normal_texture",
        "clearcoat_normal_scale",
    ),
    "sheen_color": ("sheen_color_texture", "sheen_roughness", "sheen_roughness_texture"),
    "transmission": ("transmission_texture",),
    "thickness": ("thickness_texture", "attenuation_color", "attenuation_distance"),
    "dispersion": (),
    "iridescence": (
        "iridescence_texture",
        "iridescence_ior",
        "iridescence_thickness_minimum",
        "iridescence_thickness_maximum",
        "iridescence_thickness_texture",
    ),
    "anisotropy": ("anisotropy_rotation", "anisotropy_texture"),
}
_NEEDS = {"thickness": "transmission", "dispersion": "thickness"}  # a part that does nothing without another


def _ior(name: str, value: object) -> float:
    return 0.0 if _checks.number(name, value) == 0 else _checks.number(name, value, 1, 1e30)


def _film_ior(name: str, value: object) -> float:
    return _checks.number(name, value, 1, 1e30)


def _distance(name: str, value: object) -> float:
    return math.inf if isinstance(value, float) and value == math.inf else _checks.positive(name, value)


def _share_of_light(name: str, value: object) -> tuple[float, ...]:
    color = _color.rgba(name, value)[:3]
    if max(color) > 1:
        raise ValueError(f"{name} must be from 0 to 1 in each channel, got {color}")
    return color


class StandardMaterial(LitMaterial):
    """glTF 2.0's metallic-roughness material and its extensions. It also takes all that `LambertMaterial` does.

    Meanings and defaults are glTF's. A map multiplies its setting, so it does nothing while that is 0, and a layer that
    is not in use costs nothing.

    Args:
        metallic: From 0 to 1, times the blue of `metallic_roughness_texture`.
        roughness: From 0 to 1, times the green of `metallic_roughness_texture`.
        occlusion_texture: Its red dims ambient and environment light, by up to `occlusion_strength`.
        ior: The index of refraction, from 1 up. With 0, `specular_color` is itself what is reflected head-on.
        specular: The strength of a non-metal's reflection, from 0 to 1, times the alpha of `specular_texture`.
        specular_color: Tints that reflection head-on, times `specular_color_texture`.
        clearcoat: A varnish over all else, from 0 to 1, times the red of `clearcoat_texture`.
        clearcoat_roughness: From 0 to 1, times the green of `clearcoat_roughness_texture`.
        clearcoat_normal_texture: The coat's own normal map, with `clearcoat_normal_scale`. Without it, it is smooth.
        sheen_color: The glow of cloth at grazing angles, times `sheen_color_texture`.
        sheen_roughness: From 0 to 1, times the alpha of `sheen_roughness_texture`.
        transmission: Makes glass, tinted by `color` and blurred by `roughness`. From 0 to 1, times the red of
            `transmission_texture`.
        thickness: Of that glass, in the mesh's own units, times the green of `thickness_texture`. At 0 it is a thin
            wall, which neither refracts nor absorbs.
        attenuation_color: What white light becomes after `attenuation_distance` of thick glass, in the world's units.
        dispersion: Splits colours in thick glass: 20 over the Abbe number, such as 0.36 for diamond.
        iridescence: A thin film like a soap bubble's, of index `iridescence_ior`. From 0 to 1, times the red of
            `iridescence_texture`.
        iridescence_thickness_maximum: The film's thickness in nanometres. The green of `iridescence_thickness_texture`
            goes from `iridescence_thickness_minimum` to this.
        anisotropy: Stretches highlights along the tangent, as on brushed metal. From 0 to 1, times the blue of
            `anisotropy_texture`, whose red and green give the direction.
        anisotropy_rotation: Turns that direction toward the bitangent, in radians.
    """

    _model = "standard"

    metallic = NumericSetting(fraction)
    roughness = NumericSetting(fraction)
    metallic_roughness_texture = Setting(optional_texture)
    occlusion_texture = Setting(optional_texture)
    occlusion_strength = NumericSetting(fraction)

    ior = NumericSetting(_ior, high=_CHECK_ALL, neutral=1.5)
    specular = NumericSetting(fraction, neutral=1.0)
    specular_texture = Setting(optional_texture)
    specular_color = NumericSetting(_color.rgb, width=3, high=1e30, neutral=_WHITE)
    specular_color_texture = Setting(optional_texture)

    clearcoat = NumericSetting(fraction, neutral=0.0)
    clearcoat_texture = Setting(optional_texture)
    clearcoat_roughness = NumericSetting(fraction)
    clearcoat_roughness_texture = Setting(optional_texture)
    clearcoat_normal_texture = Setting(optional_texture)
    clearcoat_normal_scale = NumericSetting(_checks.number, high=1e30)

    sheen_color = NumericSetting(_share_of_light, width=3, neutral=_BLACK)
    sheen_color_texture = Setting(optional_texture)
    sheen_roughness = NumericSetting(fraction)
    sheen_roughness_texture = Setting(optional_texture)

    transmission = NumericSetting(fraction, neutral=0.0)
    transmission_texture = Setting(optional_texture)
    thickness = NumericSetting(not_negative, high=1e30, neutral=0.0)
    thickness_texture = Setting(optional_texture)
    attenuation_color = NumericSetting(_share_of_light, width=3)
    attenuation_distance = NumericSetting(_distance, high=_CHECK_ALL)
    dispersion = NumericSetting(not_negative, high=1e30, neutral=0.0)

    iridescence = NumericSetting(fraction, neutral=0.0)
    iridescence_texture = Setting(optional_texture)
    iridescence_ior = NumericSetting(_film_ior, high=_CHECK_ALL)
    iridescence_thickness_minimum = NumericSetting(not_negative, high=1e30)
    iridescence_thickness_maximum = NumericSetting(not_negative, high=1e30)
    iridescence_thickness_texture = Setting(optional_texture)

    anisotropy = NumericSetting(fraction, neutral=0.0)
    anisotropy_rotation = NumericSetting(_checks.number, high=1e30)
    anisotropy_texture = Setting(optional_texture)

    def __init__(
        self,
        color: Color = "white",
        *,
        metallic: float = 0,
        roughness: float = 0.5,
        metallic_roughness_texture: Texture | ImageLike | None = None,
        occlusion_texture: Texture | ImageLike | None = None,
        occlusion_strength: float = 1,
        ior: float = 1.5,
        specular: float = 1.0,
        specular_texture: Texture | ImageLike | None = None,
        specular_color: Color = _WHITE,
        specular_color_texture: Texture | ImageLike | None = None,
        clearcoat: float = 0.0,
        clearcoat_texture: Texture | ImageLike | None = None,
        clearcoat_roughness: float = 0.0,
        clearcoat_roughness_texture: Texture | ImageLike | None = None,
        clearcoat_normal_texture: Texture | ImageLike | None = None,
        clearcoat_normal_scale: float = 1.0,
        sheen_color: Color = _BLACK,
        sheen_color_texture: Texture | ImageLike | None = None,
        sheen_roughness: float = 0.0,
        sheen_roughness_texture: Texture | ImageLike | None = None,
        transmission: float = 0.0,
        transmission_texture: Texture | ImageLike | None = None,
        thickness: float = 0.0,
        thickness_texture: Texture | ImageLike | None = None,
        attenuation_color: Color = _WHITE,
        attenuation_distance: float = math.inf,
        dispersion: float = 0.0,
        iridescence: float = 0.0,
        iridescence_texture: Texture | ImageLike | None = None,
        iridescence_ior: float = 1.3,
        iridescence_thickness_minimum: float = 100.0,
        iridescence_thickness_maximum: float = 400.0,
        iridescence_thickness_texture: Texture | ImageLike | None = None,
        anisotropy: float = 0.0,
        anisotropy_rotation: float = 0.0,
        anisotropy_texture: Texture | ImageLike | None = None,
        **options: Unpack[LitOptions],
    ) -> None:
        arguments = locals()
        changed = [(name, arguments[name]) for name, default in DEFAULTS.items() if arguments[name] is not default]
        super().__init__(color, **options)
        self.metallic = metallic
        self.roughness = roughness
        self.metallic_roughness_texture = metallic_roughness_texture
        self.occlusion_texture = occlusion_texture
        self.occlusion_strength = occlusion_strength
        for name, value in changed:
            setattr(self, name, value)

    def _values(self) -> dict[str, Any]:
        values = {**super()._values(), **{name: getattr(self, name) for name in _CORE}}
        for lead, rest in _PARTS.items():
            if getattr(self, lead) != DEFAULTS[lead] and _NEEDS.get(lead, "color") in values:
                values.update((name, getattr(self, name)) for name in (lead, *rest))
        return values


# Of the extensions' settings. The class holds them, for materials that never set them, as in pickles from 0.1.0.
DEFAULTS = {
    name: value for name, value in (StandardMaterial.__init__.__kwdefaults__ or {}).items() if name not in _CORE
}
for _name, _default in DEFAULTS.items():
    setattr(StandardMaterial, f"_{_name}", _default)
