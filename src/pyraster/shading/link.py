"""Joins a recording's stages: which values pass between them, and in which registers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pyraster.errors import LimitError
from pyraster.shading import functions
from pyraster.shading.context import Context
from pyraster.shading.graph import Node, Scalar, ancestors
from pyraster.shading.interface import Interface, Place, Varying
from pyraster.shading.program import Program
from pyraster.shading.recording import CUTOFF, OPACITY, Recording
from pyraster.shading.schedule import schedule
from pyraster.shading.shader import MAX_ATTRIBUTES, MAX_VARYINGS, Linked
from pyraster.shading.values import Value

ALPHA_MODES = ("opaque", "mask", "blend", "add")  # in the order of PrAlphaMode


class _Slot(NamedTuple):
    """Up to four values that are interpolated together."""

    source: str
    interpolation: int
    origins: list[Any]


def link(
    recorded: Recording, alpha_mode: str, has_cutoff: bool, wanted: Sequence[str] = (), *, places: Mapping[str, Place]
) -> Linked:
    """`wanted` names the further outputs that a frame asks for. The others cost nothing."""
    graph = recorded.graph
    alpha = Value(recorded.color[3:]) * Value((graph.node("uniform", (), OPACITY),))
    discard = Value((recorded.discard,))
    if has_cutoff:
        discard |= alpha < Value((graph.node("uniform", (), CUTOFF),))
    outputs = [(*recorded.color[:3], alpha._scalars[0] if alpha_mode in ("blend", "add") else 1.0)]
    discards, is_glass = discard._scalars != (0.0,), bool(recorded.glass) and alpha_mode != "add"
    outputs += [discard._scalars] * discards
    if is_glass:
        outputs = [_as_film(outputs[0], recorded.glass[1]), *outputs[1:], recorded.glass[:1]]
        alpha_mode = "blend"
    named = {name: scalars for name, scalars in recorded.outputs if name in wanted}

    results = [scalar for output in (*outputs, *named.values()) for scalar in output]
    discard_leaves = [node for node in ancestors(discard._scalars) if not node.operands]
    leaves = discard_leaves + [node for node in ancestors(results) if not node.operands]
    used = {node.detail: node for node in leaves if node.operation == "varying"}
    slots = _slots(list(used))
    inputs: dict[Any, list[Node | None]] = {}
    for index, slot in enumerate(slots):
        for axis in (None, 0, 1):
            nodes = [used.get((origin, slot.interpolation, axis)) for origin in slot.origins]
            if any(nodes):
                inputs[index, axis] = nodes
    if any(node.operation == "coord" for node in leaves):
        inputs["coord"] = [graph.node("coord", (), i) for i in range(4)]
    fragment, firsts, output_registers = schedule(list(inputs.values()), outputs, recorded.uniform_count)
    registers = dict(zip(inputs, firsts, strict=True))

    passed = {index: slot.origins for index, slot in enumerate(slots) if slot.source == "vertex"}
    vertex, position, attributes, starts = _vertex_stages(recorded, list(passed.values()))
    sources = dict(zip(passed, starts, strict=False))
    varyings = [
        Varying(source, mode, len(origins), sources.get(i, -1), *(registers.get((i, a), -1) for a in (None, 0, 1)))
        for i, (source, mode, origins) in enumerate(slots)
    ]
    world_normal = starts[-1] if recorded.world_normal else -1
    rest = world_normal, registers.get("coord", -1), output_registers[1] if discards else -1
    interface = Interface(vertex, position, fragment, attributes, varyings, *rest, ALPHA_MODES.index(alpha_mode))
    if is_glass:
        interface = interface._replace(glass=output_registers[-1])
    if discards and not any(node.operation == "coord" for node in discard_leaves):
        program = schedule(list(inputs.values()), [(*discard._scalars, 0.0, 0.0, 0.0)], recorded.uniform_count)[0]
        count = len(_slots([node.detail for node in discard_leaves if node.operation == "varying"]))
        interface = interface._replace(cutout=program, cutout_varying_count=count)
    if named:
        program, _, starts = schedule(list(inputs.values()), [(0.0,) * 4, *named.values()], recorded.uniform_count)
        found = {name: (first, len(named[name])) for name, first in zip(named, starts[1:], strict=True)}
        interface = interface._replace(named=program, named_places=[found.get(name, (0, 0)) for name in wanted])
    returned = [(name, len(scalars)) for name, scalars in recorded.outputs]
    return Linked(interface._replace(returned=returned, places=places))


def _as_film(color: Sequence[Scalar], unhidden: Scalar) -> tuple[Scalar, ...]:
    """The colour and alpha that add as much light as `color`, and hide that share less of what is behind."""
    covered = functions.max(1 - Value((unhidden,)), 1e-4)
    return (*(Value(color[:3]) / covered)._scalars, *(Value(color[3:]) * covered)._scalars)


def _slots(used: list[tuple[Any, int, int | None]]) -> list[_Slot]:
    """Packs in the order of first use, which keeps a vector's components side by side."""
    slots: list[_Slot] = []
    for origin, interpolation in dict.fromkeys(detail[:2] for detail in used):
        source = "vertex" if isinstance(origin, Node) else origin[0]
        slot = next((slot for slot in reversed(slots) if slot[:2] == (source, interpolation)), None)
        if slot is None or (source == "vertex" and len(slot.origins) == 4):
            slots.append(slot := _Slot(source, interpolation, []))
        if source == "vertex":
            slot.origins.append(origin)
        else:
            slot.origins.extend((source, i) for i in range(len(slot.origins), origin[1] + 1))
    if len(slots) > MAX_VARYINGS:
        raise LimitError(f"a fragment shader may read {4 * MAX_VARYINGS} floats of varyings, in {MAX_VARYINGS} fours")
    return slots


