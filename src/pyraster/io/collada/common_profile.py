"""The materials of a COLLADA file, from the fixed-function effects of <profile_COMMON>."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster._color import srgb_to_linear
from pyraster.errors import LoadError
from pyraster.images import material_maps
from pyraster.io.array_cleaning import Array
from pyraster.io.collada.libraries import Libraries, described, is_double_sided, name_of
from pyraster.io.texture_files import TextureFiles
from pyraster.io.xml_files import numbers
from pyraster.materials.base import Material
from pyraster.materials.surfaces import LambertMaterial, PhongMaterial, UnlitMaterial
from pyraster.materials.texture import Texture

_SHADINGS = ("constant", "lambert", "phong", "blinn")
_WRAPS = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp", "NONE": "clamp"}
_LUMINANCE = (0.212671, 0.715160, 0.072169)  # the weights in COLLADA 1.4.1, "Determining Transparency"
_WRITES_ZERO_FOR_OPAQUE = re.compile(r"FBX COLLADA|Google SketchUp ([56]|7\.0)")


class Use(NamedTuple):
    """What a material depends on in the geometry that it is bound to."""

    second_uvs: frozenset[str]  # the names by which effects ask for `uvs2`
    has_colors: bool
    is_double_sided: bool
    is_lines: bool


class _Map(NamedTuple):
    name: str
    data: bytes
    options: dict[str, Any]


class Effects:
    def __init__(self, libraries: Libraries) -> None:
        self._libraries, self._textures = libraries, TextureFiles(libraries.source.budget)
        self._materials: dict[tuple[Element, Use], Material | None] = {}

    def material(self, material: Element, use: Use) -> Material | None:
        if (material, use) not in self._materials:
            self._materials[material, use] = None
            with self._libraries.source.forgiving(described(material)):
                self._materials[material, use] = _Effect(self._libraries, self._textures, material, use).build()
        return self._materials[material, use]


class _Effect:
    def __init__(self, libraries: Libraries, textures: TextureFiles, material: Element, use: Use) -> None:
        self._libraries, self._textures, self._material, self._use = libraries, textures, material, use
        instance = material.find("instance_effect")
        self._effect = libraries.follow(None if instance is None else instance.get("url"), "effect")
        shadings = [each for each in self._effect.iterfind("profile_COMMON/technique/*") if each.tag in _SHADINGS]
        if not shadings:
            raise LoadError("its effect has no <profile_COMMON>, and shader programs are not read")
        self._shading = shadings[0]
        self._parameters = {each.get("sid"): each for each in self._effect.iter("newparam")}
        self._parameters |= {each.get("ref"): each for each in material.iter("setparam")}

    def build(self) -> Material:
        is_lit = self._shading.tag != "constant" and not self._use.is_lines
        base = "diffuse" if self._shading.find("diffuse") is not None or is_lit else "emission"
        image, mask = self._map(self._shading.find(base)), self._map(self._shading.find("transparent"))
        color = self._values(base, 0.8, 0.8, 0.8, 1)
        opacity = self._opacity(color[3], has_mask=mask is not None)
        options: dict[str, Any] = {
            "name": name_of(self._material),
            "color": "white" if image or self._use.has_colors else _linear(color),
            "texture": self._texture(self._mask_decoder(), image, mask)
            if mask
            else self._texture(material_maps.decode, image),
            "opacity": opacity,
            "side": "both" if self._use.is_double_sided or is_double_sided(self._effect) else "front",
            # A texture's alpha counts only where the effect speaks of transparency.
            "alpha_mode": "opaque" if image and not mask and opacity == 1 else "auto",
        }
        if not is_lit:
            return UnlitMaterial(**options)
        glow, bump = self._map(self._shading.find("emission")), self._map(self._effect.find(".//bump"))
        options |= {
            "emissive": (1, 1, 1) if glow else _linear(self._values("emission", 0, 0, 0)),
            "emissive_texture": self._texture(material_maps.decode, glow),
            "normal_texture": self._texture(material_maps.decode_bump, bump, srgb=False),
        }
        for slot in ("specular", "shininess", "reflective"):
            if self._shading.find(f"{slot}/texture") is not None:
                self._libraries.source.warn(f"textures for <{slot}> are left out")
        specular, shininess = _linear(self._values("specular", 0, 0, 0)), self._values("shininess", 0)[0]
        if self._shading.tag != "lambert" and any(specular) and shininess >= 1:
            return PhongMaterial(specular=specular, shininess=min(shininess, 1000), **options)
        return LambertMaterial(**options)

    def _values(self, slot: str, *defaults: float) -> Array:
        """The colour or the number in a slot, as far as it is given."""
        values, holder = np.array(defaults, np.float64), self._shading.find(slot)
        if holder is not None and (reference := holder.find("param")) is not None:
            holder = self._parameters.get(reference.get("ref"))
        for each in () if holder is None else holder:
            if each.tag in ("color", "float", "float3", "float4"):
                with self._libraries.source.forgiving(f"<{slot}> in {described(self._effect)}"):
                    given = numbers(each.text)[: len(values)]
                    values[: len(given)] = np.where(np.isfinite(given), given, values[: len(given)])
        return values

    def _opaque_mode(self) -> str:
        transparent = self._shading.find("transparent")
        return "" if transparent is None else transparent.get("opaque", "")

    def _opacity(self, diffuse_alpha: float, *, has_mask: bool) -> float:
        if self._shading.find("transparent") is None and self._shading.find("transparency") is None:
            return _fraction(diffuse_alpha) or 1
        mode, factor = self._opaque_mode(), _fraction(self._values("transparency", 1)[0])
        if self._shading.find("transparent/texture") is not None:
            return (factor or 1) if has_mask and not mode.endswith("ZERO") else 1
        color = self._values("transparent", 1, 1, 1, 1)
        tool = self._libraries.root.findtext("asset/contributor/authoring_tool", "")
        if not mode and _WRITES_ZERO_FOR_OPAQUE.search(tool):
            mode = "RGB_ZERO"
        amount = _fraction(factor * (math.fsum(color[:3] * _LUMINANCE) if mode.startswith("RGB") else color[3]))
        # Other old exporters also write a transparency of 0 for "opaque", and no one means an invisible result.
        return 1 - amount if mode.endswith("ZERO") else amount if factor else 1

    def _mask_decoder(self) -> Callable[..., Any]:
        is_inverse = self._opaque_mode().endswith("ZERO")
        return material_maps.decode_with_transparency if is_inverse else material_maps.decode_with_alpha

    def _map(self, slot: Element | None) -> _Map | None:
        """A <texture> names a sampler, which names a surface, which names an image. Exporters skip either step."""
        texture = None if slot is None else slot.find("texture")
        if texture is None:
            return None
        with self._libraries.source.forgiving(f"the texture {texture.get('texture')!r}"):
            name, nothing = texture.get("texture"), Element("")
            sampler = self._parameters.get(name, nothing)
            instance = sampler.find("*/instance_image")
            name = (sampler.findtext("*/source") or name or "").strip() if instance is None else instance.get("url")
            name = self._parameters.get(name, nothing).findtext("surface/init_from", name)

            def extra(tag: str, default: float) -> float:
                """Maya's placement, which other programs have taken up."""
                return float(numbers(texture.findtext(f"extra/technique/{tag}") or str(default), 1)[0])

            scale = extra("repeatU", 1), extra("repeatV", 1)
            options = {
                "wrap": tuple(_WRAPS.get(sampler.findtext(f"*/wrap_{axis}", "").strip(), "repeat") for axis in "st"),
                "magnify": "nearest" if sampler.findtext("*/magfilter", "").strip() == "NEAREST" else None,
                "uv_set": int(texture.get("texcoord") in self._use.second_uvs),
                "scale": scale,
                "offset": (extra("offsetU", 0), 1 - scale[1] - extra("offsetV", 0)),  # the file's v points up
            }
            return _Map(*self._libraries.image_file(self._libraries.follow(name, "image")), options)
        return None

    def _texture(self, decode: Callable[..., Any], *maps: _Map | None, srgb: bool = True) -> Texture | None:
        """What `decode` makes of the maps' files, placed as the first is."""
        first = next(filter(None, maps), None)
        if first is None:
            return None
        files = (each.data if each else None for each in maps)
        return self._textures.of(first.name, decode, *files, srgb=srgb).with_options(**first.options)


def _fraction(value: float) -> float:
    return min(max(float(value), 0.0), 1.0)


def _linear(color: Array) -> tuple[float, ...]:
    return tuple(srgb_to_linear(color[:3].clip(0, 1)).tolist())
