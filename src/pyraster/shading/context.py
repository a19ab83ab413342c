"""The recording under way in this thread, which `sample`, `discard_if` and the lighting functions add to."""

from __future__ import annotations

import math
from contextvars import ContextVar
from dataclasses import dataclass, field

from pyraster.errors import ShaderError
from pyraster.shading.graph import Graph, Scalar
from pyraster.shading.schedule import BUILTINS
from pyraster.shading.values import Value

SMOOTH, FLAT, NOPERSPECTIVE = range(3)  # as in PrInterpolation


@dataclass(eq=False, repr=False)
class Context:
    graph: Graph = field(default_factory=Graph)
    in_fragment: bool = False
    discard: Scalar = 0.0
    glass: tuple[Scalar, ...] = ()  # as in Recording
    derivatives: tuple[dict[Scalar, Scalar], dict[Scalar, Scalar]] = field(default_factory=lambda: ({}, {}))

    def builtin(self, name: str) -> Value:
        shape = BUILTINS[name]
        return Value((self.graph.node("builtin", (), (name, i)) for i in range(math.prod(shape))), shape)


@dataclass(eq=False, repr=False)
class TextureUniform:
    """A texture, as a shader sees it. Pass it to `sample`."""

    _index: int
    _mapping: tuple[Value, Value] | None  # the rows of a 2x3 matrix for the coordinates
    _is_opaque: bool
    _size: Value | None

    def __repr__(self) -> str:
        return "a texture, to be read with sample()"


@dataclass(eq=False, repr=False)
class Interpolated:
    """A varying that is not interpolated in perspective."""

    value: Value
    interpolation: int

    def __repr__(self) -> str:
        return "flat() or noperspective(), which must go around the whole of a varying that a vertex shader returns"


CURRENT: ContextVar[Context] = ContextVar("pyraster shader")


def current(user: str, *, fragment_only: bool = False) -> Context:
    context = CURRENT.get(None)
    if context is None:
        raise ShaderError(f"{user} can only be called from a ShaderMaterial's functions")
    if fragment_only and not context.in_fragment:
        raise ShaderError(f"{user} can only be called from a fragment shader, not a vertex shader")
    return context
