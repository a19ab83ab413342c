"""Writes geometry to glTF, with its morph targets and joint weights, as the specification's rules demand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyraster.geometry.tangent_space import mikktspace
from pyraster.geometry.vertex_data import Arrays, unit
from pyraster.io.array_cleaning import Array, narrowed
from pyraster.io.writers.gltf_container import INDICES, VERTICES, Container
from pyraster.materials.base import Material
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.texture import Texture
from pyraster.scene.deformer import Deformer

_MODES = {1: 0, 2: 1, 3: 4}  # by the corners of a primitive
_MORPHED = {"positions": "POSITION", "normals": "NORMAL", "tangents": "TANGENT"}


class Shape(NamedTuple):
    primitive: dict[str, Any]  # with no material
    origin: Array | None  # what the positions are measured from, where float32 would lose their detail


class Needs(NamedTuple):
    """What a shape's materials read, which glTF wants to be there."""

    uv_sets: int
    tangents: bool
    tangent_map: Texture | None  # the map that they must follow


def needs_of(materials: Sequence[Material]) -> Needs:
    uv_sets = max((texture.uv_set + 1 for material in materials for texture in material._textures()), default=0)
    for material in materials:
        if isinstance(material, StandardMaterial) and material.normal_texture is None:
            coat = material.clearcoat_normal_texture if material.clearcoat else None
            if coat or material.anisotropy:
                return Needs(uv_sets, True, coat or material.anisotropy_texture)
    return Needs(uv_sets, False, None)


def _with_tangents(arrays: Arrays, texture: Texture | None) -> tuple[Arrays, Array]:
    """And each vertex's old row. A tangent needs a normal, so flat faces get their own."""
    rows = np.arange(len(arrays.values["positions"]))
    if "normals" not in arrays.values:
        arrays, rows = arrays.unwelded, arrays.values["indices"].ravel()
    values = arrays.values
    uvs = values.get("uvs2" if texture and texture.uv_set else "uvs", values.get("uvs", np.zeros((len(rows), 2))))
    if texture is not None and (mapping := texture._mapping()):
        uvs = uvs @ np.reshape(mapping, (2, 3))[:, :2].T
    split, indices, tangents = mikktspace(
        values["positions"], unit(values["normals"]), uvs.astype(np.float32), values["indices"]
    )
    return Arrays(3, arrays.selected(split) | {"indices": indices, "tangents": tangents.astype(np.float32)}), rows[
        split
    ]


def write_shape(container: Container, arrays: Arrays, deformer: Deformer | None, needs: Needs) -> Shape:
    rows: Array | slice = slice(None)  # of the deformer's arrays
    if needs.tangents and arrays.corners == 3 and not {"normals", "tangents"} <= arrays.values.keys():
        arrays, rows = _with_tangents(arrays, needs.tangent_map)
    if "face_colors" in arrays.values:
        corners = arrays.values["indices"].ravel()
        arrays, rows = arrays.unwelded, corners if isinstance(rows, slice) else rows[corners]
    values, origin = arrays.values, None
    positions = narrowed(values["positions"])
    if positions.dtype == np.float64 and deformer is None and (positions.astype(np.float32) != positions).any():
        origin = np.median(positions[:: max(len(positions) // 1024, 1)], axis=0)
        positions = positions - origin

    named = _attributes(values, needs)
    if deformer is not None and deformer._skin is not None and deformer.nodes:
        named |= _influences(deformer._skin.joints[rows], deformer._skin.weights[rows])
    attributes = {"POSITION": container.accessor(positions, VERTICES, has_bounds=True)}
    attributes |= {name: container.accessor(each, VERTICES) for name, each in named.items()}
    indices = values["indices"].reshape(-1).astype(np.uint16 if len(positions) < 0xFFFF else np.uint32, copy=False)
    primitive = {
        "attributes": attributes,
        "indices": container.accessor(indices, INDICES),
        "mode": _MODES[arrays.corners],
    }
    for target in deformer._targets if deformer else ():
        offsets = {_MORPHED[name]: each[rows] for name, each in target.items() if _MORPHED[name] in attributes}
        offsets = offsets or {"POSITION": np.zeros_like(positions)}
        written = {
            name: container.accessor(each, VERTICES, has_bounds=name == "POSITION") for name, each in offsets.items()
        }
        primitive.setdefault("targets", []).append(written)  # type: ignore[attr-defined]
    return Shape(primitive, origin)


def _attributes(values: dict[str, Any], needs: Needs) -> dict[str, Array]:
    named = {f"_{name.upper()}": rows for name, rows in values["attributes"].items() if name.isascii()}
    if "normals" in values:
        named["NORMAL"] = _unit_rows(values["normals"])
        if "tangents" in values:
            signs = np.where(values["tangents"][:, 3:] < 0, np.float32(-1), np.float32(1))
            named["TANGENT"] = np.hstack([_unit_rows(values["tangents"][:, :3]), signs])
    uv_sets = max(needs.uv_sets, "uvs" in values, 2 * ("uvs2" in values))
    for number, name in enumerate(("uvs", "uvs2")[:uv_sets]):
        uvs = values.get(name, values.get("uvs"))
        named[f"TEXCOORD_{number}"] = np.zeros((len(values["positions"]), 2)) if uvs is None else uvs
    if "colors" in values:
        named["COLOR_0"] = values["colors"].clip(0, 1)
    return named


def _unit_rows(rows: Array) -> Array:
    """Those that are unit already keep their bits."""
    is_off = np.abs(np.einsum("ij,ij->i", rows, rows) - 1) > 1e-4
    if is_off.any():
        rows, mended = rows.copy(), unit(rows[is_off])
        rows[is_off] = np.where(mended.any(1, keepdims=True), mended, (0, 0, 1))
    return rows


def _influences(joints: Array, weights: Array) -> dict[str, Array]:
    """Each joint at most once for a vertex, with weights whose sum is 1."""
    spare = (0, 0), (0, -joints.shape[1] % 4)
    joints, weights = np.pad(joints, spare), np.pad(weights.astype(np.float64), spare)
    for later in range(joints.shape[1]):
        for earlier in range(later):
            moved = np.where(joints[:, earlier] == joints[:, later], weights[:, later], 0)
            weights[:, earlier] += moved
            weights[:, later] -= moved
    weights[:, 0] += ~weights.any(1)
    weights /= weights.sum(1, keepdims=True)
    joints = np.where(weights.astype(np.float32) > 0, joints, 0).astype(np.uint16)
    named: dict[str, Array] = {}
    for number in range(joints.shape[1] // 4):
        four = slice(4 * number, 4 * number + 4)
        named |= {f"JOINTS_{number}": joints[:, four], f"WEIGHTS_{number}": weights[:, four]}
    return named