def moves_vertices(recorded: Recording) -> bool:
    """False for the usual products of the built-in matrices, which the pipeline forms itself, in float64."""
    if not recorded.clip or "position" not in recorded.attribute_widths:
        return bool(recorded.clip)
    point = Value([*(recorded.graph.node("attribute", (), ("position", i)) for i in range(3)), 1.0])
    uniform = Context(recorded.graph).builtin
    if (uniform("mvp") @ point)._scalars == recorded.clip:
        return False
    projection, view, model, model_view = map(uniform, ("projection", "view", "model", "model_view"))
    usual = (
        lambda: projection @ (model_view @ point),
        lambda: projection @ model_view @ point,
        lambda: projection @ view @ model @ point,
        lambda: projection @ view @ (model @ point),
        lambda: projection @ (view @ (model @ point)),
    )
    reads_projection = any(node.detail == ("projection", 0) for node in ancestors(recorded.clip))
    return not (reads_projection and any(product()._scalars == recorded.clip for product in usual))  # type: ignore[no-untyped-call]


def _attributes(scalars: Sequence[Scalar]) -> dict[str, None]:
    return {node.detail[0]: None for node in ancestors(scalars) if node.operation == "attribute"}


def _vertex_stages(
    recorded: Recording, passed: list[Sequence[Scalar]]
) -> tuple[Program | None, Program | None, list[tuple[str, int, int, bool]], list[int]]:
    """The two programs, their attributes, and the first register of each of `passed` and then of the world normal."""
    if not recorded.clip:
        return None, None, [], []
    moves = moves_vertices(recorded)
    outputs = [
        recorded.clip if moves else (0.0,) * 4,
        *passed,
        *[recorded.world_normal] * bool(recorded.world_normal),
    ]
    moving = _attributes(outputs[0])
    names = list(moving | _attributes([scalar for output in outputs for scalar in output]))
    if len(names) > MAX_ATTRIBUTES:
        raise LimitError(f"a vertex shader may read {MAX_ATTRIBUTES} attributes, and this one reads {len(names)}")
    inputs = [
        [recorded.graph.node("attribute", (), (name, i)) for i in range(recorded.attribute_widths[name])]
        for name in names
    ]
    vertex, firsts, starts = schedule(inputs, outputs, recorded.uniform_count)
    position = schedule(inputs[: len(moving)], outputs[:1], recorded.uniform_count)[0] if moves else None
    attributes = [
        (name, first, len(nodes), name in moving) for name, first, nodes in zip(names, firsts, inputs, strict=True)
    ]
    return vertex, position, attributes, starts[1:]
