"""The state that every material has, and the way from a material to the shader that draws it."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterable
from typing import Any, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks, _memory
from pyraster._attributes import WarnsOfMistakes
from pyraster._color import Color
from pyraster._signatures import FullSignature
from pyraster._threads import share_out
from pyraster.geometry.vertex_data import Features
from pyraster.materials.clipping import Cut, Planes, checked_planes, optional_color
from pyraster.materials.properties import NumericSetting, Setting
from pyraster.materials.texture import Texture
from pyraster.materials.texture_image import Pixels
from pyraster.shading.shader import Linked, Shader
from pyraster.shading.texels import Sampler

SIDES = ("both", "front", "back")  # in the order of PrSide
ALPHA_MODES = ("auto", "opaque", "mask", "blend", "add")


def fraction(name: str, value: object) -> float:
    return _checks.number(name, value, 0, 1)


class PlainOptions(TypedDict, total=False):
    """The keywords of `Material` that have the same default in every kind."""

    opacity: float
    alpha_cutoff: float | None
    side: str
    depth_test: bool
    wireframe: bool
    clip_planes: ArrayLike | None
    cap_color: Color | None
    name: str | None


class MaterialOptions(PlainOptions, total=False):
    """All the keywords of `Material`."""

    depth_write: bool
    casts_shadows: bool
    alpha_mode: str


class Material(WarnsOfMistakes):
    """The base of all materials. Every argument is also a property that can be set.

    Args:
        opacity: Multiplies alpha; from 0 to 1.
        alpha_cutoff: Pixels whose alpha is below this are not drawn, unless `alpha_mode` is "opaque".
        side: Which faces are drawn: "both", "front" or "back".
        depth_test: False draws over everything else.
        depth_write: False hides nothing behind the surface.
        wireframe: Draws the triangles' edges only.
        casts_shadows: False lets all light through, as a lamp's bulb or a sky dome should.
        alpha_mode: "opaque" ignores alpha, "mask" cuts out (at 0.5 if there is no cutoff), "blend" covers what is
            behind in part and "add" adds to it. "auto" is "mask" with a cutoff, "blend" with any alpha below 1, and
            otherwise "opaque".
        clip_planes: Up to eight (a, b, c, d). Only what has ax + by + cz + d >= 0 for each, in the world, is drawn.
        cap_color: Fills the cut through a closed mesh.
        name: For your own use, and for saved files.
    """

    __signature__ = FullSignature()
    opacity = NumericSetting(fraction, uniform=".opacity")
    alpha_cutoff = NumericSetting(
        lambda name, value: None if value is None else _checks.number(name, value, 0),
        uniform=".alpha_cutoff",
        neutral=0,
    )
    side = Setting(lambda name, value: _checks.choice(name, value, SIDES))
    depth_test = Setting(_checks.boolean)
    depth_write = Setting(_checks.boolean)
    wireframe = Setting(_checks.boolean)
    casts_shadows = Setting(_checks.boolean)
    alpha_mode = Setting(lambda name, value: _checks.choice(name, value, ALPHA_MODES))
    clip_planes = Setting(checked_planes)
    cap_color = Setting(optional_color)
    _clip_planes: Planes = ()  # a pickle from 0.1.0 has neither
    _cap_color = None

    def __init__(
        self,
        *,
        opacity: float = 1,
        alpha_cutoff: float | None = None,
        side: str = "both",
        depth_test: bool = True,
        depth_write: bool = True,
        wireframe: bool = False,
        casts_shadows: bool = True,
        alpha_mode: str = "auto",
        clip_planes: ArrayLike | None = None,
        cap_color: Color | None = None,
        name: str | None = None,
    ) -> None:
        self.opacity = opacity
        self.alpha_cutoff = alpha_cutoff
        self.side = side
        self.depth_test = depth_test
        self.depth_write = depth_write
        self.wireframe = wireframe
        self.casts_shadows = casts_shadows
        self.alpha_mode = alpha_mode
        if clip_planes is not None or cap_color is not None:
            self.clip_planes, self.cap_color = clip_planes, cap_color
        self.name = None if name is None else _checks.instance("name", name, str)

    def copy(self) -> Self:
        """A material with the same settings, which can be changed apart from this one. Textures are shared."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_shaders": {}}

    def _changed(self) -> None:
        # The dict is replaced, not cleared: a compilation in another thread then stores its stale result in the old.
        self._shaders: dict[Hashable, Shader] = {}

    def _textures(self) -> Iterable[Texture]:
        """The textures in use, without decoding them."""
        return ()

    def _convert_textures(self, threads: int) -> None:
        """Builds the atlases that `_compile` will need."""
        for texture in self._textures():
            texture._sampler(True, threads)

    def _compile(self, features: Features, has_local_light: bool, outputs: tuple[str, ...] = ()) -> Shader:
        """`has_local_light` says that the light depends on where a surface is, not only on how it faces.

        `outputs` are those that the frame asks of shaders by name.
        """
        raise TypeError(f"{type(self).__name__} cannot be drawn: use a kind of material, such as StandardMaterial")

    def _hides_clear(self) -> bool:
        """Whether nothing shows where alpha is 0."""
        return self.alpha_mode != "opaque" and (self.alpha_cutoff != 0 or self.alpha_mode in ("blend", "add"))

    def _alpha(self, is_translucent: bool) -> tuple[str, bool]:
        """The alpha mode, with "auto" resolved, and whether there is a cutoff."""
        mode = self.alpha_mode
        if mode == "auto":
            mode = (
                "mask" if self.alpha_cutoff is not None else "blend" if is_translucent or self.opacity < 1 else "opaque"
            )
        return mode, mode == "mask" or (mode != "opaque" and self.alpha_cutoff is not None)

    def _shader(self, linked: Linked, floats: list[float], samplers: list[Sampler], by_face: bool = False) -> Shader:
        uniforms = [self.opacity, 0.5 if self.alpha_cutoff is None else self.alpha_cutoff, *floats]
        # A wire's width is in pixels, so it has no size in the scene to cast a shadow with.
        casts = self.casts_shadows and self.depth_test and self.depth_write and not self.wireframe
        state = SIDES.index(self.side), self.depth_test, self.depth_write, self.wireframe, casts
        _memory.watch(self, 4 * len(uniforms))
        return Shader(linked, uniforms, tuple(samplers), *state, by_face, self._cut(), self._scalar())

    def _cut(self) -> Cut | None:
        if not (planes := self._clip_planes):
            return None
        if (color := self.cap_color) is None:
            return Cut(np.array(planes), ())
        others = [planes[:i] + planes[i + 1 :] for i in range(len(planes))]
        shared = {name: getattr(self, name) for name in ("depth_test", "depth_write", "casts_shadows")}
        return Cut(np.array(planes), tuple(self._cap_material(color, clip_planes=each, **shared) for each in others))

    def _cap_material(self, color: Color, **options: Any) -> Material:
        """A plain material for the caps, lit as this one is."""
        raise TypeError(f"{type(self).__name__} cannot have a cap_color")

    def _scalar(self) -> tuple[str, tuple[float, float] | None] | None:
        """The name and the limits of the attribute that the material shows, if it shows one."""
        return None


def prepare_textures(materials: Iterable[Material], threads: int) -> None:
    """Decodes side by side the images that have not been used yet, and then converts them."""
    pending = [
        (material, texture._pixels)
        for material in dict.fromkeys(materials)
        for texture in material._textures()
        if not texture._pixels.is_ready
    ]
    # The largest is taken first, so that the threads end together.
    images = sorted(dict.fromkeys(pixels for _, pixels in pending), key=Pixels.file_bytes, reverse=True)
    if min(len(images), threads) > 1:
        share_out(lambda number: images[number].decode_ahead(), len(images), threads)
    for material in dict.fromkeys(material for material, _ in pending):
        material._convert_textures(threads)
