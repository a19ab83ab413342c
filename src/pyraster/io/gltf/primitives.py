"""The primitives of a glTF mesh: their geometry, morph targets and joint weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyraster.geometry.geometry import Geometry
from pyraster.io.array_cleaning import Array, check_indices, cleaned, usable_normals
from pyraster.io.broken_vertices import Vertices
from pyraster.io.gltf import compression
from pyraster.io.gltf.accessors import Accessors
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.source import Source
from pyraster.scene.deformer import Target

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_MORPHED = {"POSITION": "positions", "NORMAL": "normals", "TANGENT": "tangents"}


class Primitive(NamedTuple):
    entry: Entry
    geometry: Geometry
    targets: Sequence[Target]
    influences: tuple[Array, Array] | None  # each vertex's joints and weights


def read_primitive(entry: Entry, document: Document, accessors: Accessors) -> Primitive:
    attributes, mode = entry.child("attributes"), entry.choice("mode", range(7), _TRIANGLES)
    indices, decoded = None, dict[str, Array]()
    if draco := document.compressed(entry, compression.DRACO):
        data = document.view(document.follow(draco, "bufferView", "bufferViews"))
        indices, decoded = compression.decode_draco(draco, data, document.source.budget)
    if indices is not None and mode >= _TRIANGLES:
        mode = _TRIANGLES
    elif "indices" in entry:
        indices = accessors.unsigned(entry, "indices", "SCALAR")[:, 0]
    source = document.source
    vertices = Vertices(
        source, accessors.floats(attributes, "POSITION", "VEC3", decoded=decoded.get("POSITION")), entry.place
    )
    positions = vertices.positions

    def by_vertex(owner: Entry, name: str, values: Array) -> Array:
        if len(values) != len(positions):
            raise owner.error(f"{name} has {len(values)} rows, but POSITION has {len(positions)}")
        return values

    def optional(name: str, *types: str) -> Array | None:
        if name in attributes:
            with source.forgiving(f"{attributes.place}.{name}"):
                rows = accessors.floats(attributes, name, *types, decoded=decoded.get(name))
                return cleaned(by_vertex(attributes, name, rows))
        return None

    if not draco:
        document.reserve(entry.place, 4 * len(positions if indices is None else indices))
    if indices is not None:
        check_indices(f"{entry.place}: index", indices, len(positions))
    connections = _connect(
        source, entry, mode, np.arange(len(positions), dtype=np.uint32) if indices is None else indices
    )
    if vertices.sound is not None:
        kept = vertices.usable(
            ("point", "line", "triangle")[connections.shape[1] - 1], np.ascontiguousarray(connections)
        )
        connections = connections if kept is None else connections[kept]
    colors, normals = optional("COLOR_0", "VEC3", "VEC4"), usable_normals(optional("NORMAL", "VEC3"))
    with entry.blamed():
        geometry = Geometry._adopt(
            connections.shape[1],
            positions,
            connections,
            normals=normals,
            tangents=None if normals is None else usable_normals(optional("TANGENT", "VEC4")),
            uvs=optional("TEXCOORD_0", "VEC2"),
            uvs2=optional("TEXCOORD_1", "VEC2"),
            colors=None if colors is None else colors.clip(0, 1),
        )
    targets: list[dict[str, Array]] = []
    for target in entry.children("targets"):
        targets.append(offsets := {})
        for name in (name for name in _MORPHED if name in target):
            with source.forgiving(f"{target.place}.{name}"):
                offsets[_MORPHED[name]] = cleaned(by_vertex(target, name, accessors.floats(target, name, "VEC3")))
    joints, weights = list[Array](), list[Array]()
    with source.forgiving(f"a set of joints of {entry.place}"):
        while (name := f"JOINTS_{len(joints)}") in attributes and (
            shares := optional(f"WEIGHTS_{len(joints)}", "VEC4")
        ) is not None:
            numbers = accessors.unsigned(attributes, name, "VEC4", decoded=decoded.get(name))
            # A joint with no weight may be any number.
            joints.append(np.where(shares > 0, by_vertex(attributes, name, numbers), 0))
            weights.append(np.maximum(shares, 0))
    return Primitive(entry, geometry, targets, (np.hstack(joints), np.hstack(weights)) if joints else None)


def _connect(source: Source, entry: Entry, mode: int, indices: Array) -> Array:
    """Rows of one, two or three vertices, by the table in section 3.7.2.1."""
    if mode in (_LINE_LOOP, _LINE_STRIP):
        pairs = np.stack([indices, np.roll(indices, -1)], axis=1)
        return pairs if mode == _LINE_LOOP else pairs[:-1]
    if mode == _TRIANGLE_FAN:
        return np.stack([indices[1:-1], indices[2:], np.repeat(indices[:1], len(indices[2:]))], axis=1)
    if mode == _TRIANGLE_STRIP:
        triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
        triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
        return triangles
    corners = {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode]
    if len(indices) % corners:
        source.lose(f"{entry.place}: it has {len(indices)} vertices, which is not a multiple of {corners}")
    return indices[: len(indices) // corners * corners].reshape(-1, corners)
