"""Where glTF's KHR_materials extensions keep each of `StandardMaterial`'s further settings."""

from __future__ import annotations

import math
from typing import NamedTuple


class Factor(NamedTuple):
    """A number or a colour, with the range that it is clamped to."""

    setting: str
    low: float = 0
    high: float = 1


_ANY = -1e30, 1e30
_NOT_NEGATIVE = 0, 1e30

# By extension and then by property: a factor, or the name of a map.
EXTENSIONS: dict[str, dict[str, Factor | str]] = {
    "KHR_materials_ior": {"ior": Factor("ior", 1, 1e30)},
    "KHR_materials_specular": {
        "specularFactor": Factor("specular"),
        "specularTexture": "specular_texture",
        "specularColorFactor": Factor("specular_color", *_NOT_NEGATIVE),
        "specularColorTexture": "specular_color_texture",
    },
    "KHR_materials_clearcoat": {
        "clearcoatFactor": Factor("clearcoat"),
        "clearcoatTexture": "clearcoat_texture",
        "clearcoatRoughnessFactor": Factor("clearcoat_roughness"),
        "clearcoatRoughnessTexture": "clearcoat_roughness_texture",
        "clearcoatNormalTexture": "clearcoat_normal_texture",
    },
    "KHR_materials_sheen": {
        "sheenColorFactor": Factor("sheen_color"),
        "sheenColorTexture": "sheen_color_texture",
        "sheenRoughnessFactor": Factor("sheen_roughness"),
        "sheenRoughnessTexture": "sheen_roughness_texture",
    },
    "KHR_materials_transmission": {
        "transmissionFactor": Factor("transmission"),
        "transmissionTexture": "transmission_texture",
    },
    "KHR_materials_volume": {
        "thicknessFactor": Factor("thickness", *_NOT_NEGATIVE),
        "thicknessTexture": "thickness_texture",
        "attenuationColor": Factor("attenuation_color"),
        "attenuationDistance": Factor("attenuation_distance", 0, math.inf),
    },
    "KHR_materials_dispersion": {"dispersion": Factor("dispersion", *_NOT_NEGATIVE)},
    "KHR_materials_iridescence": {
        "iridescenceFactor": Factor("iridescence"),
        "iridescenceTexture": "iridescence_texture",
        "iridescenceIor": Factor("iridescence_ior", 1, 1e30),
        "iridescenceThicknessMinimum": Factor("iridescence_thickness_minimum", *_NOT_NEGATIVE),
        "iridescenceThicknessMaximum": Factor("iridescence_thickness_maximum", *_NOT_NEGATIVE),
        "iridescenceThicknessTexture": "iridescence_thickness_texture",
    },
    "KHR_materials_anisotropy": {
        "anisotropyStrength": Factor("anisotropy"),
        "anisotropyRotation": Factor("anisotropy_rotation", *_ANY),
        "anisotropyTexture": "anisotropy_texture",
    },
}
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
VARIANTS = "KHR_materials_variants"
