"""Adds up a glTF scene from its JSON alone: a small file can refer to the same data any number of times."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from pyraster.errors import LoadError
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.limits import MAX_COUNT, MAX_NODES, check_limit


def check_size(document: Document, nodes: Iterable[Entry]) -> None:
    def rows(owner: Entry, *keys: str) -> int:
        with contextlib.suppress(LoadError):
            owner = owner.child(keys[0]) if len(keys) > 1 else owner
            return document.follow(owner, keys[-1], "accessors").integer("count") if keys[-1] in owner else 0
        return 0

    widths, placed, indices, place = dict[Entry, int](), 0, 0, ""
    for node in (node for node in nodes if "mesh" in node):
        with contextlib.suppress(LoadError):  # a part that cannot be counted cannot be read either, and is warned of
            mesh = document.follow(node, "mesh", "meshes")
            place = mesh.place
            if mesh not in widths:
                primitives = mesh.children("primitives")
                widths[mesh] = len(primitives)
                indices += sum(rows(each, "indices") or rows(each, "attributes", "POSITION") for each in primitives)
            instances = 1
            if instancing := node.extension("EXT_mesh_gpu_instancing"):
                names = instancing.child("attributes").names()
                instances = max([1, *(rows(instancing, "attributes", name) for name in names)])
            placed += widths[mesh] * instances
        check_limit(f"{place}: indices in the scene so far", indices, 3 * MAX_COUNT)
        check_limit(f"{node.place}: primitives in the scene so far", placed, MAX_NODES)
