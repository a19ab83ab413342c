"""How a texture is filtered and wrapped."""

from __future__ import annotations

from pyraster.compat.pyrender._fields import Field, Named, one_of
from pyraster.compat.pyrender.constants import GLTF
from pyraster.materials.texture import GL_FILTERS

_WRAPS = {GLTF.REPEAT: "repeat", GLTF.CLAMP_TO_EDGE: "clamp", GLTF.MIRRORED_REPEAT: "mirror"}


class Sampler(Named):
    """Its values are members of `GLTF`. Without filters it is trilinear."""

    magFilter = Field(one_of([GLTF.NEAREST, GLTF.LINEAR], None))
    minFilter = Field(one_of(GL_FILTERS, None))
    wrapS = Field(one_of(_WRAPS, GLTF.REPEAT))
    wrapT = Field(one_of(_WRAPS, GLTF.REPEAT))

    def __init__(
        self,
        name: str | None = None,
        magFilter: int | None = None,
        minFilter: int | None = None,
        wrapS: int = GLTF.REPEAT,
        wrapT: int = GLTF.REPEAT,
    ) -> None:
        self.name, self.magFilter, self.minFilter, self.wrapS, self.wrapT = name, magFilter, minFilter, wrapS, wrapT

    def _options(self) -> tuple[str, str | None, tuple[str, str], str]:
        """A pyraster texture's filter, mipmaps, wrap and magnify."""
        magnify = "nearest" if self.magFilter == GLTF.NEAREST else "linear"
        return (
            *GL_FILTERS[self.minFilter or GLTF.LINEAR_MIPMAP_LINEAR],
            (_WRAPS[self.wrapS], _WRAPS[self.wrapT]),
            magnify,
        )
