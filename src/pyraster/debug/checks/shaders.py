"""Shaders and cameras that use a matrix wrongly. Each shader is run on a few values, with its matrices swapped."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pyraster.debug.findings import Finding, vector
from pyraster.debug.shot import Shot
from pyraster.materials.custom import ShaderMaterial
from pyraster.materials.uniforms import split_uniforms
from pyraster.math.vector3 import Floats
from pyraster.shading.graph import Node, Scalar, ancestors
from pyraster.shading.program import OPERATIONS, evaluate
from pyraster.shading.recording import FIRST_UNIFORM, TextureKind

_MEANINGS = {  # the transforms that each built-in matrix contains
    "model": {"model"},
    "view": {"view"},
    "projection": {"projection"},
    "model_view": {"model", "view"},
    "view_projection": {"view", "projection"},
    "mvp": {"model", "view", "projection"},
    "camera_position": {"view"},
}
_UNEVEN = 1.01  # the ratio of the largest stretch to the least
# Stands in for a projection. It is symmetric, so it serves row vectors too, and no two of its rows are alike.
_TEST_PROJECTION = np.array([[5.0, 1, -1, 2], [1, 6, 2, -1], [-1, 2, 7, 1], [2, -1, 1, 8]])
_TEST_POINTS = np.array([(0.9, 0.2, 0.6), (0.1, 0.7, 0.95), (0.35, 0.05, 0.15)])  # in the unit cube
_USUAL = "Return u.mvp @ sl.vec4(v.position, 1.0), which is u.projection @ u.view @ u.model @ the point."


def transposed_projection(shot: Shot) -> Iterator[Finding]:
    matrix = getattr(shot.camera, "projection", None)
    if matrix is None:
        return
    is_perspective = matrix[3, 3] == 0 and abs(matrix[2, 3]) == 1 and not matrix[:2, 3].any()
    is_perspective &= abs(matrix[3, 2]) != 1 or (matrix[2, :2].any() and not matrix[:2, 2].any())
    is_orthographic = matrix[:, 3].tolist() == [0, 0, 0, 1] and matrix[3, :3].any()
    if is_perspective or is_orthographic:
        yield Finding(
            "transposed-matrix",
            shot.camera,
            f"The projection of {shot.camera!r} is transposed: its last row is {vector(matrix[3])} and its last column "
            f"{vector(matrix[:, 3])}. Matrices here act on column vectors: assign camera.projection.T.",
        )


class _Program:
    """A draw's recorded shaders, with its uniforms by name."""

    def __init__(self, shot: Shot, index: int, material: ShaderMaterial) -> None:
        given = dict(material.uniforms)
        signature = split_uniforms(given)[0]
        self.recording = material._recording_for(shot.probe.geometries[shot.states["part"][index]].features, signature)
        self.uniforms = shot.uniforms(index)
        known = {**self.uniforms, "view_projection": self.uniforms["projection"] @ self.uniforms["view"]}
        self.meanings = {name: _MEANINGS.get(name, set()) for name in self.uniforms}
        self._places: list[Any] = [None] * FIRST_UNIFORM
        for name, kind in signature:
            floats = split_uniforms({name: given[name]})[1]
            value = self.uniforms[name] = np.reshape(floats, -1 if isinstance(kind, TextureKind) else kind)
            self._places += [(name, i) for i in range(value.size)]
            # A user may pass the camera's matrices as uniforms of their own.
            same = [each for each in _MEANINGS if _same(value, known[each]) or _same(value.T, known[each])]
            self.meanings[name] = set().union(*(_MEANINGS[each] for each in same))

    def _place(self, node: Node) -> Any:
        return (
            node.detail
            if node.operation == "builtin"
            else self._places[node.detail]
            if node.operation == "uniform"
            else None
        )

    def reads(self, outputs: Iterable[Scalar]) -> list[str]:
        return list({place[0]: None for node in ancestors(outputs, _sources) if (place := self._place(node))})

    def run(
        self, outputs: Iterable[Scalar], uniforms: dict[str, Floats], inputs: dict[str, Any]
    ) -> dict[Scalar, float]:
        """Every value on the way to `outputs`. Textures, lighting and other inputs count as 0.5."""
        values: dict[Scalar, float] = {}
        for node in ancestors(outputs, _sources):
            operands = [values[each] if isinstance(each, Node) else each for each in _sources(node)]
            if place := self._place(node):
                values[node] = float(uniforms[place[0]].flat[place[1]])
            elif node.operation == "attribute" and node.detail[0] in inputs:
                values[node] = float(inputs[node.detail[0]][node.detail[1]])
            elif node.operation == "varying" and operands:
                values[node] = operands[0]
            elif operands and node.operation != "result" and not node.is_call:
                values[node] = evaluate(OPERATIONS[node.operation].opcode, *operands)
            else:
                values[node] = 0.5
        return values

    def clip(self, points: Floats, changes: dict[str, Floats]) -> Floats:
        runs = (self.run(self.recording.clip, self.uniforms | changes, {"position": point}) for point in points)
        return np.array([[values.get(scalar, scalar) for scalar in self.recording.clip] for values in runs])


