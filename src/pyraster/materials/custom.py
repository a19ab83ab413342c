"""Materials whose shaders the user writes."""

from __future__ import annotations

import contextlib
import inspect
import pickle
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self, Unpack, cast

from pyraster._color import Color
from pyraster.errors import ShaderError
from pyraster.geometry.vertex_data import Features
from pyraster.materials.base import Material, MaterialOptions
from pyraster.materials.surfaces import LambertMaterial
from pyraster.materials.texture import Texture
from pyraster.materials.uniforms import Uniforms, checked_uniform, split_uniforms
from pyraster.shading.graph import Node, fold
from pyraster.shading.link import link
from pyraster.shading.places import uniform_places
from pyraster.shading.recording import FIRST_UNIFORM, Recording, Signature, Stage, record
from pyraster.shading.shader import Linked, Shader

_ATTRIBUTE_WIDTHS = {"position": 3, "normal": 3, "uv": 2, "color": 4, "uv2": 2, "tangent": 4}


def _is_translucent(
    recorded: Recording, features: Features, floats: list[float], opaque_textures: list[bool]
) -> tuple[bool, frozenset[int]]:
    """False where alpha is 1 with these very uniforms, textures and vertex colours; and the uniforms that decide it."""
    deciding = set[int]()

    def known(node: Node) -> float | None:
        if node.operation == "uniform":
            deciding.add(node.detail)
            return floats[int(node.detail) - FIRST_UNIFORM]
        if node.operation == "result" and node.detail == 3:
            return 1.0 if opaque_textures[cast(Node, node.operands[0]).detail] else None
        is_vertex_alpha = node.operation == "attribute" and node.detail == ("color", 3)
        return 1.0 if is_vertex_alpha and not features.is_translucent else None

    alpha = fold(recorded.color[3], known)
    return (True, frozenset()) if alpha is None else (alpha < 1, frozenset(deciding))


def _takes_two(stage: Stage) -> bool:
    try:
        inspect.signature(stage).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # compiled functions may have no signature
        pass
    return True


class ShaderMaterial(Material):
    """A material drawn by two Python functions, which run once, at the first render. See `Material` for the options.

    Args:
        vertex: Takes the attributes and the uniforms; returns the clip position and a dict of varyings.
        fragment: Takes the varyings and the uniforms; returns a linear vec3 or vec4, or a dict that has it under
            "color" and floats or vectors under other names, which `render` can give as outputs.
        uniforms: Numbers, booleans, vectors, square matrices, lists of those, sRGB colours and textures, by name.
    """

    def __init__(
        self,
        vertex: Stage,
        fragment: Stage,
        uniforms: Mapping[str, Any] | None = None,
        **options: Unpack[MaterialOptions],
    ) -> None:
        for name, stage in (("vertex", vertex), ("fragment", fragment)):
            if not callable(stage):
                raise TypeError(f"{name} must be a Python function of two arguments, got {type(stage).__name__}")
            if not _takes_two(stage):
                raise TypeError(f"{name} must take two arguments, its inputs and the uniforms: {name}({name[0]}, u)")
        super().__init__(**options)
        self._stages: tuple[Stage, Stage] | None = vertex, fragment
        self._recordings: list[tuple[Signature, Recording]] = []
        self._chosen: dict[Hashable, Recording] = {}
        self._linked: dict[Hashable, Linked] = {}
        self.uniforms = {} if uniforms is None else uniforms

    @property
    def uniforms(self) -> Uniforms:
        return Uniforms(self._uniforms, self)

    @uniforms.setter
    def uniforms(self, values: Mapping[str, Any]) -> None:
        if not isinstance(values, Mapping):
            raise TypeError(f"uniforms must map names to values, got {type(values).__name__}")
        self._uniforms = {name: checked_uniform(name, value) for name, value in values.items()}
        self._changed()

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, _shaders={}, _uniforms=dict(self._uniforms))
        return other

    def __deepcopy__(self, memo: object) -> Self:
        """Functions, textures and the uniforms' values never change, so they are shared."""
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        """A lambda or a local function cannot be pickled, so its recorded program is stored instead."""
        stages = self._stages
        try:
            pickle.dumps(stages)
        except (pickle.PicklingError, AttributeError, TypeError):
            for width in (3, 4):
                with contextlib.suppress(ShaderError):
                    self._record(split_uniforms(self._uniforms)[0], {**_ATTRIBUTE_WIDTHS, "color": width})
            stages = None if self._recordings else stages
        return {
            **super().__getstate__(),
            "_stages": stages,
            "_chosen": {},
            "_linked": {},
            "_recordings": [] if stages else self._recordings,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_traces" in state:  # 0.1.0's name
            self._recordings = self.__dict__.pop("_traces")

    def _textures(self) -> Iterable[Texture]:
        return [value for value in self._uniforms.values() if isinstance(value, Texture)]

    def _cap_material(self, color: Color, **options: Any) -> Material:
        return LambertMaterial(color, **options)

    def _record(self, signature: Signature, widths: dict[str, int]) -> Recording:
        for known, recorded in self._recordings:
            if known == signature and all(widths.get(name, 0) == n for name, n in recorded.attribute_widths.items()):
                return recorded
        if self._stages is None:
            raise ShaderError(
                "this material was pickled without its functions, and its uniforms or attributes have changed in "
                "size: define the functions at the top level of a module, so that they pickle"
            )
        recorded = record(*self._stages, signature, widths)
        self._recordings.append((signature, recorded))
        return recorded

    def _recording_for(self, features: Features, signature: Signature) -> Recording:
        """The `color` attribute is RGB or RGBA as the geometry's is, unless the shader only works with the other."""
        widths = {**_ATTRIBUTE_WIDTHS, "color": features.color_width or 4, **dict(features.attributes)}
        key = signature, tuple(widths.items())
        if key not in self._chosen:
            try:
                self._chosen[key] = self._record(signature, widths)
            except ShaderError as error:
                try:
                    self._chosen[key] = self._record(signature, {**widths, "color": 3 if widths["color"] == 4 else 4})
                except ShaderError:
                    raise error from None
        return self._chosen[key]

    def _compile(self, features: Features, has_local_light: bool, outputs: tuple[str, ...] = ()) -> Shader:
        signature, floats, samplers, opaque = split_uniforms(dict(self._uniforms))
        recorded = self._recording_for(features, signature)
        is_translucent, deciding = False, frozenset[int]()
        if self.alpha_mode == "auto":
            is_translucent, deciding = _is_translucent(recorded, features, floats, opaque)
        alpha = self._alpha(is_translucent)
        key = id(recorded), *alpha, outputs, deciding
        if key not in self._linked:
            is_alpha = getattr(recorded.color[3], "operation", None) == "uniform"
            places = uniform_places(signature, deciding, is_alpha=is_alpha)
            self._linked[key] = link(recorded, *alpha, outputs, places=places)
        read = recorded.attribute_widths
        by_face = ("normal" in read and not features.has_normals) or ("color" in read and features.has_face_colors)
        return self._shader(self._linked[key], floats, samplers, by_face and features.corners == 3)
