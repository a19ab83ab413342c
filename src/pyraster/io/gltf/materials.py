"""The materials and textures of a glTF file."""

from __future__ import annotations

from functools import partial
from typing import Any

from pyraster.errors import LoadError
from pyraster.images import material_maps
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.limits import FileLimitError
from pyraster.materials.surfaces import StandardMaterial, UnlitMaterial
from pyraster.materials.texture import GL_FILTERS, Texture

# OpenGL's numbers
_NEAREST, _LINEAR, _REPEAT = 9728, 9729, 10497
_WRAPS = {33071: "clamp", 33648: "mirror", _REPEAT: "repeat"}


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._default = Entry({}, "the default material")
        self._materials: dict[tuple[Entry, bool], StandardMaterial | UnlitMaterial] = {}
        self._images: dict[tuple[Entry, bool], Texture | None] = {}

    def of(self, primitive: Entry, *, lit: bool) -> StandardMaterial | UnlitMaterial:
        entry = self._document.follow(primitive, "material", "materials") if "material" in primitive else self._default
        lit = lit and entry.extension("KHR_materials_unlit") is None
        if (entry, lit) not in self._materials:
            with entry.blamed():
                self._materials[entry, lit] = self._build(entry, lit)
        return self._materials[entry, lit]

    def _build(self, entry: Entry, lit: bool) -> StandardMaterial | UnlitMaterial:
        pbr, mode = (
            entry.child("pbrMetallicRoughness"),
            entry.choice("alphaMode", ("OPAQUE", "MASK", "BLEND"), "OPAQUE"),
        )
        options: dict[str, Any] = {
            "name": entry.name,
            "color": tuple(map(_fraction, pbr.numbers("baseColorFactor", 1, 1, 1, 1))),
            "texture": self._texture(pbr, "baseColorTexture", srgb=True),
            "side": "both" if entry.flag("doubleSided") else "front",
            "alpha_mode": mode.lower(),
            "alpha_cutoff": entry.number("alphaCutoff", 0.5) if mode == "MASK" else None,
        }
        if not lit:
            return UnlitMaterial(**options)
        strength = entry.extension("KHR_materials_emissive_strength")
        return StandardMaterial(
            metallic=_fraction(pbr.number("metallicFactor", 1)),
            roughness=_fraction(pbr.number("roughnessFactor", 1)),
            metallic_roughness_texture=self._texture(pbr, "metallicRoughnessTexture", srgb=False),
            normal_texture=self._texture(entry, "normalTexture", srgb=False),
            normal_scale=entry.child("normalTexture").number("scale", 1),
            occlusion_texture=self._texture(entry, "occlusionTexture", srgb=False),
            occlusion_strength=_fraction(entry.child("occlusionTexture").number("strength", 1)),
            emissive=entry.numbers("emissiveFactor", 0, 0, 0),
            emissive_texture=self._texture(entry, "emissiveTexture", srgb=True),
            emissive_strength=strength.number("emissiveStrength", 1) if strength else 1,
            **options,
        )

    def _texture(self, owner: Entry, key: str, *, srgb: bool) -> Texture | None:
        if key not in owner:
            return None
        document, use = self._document, owner.child(key)
        entry = document.follow(use, "index", "textures")
        holder = entry.extension("EXT_texture_webp") or entry
        transform = use.extension("KHR_texture_transform") or Entry({}, use.place)
        uv_set = transform.integer("texCoord", use.integer("texCoord", 0))
        if "source" not in holder or uv_set > 1:
            cause = "only the first two sets of texture coordinates are read" if uv_set > 1 else "it has no image"
            document.source.warn(f"{entry.place} is left out: {cause}")
            return None
        texture = self._image(document.follow(holder, "source", "images"), srgb)
        if texture is None:
            return None
        sampler = document.follow(entry, "sampler", "samplers") if "sampler" in entry else Entry({}, entry.place)
        filter, mipmaps = GL_FILTERS.get(sampler.integer("minFilter", 0), ("trilinear", None))
        return texture.with_options(
            filter=filter,
            mipmaps=mipmaps,
            magnify="nearest" if sampler.integer("magFilter", _LINEAR) == _NEAREST else "linear",
            wrap=(_WRAPS[sampler.choice("wrapS", _WRAPS, _REPEAT)], _WRAPS[sampler.choice("wrapT", _WRAPS, _REPEAT)]),
            uv_set=uv_set,
            offset=transform.numbers("offset", 0, 0),
            rotation=transform.number("rotation", 0),
            scale=transform.numbers("scale", 1, 1),
        )

    def _image(self, image: Entry, srgb: bool) -> Texture | None:
        if (image, srgb) not in self._images:
            data = self._bytes(image)
            uri = image.text("uri", "data:")
            name = image.name or image.place if uri.startswith("data:") else uri
            if data is not None:
                self._document.source.budget.spend_on_image(name, data)
            texture = None if data is None else Texture._deferred(partial(material_maps.decode, data), name, srgb=srgb)
            self._images[image, srgb] = texture
        return self._images[image, srgb]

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


def _fraction(value: float) -> float:
    """Exporters overshoot by a rounding error, or pass on what an artist typed."""
    return min(max(value, 0.0), 1.0)