def _sources(node: Node) -> tuple[Scalar, ...]:
    """A node's operands. For a varying, that is the value which the vertex stage gave it."""
    return (node.detail[0],) if node.operation == "varying" and isinstance(node.detail[0], Node) else node.operands


def _same(a: Floats, b: Floats) -> bool:
    return a.shape == b.shape and bool(np.abs(a - b).max() <= 1e-4 * np.abs(b).max())


def _shaded(shot: Shot, wanted: Any) -> Iterator[tuple[int, ShaderMaterial]]:
    """One of the wanted draws for each `ShaderMaterial`: the farthest from the origin, where mistakes show most."""
    is_custom = np.array([isinstance(material, ShaderMaterial) for material in shot.probe.materials])
    seen = set()
    draws = np.flatnonzero(is_custom[shot.states["part"]] & wanted)
    for index in draws[np.argsort(-np.abs(shot.states["model"][draws, :, 3]).sum(axis=1), kind="stable")].tolist():
        if isinstance(material := shot.material(index), ShaderMaterial) and material not in seen:
            seen.add(material)
            yield index, material


def _each_user(shot: Shot, material: ShaderMaterial, wanted: Any, code: str, message: str) -> Iterator[Finding]:
    uses = np.array([other is material for other in shot.probe.materials])[shot.states["part"]] & wanted
    for start in shot.starts[np.unique(shot.owners[uses])].tolist():
        yield Finding(code, shot.nodes[start], f"The shader of {shot.nodes[start]!r} {message}")


def misplaced_vertices(shot: Shot) -> Iterator[Finding]:
    moves = shot.states["moves_vertices"]
    for index, material in _shaded(shot, moves):
        program = _Program(shot, index, material)
        read = program.reads(program.recording.clip)
        if mistake := _zero_w(program, read):
            yield from _each_user(shot, material, moves, "zero-w", mistake)
            continue
        if mistake := _transposition(shot.states[index], program, read):
            yield from _each_user(shot, material, moves, "transposed-matrix", mistake)
            continue
        missing = [part for part in ("view", "projection") if not any(part in program.meanings[name] for name in read)]
        if missing and not _fills_screen(shot, index):
            used = ", ".join(f"u.{name}" for name in read if program.uniforms[name].ndim == 2) or "no matrix"
            message = f"leaves out the camera's {' and '.join(missing)}: its clip position uses {used}. {_USUAL}"
            yield from _each_user(shot, material, moves, "ignores-camera", message)


def _fills_screen(shot: Shot, index: int) -> bool:
    """A backdrop or a picture effect is meant to ignore the camera."""
    return bool(shot.tallies["primitives"][index] <= 2 and shot.tallies["fragments"][index] == shot.width * shot.height)


def _zero_w(program: _Program, read: list[str]) -> str | None:
    """Runs the shader with test matrices, since under the real ones float32 cannot tell far away from infinity.

    A sky box that sets its own depth, as with `.xyww`, gives no projected direction, so it is not reported.
    """
    placing = [name for name in read if program.meanings[name] and program.uniforms[name].shape == (4, 4)]
    projecting = [name for name in placing if "projection" in program.meanings[name]]
    tests = {name: _TEST_PROJECTION if name in projecting else np.eye(4) for name in placing}
    clip = program.clip(_TEST_POINTS, tests)
    unprojected = clip @ np.linalg.inv(_TEST_PROJECTION) if projecting else clip
    if (np.abs(unprojected[:, 3]) < 1e-5 * np.abs(unprojected).max(axis=1)).all():
        return (
            "gives its vertices w = 0, as in sl.vec4(v.position, 0). The 0 makes each a direction: no translation "
            f"moves it, and it is projected as if infinitely far away. A point has w = 1. {_USUAL}"
        )
    if [name for name in placing if "model" in program.meanings[name]] == ["model"]:
        offset, moved = program.uniforms["model"][:3, 3], np.eye(4)
        moved[:3, 3] = 1, 2, 3
        if offset.any() and np.array_equal(program.clip(_TEST_POINTS, tests | {"model": moved}), clip):
            return (
                f"drops the translation of u.model, {vector(offset)}, as the 0 in u.model @ sl.vec4(v.position, 0) "
                f"does, or a cut to sl.mat3. A point has w = 1. {_USUAL}"
            )
    return None


