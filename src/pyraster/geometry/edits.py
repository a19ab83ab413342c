"""New geometry from old: smoothing normals and baking a transform."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.geometry.smoothing import sum_within_angle
from pyraster.geometry.vertex_data import Arrays, checked, face_normals, unit


def _through(matrix: NDArray[np.float64], rows: NDArray[Any]) -> NDArray[np.float64]:
    """Spelt out, because BLAS rounds differently from one CPU to the next."""
    return rows[:, 0:1] * matrix[:, 0] + rows[:, 1:2] * matrix[:, 1] + rows[:, 2:3] * matrix[:, 2]  # type: ignore[no-any-return]


def transformed(arrays: Arrays, matrix: NDArray[np.float64]) -> Arrays:
    values, linear = arrays.values, matrix[:3, :3]
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    sign = -1 if (linear[0] * cofactors[0]).sum() < 0 else 1
    changed: dict[str, Any] = {"positions": _through(linear, values["positions"]) + matrix[:3, 3]}
    changed["indices"] = values["indices"][:, [0, 2, 1]] if sign < 0 and arrays.corners == 3 else values["indices"]
    if "normals" in values and not arrays.is_smooth:
        changed["normals"] = unit(_through(cofactors * sign, values["normals"]))
    if "tangents" in values:
        changed["tangents"] = np.hstack([unit(_through(linear, values["tangents"])), values["tangents"][:, 3:] * sign])
    return checked(arrays.corners, changed, arrays)


def _distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first of each set of equal rows, and each row's set."""
    packed = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    return first, inverse


def _corner_angles(positions: NDArray[Any], indices: NDArray[Any]) -> NDArray[np.float64]:
    """Weighting by angle makes a normal independent of how its faces were cut into triangles."""
    corners = positions[indices].astype(np.float64)
    edges = unit(np.roll(corners, -1, axis=1) - corners)
    cosines = -(edges * np.roll(edges, 1, axis=1)).sum(-1)
    # Rounded, so that a library's last bit cannot reach the picture.
    return np.arccos(np.clip(cosines, -1, 1)).round(7)  # type: ignore[no-any-return]


def smoothed(arrays: Arrays, crease_angle: float) -> Arrays:
    positions, indices = arrays.values["positions"], arrays.values["indices"]
    vertices = indices.ravel()
    places = _distinct_rows(positions + 0.0)[1][vertices]
    order = np.argsort(places, kind="stable")
    sums = np.zeros((len(vertices), 3))
    faces, angles = unit(face_normals(arrays.values)), _corner_angles(positions, indices).ravel()
    sum_within_angle(places, order, faces, angles, math.cos(crease_angle) - 1e-9, sums)
    normals = unit(sums).astype(np.float32) + np.float32(0)
    first, inverse = _distinct_rows(np.column_stack([vertices.astype(">u4").view(np.uint32), normals.view(np.uint32)]))
    values = {**arrays.selected(vertices[first]), "normals": normals[first], "indices": inverse.reshape(-1, 3)}
    values.setdefault("source_vertices", vertices[first])
    if arrays.wants_tangents:
        values["tangents"] = "mikktspace"
    return checked(3, values, copy=False)
