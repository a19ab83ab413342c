"""Reads Draco's own files, through the library of the draco extra."""

from __future__ import annotations

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import linear_colors
from pyraster.io.gltf.compression import decode_draco_data
from pyraster.io.model import Model
from pyraster.io.polygon_mesh import PolygonMesh
from pyraster.io.source import Source

_USUAL_ATTRIBUTES = 2


def read(source: Source) -> Model:
    decoded = decode_draco_data("the mesh", memoryview(source.file.read()), _USUAL_ATTRIBUTES, source.budget)
    if decoded.points is None or np.shape(decoded.points)[1:] != (3,):
        raise LoadError("it has no positions")
    faces = np.asarray(getattr(decoded, "faces", ()), np.int32).reshape(-1)
    mesh = PolygonMesh(np.asarray(decoded.points), faces, np.full(len(faces) // 3, 3, np.int32))
    for ours, theirs, widths in (
        ("normals", "normals", (3,)),
        ("uvs", "tex_coord", (2,)),
        ("colors", "colors", (3, 4)),
    ):
        rows = getattr(decoded, theirs, None)
        if rows is not None and np.shape(rows) in [(len(mesh.positions), width) for width in widths]:
            setattr(mesh, ours, linear_colors(np.asarray(rows)) if ours == "colors" else np.asarray(rows, np.float32))
    return Model._of(mesh.nodes(source))