def _transposition(state: Any, program: _Program, read: list[str]) -> str | None:
    points = state["low"] + _TEST_POINTS * (state["high"] - state["low"])
    usual = np.column_stack([points, np.ones(len(points))]) @ program.uniforms["mvp"].T
    unprojection = np.linalg.inv(program.uniforms["projection"])[3]

    def is_projected(clip: Floats) -> bool:
        """Whether these are the projection of any points at all, however they were moved before."""
        return bool((np.abs(clip @ unprojection - 1) <= 1e-4 + 1e-5 * np.abs(clip) @ np.abs(unprojection)).all())

    actual = program.clip(points, {})
    if _same(actual, usual):
        return None

    def mends(changes: dict[str, Floats]) -> bool:
        clip = program.clip(points, changes)
        return _same(clip, usual) or (is_projected(clip) and not is_projected(actual))

    matrices = [name for name in read if program.uniforms[name].shape == (4, 4)]
    for names in [*([name] for name in matrices), *[matrices] * (len(matrices) > 1)]:
        if mends({name: program.uniforms[name].T for name in names}):
            return (
                f"uses the transpose of {' and '.join(f'u.{name}' for name in names)}, which takes the vertex "
                f"{vector(points[0])} to {vector(actual[0])} in clip space. Matrices here act on column vectors: write "
                "matrix @ point, not point @ matrix, and pass matrices with the translation in the last column."
            )
    placing = [name for name in matrices if program.meanings[name]][:3]
    for order in list(itertools.permutations(placing))[1:]:
        if mends({name: program.uniforms[other] for name, other in zip(placing, order, strict=True)}):
            return (
                f"multiplies its matrices in the wrong order, as code for row vectors would, which takes the vertex "
                f"{vector(points[0])} to {vector(actual[0])} in clip space. {_USUAL}"
            )
    return None


def wrong_normals(shot: Shot) -> Iterator[Finding]:
    if not any(isinstance(material, ShaderMaterial) for material in shot.probe.materials):
        return
    stretches = np.linalg.svd(np.nan_to_num(shot.states["model"][:, :, :3]), compute_uv=False)
    uneven = stretches[:, 0] > _UNEVEN * stretches[:, 2]
    for index, material in _shaded(shot, uneven):
        if name := _normal_carrier(_Program(shot, index, material)):
            right = "u.normal_matrix" if "view" in name else "u.world_normal_matrix"
            message = (
                f"sends normals through u.{name}. Under the uneven scale {vector(stretches[index])}, that tilts "
                f"them off the surface. Use {right} @ v.normal, which is the inverse transpose."
            )
            yield from _each_user(shot, material, uneven, "wrong-normal-matrix", message)


def _normal_carrier(program: _Program) -> str | None:
    """Names the model matrix that the shader multiplies normals by, if any. Random matrices rule out coincidence."""
    outputs = [*program.recording.color, *program.recording.world_normal]
    rng = np.random.default_rng(0)
    uniforms = {
        name: rng.uniform(-1, 1, value.shape) if value.ndim == 2 else value for name, value in program.uniforms.items()
    }
    normal = np.array([2, -3, 6]) / 7
    values = np.array(list(program.run(outputs, uniforms, {"normal": normal}).values()))
    carriers = {name: uniforms[name] for name in program.reads(outputs) if "model" in program.meanings[name]}
    if "model" in carriers:
        carriers["view @ u.model"] = uniforms["view"] @ uniforms["model"]
    for name, matrix in carriers.items():
        if (np.abs(values[:, None] - matrix[:3, :3] @ normal) < 1e-6).any(axis=0).all():
            return name
    return None
