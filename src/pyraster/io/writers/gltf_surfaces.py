"""Writes materials and textures to glTF."""

from __future__ import annotations

from typing import Any

from pyraster.geometry.vertex_data import Features
from pyraster.io import wires
from pyraster.io.gltf.material_extensions import EXTENSIONS
from pyraster.io.gltf.materials import WRAPS
from pyraster.io.writers.gltf_container import Container
from pyraster.io.writers.output import Losses, image_file
from pyraster.materials.base import Material
from pyraster.materials.standard import DEFAULTS, StandardMaterial
from pyraster.materials.surfaces import WIRE_GREY, LitMaterial, PhongMaterial, UnlitMaterial
from pyraster.materials.texture import GL_FILTERS, Texture
from pyraster.materials.texture_maps import is_srgb

_MINIFYING = {**{options: number for number, options in GL_FILTERS.items()}, ("bilinear", "linear"): 9987}
_MAGNIFYING = {"nearest": 9728, "linear": 9729}
_WRAPPING = {name: number for number, name in WRAPS.items()}
_DIELECTRIC_F0 = 0.04


class Surfaces:
    def __init__(self, container: Container, losses: Losses) -> None:
        self._container, self._losses = container, losses
        self._materials: dict[tuple[Material, bool, bool], int] = {}
        self._images: dict[tuple[object, bool | None, bool], int | None] = {}
        self._textures: dict[tuple[int, ...], int] = {}

    def index_of(self, material: Material, features: Features) -> int:
        key = material, features.is_translucent, features.color_width > 0 and isinstance(material, UnlitMaterial)
        if key not in self._materials:
            self._materials[key] = self._container.add(
                "materials", self._entry(self._stand_in(material, features), features)
            )
        return self._materials[key]

    def _stand_in(self, material: Material, features: Features) -> UnlitMaterial | LitMaterial:
        if isinstance(material, (UnlitMaterial, LitMaterial)):
            return material
        if not wires.is_shaded_by_depth(material):
            self._losses.add("shaders, so their materials are plain", material)
        kind = StandardMaterial if features.corners == 3 else UnlitMaterial
        color = "white" if features.color_width else (0.7,) * 3 if features.corners == 3 else WIRE_GREY
        return kind(color, side=material.side, opacity=material.opacity, name=material.name)

    def _entry(self, material: UnlitMaterial | LitMaterial, features: Features) -> dict[str, Any]:
        *rgb, alpha = material._values_for(features)["color"]
        has_alpha = (
            material.texture is not None and material.alpha_mode == "auto" and not material.texture._pixels.is_opaque()
        )
        mode, has_cutoff = material._alpha(alpha < 1 or features.is_translucent or has_alpha)
        for kind, is_lost in {
            "wireframes": material.wireframe,
            "clip planes": material.clip_planes,
            "depth switches": not (material.depth_test and material.depth_write),
            "additive blending": mode == "add",
            "a cutoff in a blended material": has_cutoff and mode != "mask",
            "back faces alone": material.side == "back",
            "colours above 1": max(rgb) > 1,
        }.items():
            if is_lost:
                self._losses.add(kind, material)
        factor = [min(part, 1) for part in (*rgb, alpha * material.opacity)]
        pbr: dict[str, Any] = {"baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 1}
        self._put(pbr, "baseColorTexture", material, "texture")
        entry = {
            "name": material.name,
            "pbrMetallicRoughness": pbr,
            "doubleSided": material.side != "front",
            "alphaMode": "BLEND" if mode == "add" else mode.upper(),
            "alphaCutoff": material.alpha_cutoff if mode == "mask" else None,
        }
        if isinstance(material, UnlitMaterial):
            self._container.extend(entry, "KHR_materials_unlit")
            return entry
        self._emission_and_normals(entry, material)
        if isinstance(material, StandardMaterial):
            self._standard(entry, pbr, material)
        elif isinstance(
            material, PhongMaterial
        ):  # Walter and others 2007 match the exponent with alpha^2 = 2 / (n + 2)
            pbr["roughnessFactor"] = (2 / (material.shininess + 2)) ** 0.25
            tint = [part / _DIELECTRIC_F0 for part in material.specular]
            self._container.extend(entry, "KHR_materials_specular")["specularColorFactor"] = tint
        else:
            self._container.extend(entry, "KHR_materials_specular")["specularFactor"] = 0
        return entry

    def _emission_and_normals(self, entry: dict[str, Any], material: LitMaterial) -> None:
        self._put(entry, "normalTexture", material, "normal_texture", scale=material.normal_scale)
        self._put(entry, "emissiveTexture", material, "emissive_texture")
        peak = max(*material.emissive, 1)
        entry["emissiveFactor"] = [part / peak for part in material.emissive]
        if (strength := peak * material.emissive_strength) != 1:
            self._container.extend(entry, "KHR_materials_emissive_strength")["emissiveStrength"] = strength

    def _standard(self, entry: dict[str, Any], pbr: dict[str, Any], material: StandardMaterial) -> None:
        pbr |= {"metallicFactor": material.metallic, "roughnessFactor": material.roughness}
        self._put(pbr, "metallicRoughnessTexture", material, "metallic_roughness_texture")
        self._put(entry, "occlusionTexture", material, "occlusion_texture", strength=material.occlusion_strength)
        in_use = material._values()
        for name, properties in EXTENSIONS.items():
            fields: dict[str, Any] = {}
            for key, ours in properties.items():
                if isinstance(ours, str) and ours in in_use:
                    rest = {"scale": material.clearcoat_normal_scale} if ours == "clearcoat_normal_texture" else {}
                    self._put(fields, key, material, ours, **rest)
                elif (
                    not isinstance(ours, str)
                    and in_use.get(ours.setting, DEFAULTS[ours.setting]) != DEFAULTS[ours.setting]
                ):
                    fields[key] = in_use[ours.setting]
            if fields:
                self._container.extend(entry, name).update(fields)

    def _put(self, owner: dict[str, Any], key: str, material: Material, name: str, **rest: float) -> None:
        """Refers to the material's map of that name, if it has one."""
        texture: Texture | None = getattr(material, name)
        if texture is None or (image := self._image(texture, name == "texture" or is_srgb(name))) is None:
            return
        magnify = texture._magnify or ("nearest" if texture.filter == "nearest" else "linear")
        minify = _MINIFYING[texture.filter, None if texture.filter == "trilinear" else texture.mipmaps]
        sampling = image, minify, _MAGNIFYING[magnify], *(_WRAPPING[each] for each in texture._wrap)
        if sampling not in self._textures:
            sampler = dict(zip(("minFilter", "magFilter", "wrapS", "wrapT"), sampling[1:], strict=True))
            entry = {"source": image, "sampler": self._container.add("samplers", sampler)}
            self._textures[sampling] = self._container.add("textures", entry)
        owner[key] = {"index": self._textures[sampling], "texCoord": texture.uv_set, **rest}
        if texture._mapping():
            placing = {"offset": texture._offset, "rotation": texture._rotation, "scale": texture._scale}
            self._container.extend(owner[key], "KHR_texture_transform").update(placing)

    def _image(self, texture: Texture, as_srgb: bool) -> int | None:
        key = texture._pixels, texture._srgb, as_srgb
        if key not in self._images:
            self._images[key] = None
            if (file := image_file(texture, as_srgb)) is not None:
                entry = {"bufferView": self._container.view(file[0]), "mimeType": f"image/{file[1]}"}
                self._images[key] = self._container.add("images", entry)
        return self._images[key]
