"""Gives a node's geometry as its morph weights and its joints pose it now."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster import _memory
from pyraster.geometry import deform_vertices
from pyraster.geometry.geometry import Geometry
from pyraster.scene.poses import world_matrices

Target = Mapping[str, NDArray[np.float32]]  # (N, 3) offsets of any of "positions", "normals" and "tangents"


class Skin(NamedTuple):
    joints: NDArray[np.uint16]  # (N, influences), each a row of `inverse_binds`
    weights: NDArray[np.float32]
    inverse_binds: NDArray[np.float64]  # (joints, 4, 4)


class Deformer:
    """Morphs first, then skins. `nodes` are the skin's joints. The last pose is kept until something moves."""

    def __init__(
        self, vertex_count: int, targets: Sequence[Target], skin: Skin | None, nodes: Sequence[Any] = ()
    ) -> None:
        self._vertex_count, self._targets, self._skin = vertex_count, targets, skin
        self.nodes = tuple(nodes)
        self._last: tuple[object, object, Geometry] | None = None
        _memory.watch_arrays((targets, skin))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _memory.watch_arrays((self._targets, self._skin))

    def with_nodes(self, nodes: Sequence[Any]) -> Deformer:
        return Deformer(self._vertex_count, self._targets, self._skin, nodes)

    def __call__(self, node: Any) -> Geometry:
        # A private Geometry, whose arrays another thread's update() cannot replace half-way.
        rest = Geometry._of(node._geometry._arrays)
        if rest.vertex_count != self._vertex_count:
            raise ValueError(
                f"the skin and morph targets of {node!r} are for {self._vertex_count} vertices, but its geometry now "
                f"has {rest.vertex_count}: put that geometry in a new Mesh"
            )
        given = getattr(node, "morph_weights", None)
        weights = [] if given is None else given.tolist()
        palette = None
        if self._skin is not None and self.nodes:
            joints = world_matrices(self.nodes)
            palette = deform_vertices.joint_palette(node.world_matrix, joints, self._skin.inverse_binds)
        pose = (weights, None if palette is None else palette.tobytes())
        last = self._last
        if last is None or last[0] is not rest._arrays or last[1] != pose:
            last = self._last = (rest._arrays, pose, self._deform(rest, weights, palette))
        return last[2]

    def _deform(self, rest: Geometry, weights: list[float], palette: NDArray[Any] | None) -> Geometry:
        if palette is None and not any(weights):
            return rest
        targets, skin = self._targets, self._skin
        if rest._arrays.makes_tangents:  # they are made once, at rest, and then posed like the normals
            split, rows = rest._arrays.with_tangents
            rest = Geometry._of(split)
            if len(rows) > self._vertex_count:
                targets = [
                    {name: offsets[rows] for name, offsets in target.items() if weight}
                    for target, weight in zip(targets, weights, strict=False)
                ]
                skin = skin and skin._replace(joints=skin.joints[rows], weights=skin.weights[rows])
        arrays: dict[str, Any] = {"normals": rest.normals, "tangents": rest.tangents}
        arrays = {name: None if values is None else values.copy() for name, values in arrays.items()}
        arrays["positions"] = rest.positions.astype(np.float64)  # joints and targets can take them far from the origin
        for target, weight in zip(targets, weights, strict=False):
            for name, offsets in target.items():
                if weight and arrays[name] is not None:
                    deform_vertices.add_scaled(arrays[name], offsets, weight)
        if palette is not None and skin is not None:
            deform_vertices.skin(palette, skin.joints, skin.weights, **arrays)
        return rest._posed(**arrays)
