"""glTF's metallic-roughness material."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from pyraster.compat.pyrender._fields import Field, Named, color, flag, fraction, one_of
from pyraster.compat.pyrender.constants import TexFlags
from pyraster.compat.pyrender.texture import Texture


def _texture(channels: str) -> Field[Texture | None]:
    def check(name: str, value: Any) -> Texture | None:
        return value if value is None or isinstance(value, Texture) else Texture(source=value, source_channels=channels)

    return Field(check)


class Material(Named):
    """The base of `MetallicRoughnessMaterial`. Each texture is a `Texture`, an array or a Pillow image."""

    normalTexture, occlusionTexture, emissiveTexture = _texture("RGB"), _texture("R"), _texture("RGB")
    emissiveFactor = Field(color(0.0, 0.0, 0.0))
    alphaMode = Field(one_of(("OPAQUE", "MASK", "BLEND"), "OPAQUE"))
    alphaCutoff = Field(fraction(0.5))
    doubleSided, smooth, wireframe = Field(flag), Field(flag), Field(flag)

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: ArrayLike | None = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
    ) -> None:
        if not isinstance(self, MetallicRoughnessMaterial):
            raise NotImplementedError(f"{type(self).__name__} cannot be drawn: use MetallicRoughnessMaterial")
        self.name, self.normalTexture, self.occlusionTexture = name, normalTexture, occlusionTexture
        self.emissiveTexture, self.emissiveFactor = emissiveTexture, emissiveFactor
        self.alphaMode, self.alphaCutoff = alphaMode, alphaCutoff
        self.doubleSided, self.smooth, self.wireframe = doubleSided, smooth, wireframe


class MetallicRoughnessMaterial(Material):
    """By default a white, rough metal."""

    baseColorFactor = Field(color(1.0, 1.0, 1.0, 1.0))
    baseColorTexture, metallicRoughnessTexture = _texture("RGBA"), _texture("GB")
    metallicFactor, roughnessFactor = Field(fraction(1.0)), Field(fraction(1.0))

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: ArrayLike | None = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        baseColorFactor: ArrayLike | None = None,
        baseColorTexture: Any = None,
        metallicFactor: float = 1.0,
        roughnessFactor: float = 1.0,
        metallicRoughnessTexture: Any = None,
    ) -> None:
        maps = normalTexture, occlusionTexture, emissiveTexture
        super().__init__(name, *maps, emissiveFactor, alphaMode, alphaCutoff, doubleSided, smooth, wireframe)
        self.baseColorFactor, self.baseColorTexture = baseColorFactor, baseColorTexture
        self.metallicFactor, self.roughnessFactor = metallicFactor, roughnessFactor
        self.metallicRoughnessTexture = metallicRoughnessTexture

    def _maps(self) -> tuple[Texture | None, ...]:
        return (
            self.baseColorTexture,
            self.metallicRoughnessTexture,
            self.normalTexture,
            self.occlusionTexture,
            self.emissiveTexture,
        )

    @property
    def textures(self) -> set[Texture]:
        return {texture for texture in self._maps() if texture}

    @property
    def tex_flags(self) -> int:
        bits = TexFlags.BASE_COLOR, TexFlags.METALLIC_ROUGHNESS, TexFlags.NORMAL, TexFlags.OCCLUSION, TexFlags.EMISSIVE
        return sum(bit for bit, texture in zip(bits, self._maps(), strict=True) if texture)

    @property
    def is_transparent(self) -> bool:
        cutoff = {"OPAQUE": 0, "MASK": self.alphaCutoff, "BLEND": 1}[self.alphaMode]
        texture = self.baseColorTexture
        return bool(self.baseColorFactor[3] < cutoff or (texture and texture.is_transparent(cutoff)))


class SpecularGlossinessMaterial(Material):
    """Can be imported, but making one raises `NotImplementedError`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__()
