"""The materials and textures of a glTF file."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from pyraster.errors import LoadError
from pyraster.images import ktx2, material_maps
from pyraster.io.gltf.compression import BASISU
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.gltf.material_extensions import EXTENSIONS, SPECULAR_GLOSSINESS, VARIANTS, Factor
from pyraster.io.limits import FileLimitError, WholeFileError
from pyraster.materials.base import Material
from pyraster.materials.standard import DEFAULTS, StandardMaterial
from pyraster.materials.surfaces import GlowingMaterial, UnlitMaterial
from pyraster.materials.texture import GL_FILTERS, Texture
from pyraster.materials.texture_image import Decoder
from pyraster.materials.texture_maps import is_srgb

# OpenGL's numbers
_NEAREST, _LINEAR, _REPEAT = 9728, 9729, 10497
WRAPS = {33071: "clamp", 33648: "mirror", _REPEAT: "repeat"}


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._default = Entry({}, "the default material")
        self._materials: dict[tuple[Entry, bool], Material] = {}
        self._images: dict[tuple[Entry, bool, float | None], Texture | None] = {}
        listing = document.root.extension(VARIANTS)
        self.variants = [
            entry.name or f"variant {i}" for i, entry in enumerate(listing.children("variants") if listing else [])
        ]

    def of(self, primitive: Entry, *, lit: bool) -> Material | None:
        """None if it is broken."""
        with self._document.source.forgiving("a material"):
            entry = self._default
            if "material" in primitive:
                entry = self._document.follow(primitive, "material", "materials")
            if (entry, lit) not in self._materials:
                with entry.blamed():
                    self._materials[entry, lit] = self._build(entry, lit)
            return self._materials[entry, lit]
        return None

    def by_variant(self, primitive: Entry, *, lit: bool) -> dict[int, Material]:
        """For the variants that change the primitive, by their places in `variants`."""
        found: dict[int, Material] = {}
        with self._document.source.forgiving(f"the variants of {primitive.place}"):
            extension = primitive.extension(VARIANTS)
            for mapping in extension.children("mappings") if extension else []:
                if (material := self.of(mapping, lit=lit)) is not None:
                    found = dict.fromkeys(mapping.integers("variants"), material) | found
        return found

    def _build(self, entry: Entry, lit: bool) -> Material:
        pbr, mode = (
            entry.child("pbrMetallicRoughness"),
            entry.choice("alphaMode", ("OPAQUE", "MASK", "BLEND"), "OPAQUE"),
        )
        glossy = entry.extension(SPECULAR_GLOSSINESS)
        colors, prefix = (glossy, "diffuse") if glossy else (pbr, "baseColor")
        options: dict[str, Any] = {
            "name": entry.name,
            "color": tuple(map(_fraction, colors.numbers(f"{prefix}Factor", 1, 1, 1, 1))),
            "texture": self._texture(colors, f"{prefix}Texture", srgb=True),
            "side": "both" if entry.flag("doubleSided") else "front",
            "alpha_mode": mode.lower(),
            "alpha_cutoff": entry.number("alphaCutoff", 0.5) if mode == "MASK" else None,
        }
        if entry.extension("KHR_materials_unlit") is not None:
            return UnlitMaterial(**options)
        strength = entry.extension("KHR_materials_emissive_strength")
        glow: dict[str, Any] = {
            "emissive": entry.numbers("emissiveFactor", 0, 0, 0),
            "emissive_texture": self._texture(entry, "emissiveTexture", srgb=True),
            "emissive_strength": strength.number("emissiveStrength", 1) if strength else 1,
        }
        if not lit:
            return GlowingMaterial(**options, **glow) if any(glow["emissive"]) else UnlitMaterial(**options)
        options |= self._extensions(entry)
        options |= self._specular_glossiness(glossy) if glossy else self._metallic_roughness(pbr)
        return StandardMaterial(
            normal_texture=self._texture(entry, "normalTexture", srgb=False),
            normal_scale=entry.child("normalTexture").number("scale", 1),
            occlusion_texture=self._texture(entry, "occlusionTexture", srgb=False),
            occlusion_strength=_fraction(entry.child("occlusionTexture").number("strength", 1)),
            **glow,
            **options,
        )

    def _metallic_roughness(self, pbr: Entry) -> dict[str, Any]:
        return {
            "metallic": _fraction(pbr.number("metallicFactor", 1)),
            "roughness": _fraction(pbr.number("roughnessFactor", 1)),
            "metallic_roughness_texture": self._texture(pbr, "metallicRoughnessTexture", srgb=False),
        }

    def _specular_glossiness(self, glossy: Entry) -> dict[str, Any]:
        """The same surface as a non-metal with an index of 0, which KHR_materials_ior provides for this."""
        glossiness = _fraction(glossy.number("glossinessFactor", 1))
        colors = self._texture(glossy, "specularGlossinessTexture", srgb=True)
        roughness = colors and self._texture(glossy, "specularGlossinessTexture", srgb=False, glossiness=glossiness)
        return {
            "ior": 0,
            "specular_color": tuple(map(_fraction, glossy.numbers("specularFactor", 1, 1, 1))),
            "specular_color_texture": colors,
            "roughness": 1 if roughness else 1 - glossiness,
            "metallic_roughness_texture": roughness,
        }

    def _extensions(self, material: Entry) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for name, properties in EXTENSIONS.items():
            if (entry := material.extension(name)) is None:
                continue
            for key, ours in properties.items():
                if isinstance(ours, str):
                    options[ours] = self._texture(entry, key, srgb=is_srgb(ours))
                elif key in entry:
                    options[ours.setting] = _factor(entry, key, ours)
            if "clearcoatNormalTexture" in properties:
                options["clearcoat_normal_scale"] = entry.child("clearcoatNormalTexture").number("scale", 1)
        return options

    def _texture(self, owner: Entry, key: str, *, srgb: bool, glossiness: float | None = None) -> Texture | None:
        """With `glossiness`, it is the roughness that this factor and the image's alpha give."""
        if key in owner:
            with self._document.source.forgiving(f"{owner.place}.{key}"):
                return self._placed_texture(owner.child(key), srgb, glossiness)
        return None

    def _placed_texture(self, use: Entry, srgb: bool, glossiness: float | None) -> Texture | None:
        document = self._document
        entry = document.follow(use, "index", "textures")
        holder = entry.extension("EXT_texture_webp") or entry
        if "source" not in holder and (packed := document.compressed(entry, BASISU)):  # a plain image is more exact
            if not ktx2.is_installed():
                raise WholeFileError(f"{packed.place}: {ktx2.ADVICE}")
            holder = packed
        transform = use.extension("KHR_texture_transform") or Entry({}, use.place)
        uv_set = transform.integer("texCoord", use.integer("texCoord", 0))
        if "source" not in holder or uv_set > 1:
            cause = "only the first two sets of texture coordinates are read" if uv_set > 1 else "it has no image"
            document.source.warn(f"{entry.place} is left out: {cause}")
            return None
        texture = self._image(document.follow(holder, "source", "images"), srgb, glossiness)
        if texture is None:
            return None
        sampler = document.follow(entry, "sampler", "samplers") if "sampler" in entry else Entry({}, entry.place)
        filter, mipmaps = GL_FILTERS.get(sampler.integer("minFilter", 0), ("trilinear", None))
        return texture.with_options(
            filter=filter,
            mipmaps=mipmaps,
            magnify="nearest" if sampler.integer("magFilter", _LINEAR) == _NEAREST else "linear",
            wrap=(WRAPS[sampler.choice("wrapS", WRAPS, _REPEAT)], WRAPS[sampler.choice("wrapT", WRAPS, _REPEAT)]),
            uv_set=uv_set,
            offset=transform.numbers("offset", 0, 0),
            rotation=transform.number("rotation", 0),
            scale=transform.numbers("scale", 1, 1),
        )

    def _image(self, image: Entry, srgb: bool, glossiness: float | None) -> Texture | None:
        if (image, srgb, glossiness) not in self._images:
            data = self._bytes(image)
            uri = image.text("uri", "data:")
            name = image.name or image.place if uri.startswith("data:") else uri
            texture = None
            if data is not None:
                self._document.source.budget.spend_on_image(name, data)
                decode: Decoder = partial(material_maps.decode, data)
                if glossiness is not None:
                    decode = partial(material_maps.decode_glossiness, data, glossiness)
                texture = Texture._deferred(decode, name, srgb=srgb)
            self._images[image, srgb, glossiness] = texture
        return self._images[image, srgb, glossiness]

    def _bytes(self, image: Entry) -> bytes | None:
        if "bufferView" in image:
            view = self._document.view(self._document.follow(image, "bufferView", "bufferViews"))
            self._document.reserve(image.place, len(view))
            return bytes(view)
        try:
            return self._document.fetch(image)
        except FileLimitError:
            raise
        except LoadError as error:
            self._document.source.warn(f"the texture {error}")
            return None


def _factor(entry: Entry, key: str, factor: Factor) -> float | tuple[float, ...]:
    default = DEFAULTS[factor.setting]
    if isinstance(default, tuple):
        return tuple(min(max(part, factor.low), factor.high) for part in entry.numbers(key, *default))
    value = entry.number(key)
    if factor.setting == "ior" and value == 0:
        return value
    if factor.setting == "attenuation_distance" and value <= 0:  # as exporters write "none"
        return math.inf
    return min(max(value, factor.low), factor.high)


def _fraction(value: float) -> float:
    """Exporters overshoot by a rounding error, or pass on what an artist typed."""
    return min(max(value, 0.0), 1.0)
