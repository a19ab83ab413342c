"""Meshes that are seen from the wrong side."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyraster.debug.checks.depth import is_nearer
from pyraster.debug.checks.subjects import Subjects
from pyraster.debug.findings import Finding
from pyraster.debug.shot import Shot
from pyraster.geometry.vertex_data import face_normals
from pyraster.materials.surfaces import UnlitMaterial

MOSTLY = 0.75
FEWEST_PIXELS = 4
_FACES_TO_ASK = 256
_REWIND = "reverse its winding with geometry.update(indices=geometry.indices[:, ::-1])"


def inside_out(subjects: Subjects) -> Iterator[Finding]:
    culled = list(_culled(subjects))
    yield from culled
    named = {finding.node for finding in culled}
    yield from (finding for finding in _against_normals(subjects.shot) if finding.node not in named)


def _culled(subjects: Subjects) -> Iterator[Finding]:
    """Finds meshes whose nearest faces are culled. A sky box keeps its nearest faces, so it is not reported."""
    shot = subjects.shot
    if not shot.tallies["back_facing"].any():
        return
    whole = shot.survey_with(two_sided=True)[1]
    nearest, keys = whole["draw"][..., 0], whole["key"][..., 0]
    shown = np.bincount(nearest[nearest >= 0], minlength=len(shot.nodes))
    lost = np.bincount(nearest[is_nearer(keys, shot.columns["key"][..., 0])], minlength=len(shot.nodes))
    # A model may have parts that are meant to be seen from one side, so open parts are judged as a whole.
    is_wrong = subjects.over(np.add, lost) > MOSTLY * subjects.over(np.add, shown)
    is_solid = (shot.tallies["drawn"] > 0) & (shot.tallies["back_facing"] > 0)
    counts = is_wrong[subjects.containing(np.arange(len(lost)))] | is_solid
    lost, shown = (np.add.reduceat(each * counts, shot.starts) for each in (lost, shown))
    for i in np.flatnonzero((lost > MOSTLY * shown) & (lost >= FEWEST_PIXELS)).tolist():
        start = int(shot.starts[i])
        node, side = shot.nodes[start], shot.material(start).side
        if side == "back" and _is_outline(node):
            continue
        if side == "back":
            fix = 'Its material has side="back", which keeps only the faces that point away: use "front" or "both".'
        elif _holds_eye(shot, start):
            fix = 'The camera is within its bounds: move the camera out, or set side="back" to draw the inside.'
        else:
            fix = f'Front faces wind counter-clockwise: turn it round if it is a sheet, {_REWIND}, or set side="both".'
        share = f"{lost[i]:,} of its {shown[i]:,} pixels"
        yield Finding("inside-out", node, f"Culling removes the nearest faces of {node!r}, in {share}. {fix}")


def _is_outline(node: Any) -> bool:
    """The back faces of a swollen copy are a usual way to outline a mesh."""
    family = [*node.children, *(() if node.parent is None else (node.parent, *node.parent.children))]
    return any(
        getattr(other, "geometry", None) is node.geometry
        and other.material.side != "back"
        and np.allclose(other.world_position, node.world_position)
        for other in family
    )


def _holds_eye(shot: Shot, index: int) -> bool:
    state = shot.states[index]
    eye = np.linalg.lstsq(state["model"][:, :3], shot.eye - state["model"][:, 3], rcond=None)[0]
    return bool(((state["low"] < eye) & (eye < state["high"])).all())


def _against_normals(shot: Shot) -> Iterator[Finding]:
    """A back face's normal is turned round, so a two-sided mesh that winds against its normals is lit from within."""
    nearest = shot.columns["draw"][..., 0]
    shown = np.flatnonzero(np.bincount(nearest[nearest >= 0]) >= FEWEST_PIXELS)
    is_reversed: dict[int, bool] = {}
    for index in shown[np.unique(shot.owners[shown], return_index=True)[1]].tolist():
        geometry, node = shot.geometry(index), shot.nodes[index]
        if "normals" not in geometry or isinstance(shot.material(index), UnlitMaterial):
            continue
        if id(geometry) not in is_reversed:
            faces = geometry["indices"][:: len(geometry["indices"]) // _FACES_TO_ASK + 1]
            wound = face_normals({"positions": geometry["positions"], "indices": faces})
            agreement = (wound * geometry["normals"][faces].sum(axis=1)).sum(axis=1)
            is_reversed[id(geometry)] = -agreement.sum() > MOSTLY * np.abs(agreement).sum()
        if is_reversed[id(geometry)]:
            message = f"The triangles of {node!r} wind against its normals, so it is lit from the wrong side"
            yield Finding("inside-out", node, f"{message}: {_REWIND}, or negate the normals if they point inward.")
