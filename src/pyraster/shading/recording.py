"""Runs a material's Python functions once, on symbols, and records what they compute."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from pyraster.errors import ShaderError
from pyraster.shading import functions
from pyraster.shading.blame import located
from pyraster.shading.context import CURRENT, FLAT, SMOOTH, Context, Interpolated, TextureUniform
from pyraster.shading.graph import Graph, Node, Scalar, ancestors, is_uniform
from pyraster.shading.schedule import BUILTINS
from pyraster.shading.shader import SOURCES
from pyraster.shading.values import MissingName, Value, array_of, as_value, vector_of

OPACITY, CUTOFF, FIRST_UNIFORM = range(3)  # places among a material's floats

Stage: TypeAlias = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class TextureKind:
    is_mapped: bool  # its floats start with a 2x3 matrix for the coordinates
    is_opaque: bool
    is_sized: bool = False  # they end with its width and height


# Each uniform's name, with its shape or its kind of texture.
Signature: TypeAlias = tuple[tuple[str, tuple[int, ...] | TextureKind], ...]


@dataclass
class Recording:
    graph: Graph
    clip: tuple[Scalar, ...]  # empty without a vertex shader
    world_normal: tuple[Scalar, ...]  # or empty
    color: tuple[Scalar, ...]
    discard: Scalar
    uniform_count: int
    attribute_widths: dict[str, int]  # of those that the shader asked for; 0 for one that was not there
    outputs: tuple[tuple[str, tuple[Scalar, ...]], ...]  # what the fragment shader returns beside its colour, by name
    # Empty, or two shares of what lies behind glass: of the background, which the colour leaves out; and of everything,
    # where there is no backdrop to read.
    glass: tuple[Scalar, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """Nodes are stored as a flat list, because pickle would recurse along every chain."""
        numbers = {node: [i] for i, node in enumerate(list(self.graph.nodes.values()))}
        rows = [_replaced((node.operation, node.operands, node.detail), Node, numbers.__getitem__) for node in numbers]
        scalars = self.clip, self.world_normal, self.color, self.discard, self.outputs, self.glass
        return _restore, (
            rows,
            _replaced(scalars, Node, numbers.__getitem__),
            self.uniform_count,
            self.attribute_widths,
        )


def _replaced(value: Any, kind: type, replace: Callable[[Any], Any]) -> Any:
    """Nested tuples, with each member of one type replaced."""
    if isinstance(value, tuple):
        return tuple(_replaced(part, kind, replace) for part in value)
    return replace(value) if isinstance(value, kind) else value


def _restore(rows: list[Any], scalars: Any, uniform_count: int, attribute_widths: dict[str, int]) -> Recording:
    graph, nodes = Graph(), list[Node]()

    def resolved(value: Any) -> Any:
        return _replaced(value, list, lambda number: nodes[number[0]])

    for row in rows:
        nodes.append(graph.node(*resolved(row)))
    clip, world_normal, color, discard, *rest = resolved(scalars)
    outputs, glass = rest or ((), ())  # 0.1.0 stored neither
    return Recording(graph, clip, world_normal, color, discard, uniform_count, attribute_widths, outputs, glass)


class _Inputs:
    """The `v`, `f` or `u` of a shader: its members are made when they are first read."""

    def __init__(
        self, kind: str, names: Collection[str], make: Callable[[str], Any], asked: list[str] | None = None
    ) -> None:
        self.__kind, self.__names, self.__make = kind, names, make
        self.__asked = [] if asked is None else asked

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            import difflib

            close = difflib.get_close_matches(str(name), self.__names, 1)
            hint = f"did you mean {close[0]!r}? " if close else ""
            raise MissingName(f"there is no {self.__kind} {name!r}: {hint}the choices are {', '.join(self.__names)}")
        return self.__make(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Inputs")):
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_Inputs"):
            raise ShaderError(f"the {self.__kind} {name!r} cannot be assigned: use a variable, and return the results")
        super().__setattr__(name, value)

    __setitem__ = __setattr__

    def __contains__(self, name: str) -> bool:
        self.__asked.append(name)
        return name in self.__names


def record(
    vertex: Stage | None, fragment: Stage, signature: Signature, attribute_widths: Mapping[str, int]
) -> Recording:
    """Without a vertex shader, the fragment shader reads the varyings that the pipeline provides (`SOURCES`)."""
    context = Context()
    token = CURRENT.set(context)
    try:
        return _record(context, vertex, fragment, signature, attribute_widths)
    finally:
        CURRENT.reset(token)


def _record(
    context: Context, vertex: Stage | None, fragment: Stage, signature: Signature, widths: Mapping[str, int]
) -> Recording:
    graph, asked = context.graph, list[str]()
    own, uniform_count = _uniforms(graph, signature)
    uniforms = _Inputs(
        "uniform", list(own | BUILTINS), lambda name: own[name] if name in own else context.builtin(name)
    )

    def attribute(name: str) -> Value:
        return Value(graph.node("attribute", (), (name, i)) for i in range(widths[name]))

    def fragment_input(name: str) -> Value:
        if name in varyings:
            value, mode = varyings[name].value, varyings[name].interpolation
            scalars = (x if is_uniform(x) else graph.node("varying", (), (x, mode, None)) for x in value._scalars)
            return Value(scalars, value._shape)
        if name == "coord":
            return Value(graph.node("coord", (), i) for i in range(4))
        mode = FLAT if name == "front_facing" else SMOOTH
        return Value(graph.node("varying", (), ((name, i), mode, None)) for i in range(SOURCES[name][1]))

    clip, varyings = (), dict[str, Interpolated]()
    if vertex:
        clip, varyings = _run(vertex, _Inputs("attribute", widths, attribute, asked), uniforms, _vertex_result)
    context.in_fragment = True
    names = [*varyings, "front_facing"] if vertex else [name for name in SOURCES if name != "vertex"]
    color, outputs = _run(fragment, _Inputs("varying", [*names, "coord"], fragment_input), uniforms, _fragment_result)
    world_normal = varyings["world_normal"].value._scalars if "world_normal" in varyings else ()
    read = {name: widths.get(name, 0) for name in asked}
    return Recording(graph, clip, world_normal, color, context.discard, uniform_count, read, outputs, context.glass)


def float_count(kind: tuple[int, ...] | TextureKind) -> int:
    return 6 * kind.is_mapped + 2 * kind.is_sized if isinstance(kind, TextureKind) else math.prod(kind)


def _uniforms(graph: Graph, signature: Signature) -> tuple[dict[str, Any], int]:
    values: dict[str, Any] = {}
    count, textures = FIRST_UNIFORM, 0
    for name, kind in signature:
        is_texture = isinstance(kind, TextureKind)
        size = float_count(kind)
        scalars = [graph.node("uniform", (), count + i) for i in range(size)]
        if isinstance(kind, TextureKind):
            mapping = (Value(scalars[:3]), Value(scalars[3:6])) if kind.is_mapped else None
            values[name] = TextureUniform(
                textures, mapping, kind.is_opaque, Value(scalars[-2:]) if kind.is_sized else None
            )
        else:
            values[name] = array_of(scalars, kind)
        count, textures = count + size, textures + is_texture
    return values, count


def _vertex_result(result: Any) -> tuple[tuple[Scalar, ...], dict[str, Interpolated]]:
    clip, given = result if isinstance(result, tuple) and len(result) == 2 else (result, {})
    if result is None or not isinstance(given, Mapping):
        raise ShaderError("a vertex shader must return the clip position and a dict of varyings")
    varyings = {}
    for name, value in given.items():
        if not isinstance(name, str) or name in ("coord", "front_facing"):
            raise ShaderError(f"a varying's name must be text, and not coord or front_facing, got {name!r}")
        varyings[name] = value if isinstance(value, Interpolated) else Interpolated(as_value(value), SMOOTH)
    if "world_normal" in varyings:
        vector_of("the varying world_normal", varyings["world_normal"].value, 3)
    position = vector_of("the clip position that a vertex shader returns", clip, 4)._scalars
    _check_own([*position, *(scalar for varying in varyings.values() for scalar in varying.value._scalars)])
    return position, varyings


def _fragment_result(result: Any) -> tuple[tuple[Scalar, ...], tuple[tuple[str, tuple[Scalar, ...]], ...]]:
    if result is None:
        raise ShaderError("a fragment shader must return a vec3 or a vec4, got None")
    given = dict(result) if isinstance(result, Mapping) else {"color": result}
    if "color" not in given:
        raise ShaderError(f'a fragment shader that returns a dict must have its colour under "color", got {[*given]}')
    color = vector_of("the colour that a fragment shader returns", given.pop("color"), 3, 4)
    scalars = (color if len(color) == 4 else functions.vec4(color, 1))._scalars
    outputs = tuple(_named_output(name, value) for name, value in given.items())
    _check_own([*scalars, CURRENT.get().discard, *(scalar for _, values in outputs for scalar in values)])
    return scalars, outputs


def _named_output(name: object, given: Any) -> tuple[str, tuple[Scalar, ...]]:
    if not isinstance(name, str) or not name.isidentifier():
        raise ShaderError(f"the name of a fragment shader's output must be an identifier, got {name!r}")
    value = as_value(given)
    if len(value._shape) > 1 or len(value._scalars) > 4:
        raise ShaderError(f"the output {name!r} must be a float or a vector: return a matrix's rows one by one")
    return name, value._scalars


def _check_own(scalars: list[Scalar]) -> None:
    """Refuses a value from another shader or stage, which a closure or a global can carry over."""
    context = CURRENT.get()
    context.graph.check_own(scalars)
    if context.in_fragment and any(node.operation == "attribute" for node in ancestors(scalars)):
        raise ShaderError("a value was kept from the vertex shader: return it from there as a varying")


def _run(stage: Stage, inputs: _Inputs, uniforms: _Inputs, check: Callable[[Any], Any]) -> Any:
    """Calls a user's function, and says where in their code a mistake was made."""
    try:
        return check(stage(inputs, uniforms))
    except MemoryError:
        raise
    except Exception as error:
        raise located(error, stage) from None
