"""Transforms that flatten, shear or swing a mesh."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.checks.subjects import Subjects
from pyraster.debug.findings import Finding, vector
from pyraster.debug.shot import Shot
from pyraster.geometry.vertex_data import unit
from pyraster.io.model import Model
from pyraster.scene.drawables import Mesh
from pyraster.scene.edges import Edges

FLAT = 1e-12  # three unit axes that span less volume than this are flat
SKEW = 1e-3  # the cosine between two axes; a rotation that a file rounded to four digits stays under it
FAR_OFF = 1.5  # radii from a shape's centre to its origin. An origin on its box is at most 1 away.


def _axes(shot: Shot) -> NDArray[np.float64]:
    columns = shot.states["model"][:, :, :3].transpose(0, 2, 1)
    return unit(columns / np.maximum(np.abs(columns).max(axis=2, keepdims=True), np.finfo(float).tiny))


def _is_flattened(axes: NDArray[Any]) -> Any:
    return np.abs((np.cross(axes[:, 0], axes[:, 1]) * axes[:, 2]).sum(axis=1)) < FLAT


def singular(shot: Shot) -> Iterator[Finding]:
    """Some instances of many may be scaled to nothing: that is a usual way to hide them."""
    for start in shot.starts[np.logical_and.reduceat(_is_flattened(_axes(shot)), shot.starts)].tolist():
        node = source = shot.nodes[start]
        while source.parent is not None and source.scale.all():
            source = source.parent
        if not source.scale.all():
            cause = f"{'it' if source is node else repr(source)} has the scale {vector(source.scale)}"
        else:
            cause = f"its world matrix is {shot.model_matrix(start)[:3].round(6).tolist()}"
        yield Finding(
            "singular",
            node,
            f"{node!r} is flattened, because {cause}. Such a matrix has no inverse and no normal matrix. Give every "
            "axis a scale other than 0; to hide a node, set visible = False.",
        )


def sheared(shot: Shot) -> Iterator[Finding]:
    axes = _axes(shot)
    skews = np.where(_is_flattened(axes), 0, np.abs((axes * axes[:, [1, 2, 0]]).sum(axis=2)).max(axis=1))
    worst = np.maximum.reduceat(skews, shot.starts)
    for i in np.flatnonzero(worst > SKEW).tolist():
        start = shot.starts[i]
        node = shot.nodes[start]
        if isinstance(node, Edges):  # they only follow their mesh
            continue
        if report := node.shear_report():
            order = "\nIf its matrix was multiplied by hand, the order is T @ R @ S." if node.shear.any() else ""
            yield Finding("sheared", node, f"{report}{order}")
            continue
        draws = shot.draws_of(i)
        own = skews[draws.start : draws.stop : len(draws) // len(node.matrices)]
        yield Finding(
            "sheared",
            node,
            f"{node!r} has {int((own > SKEW).sum()):,} sheared instances; number {own.argmax()} is "
            f"{np.degrees(np.arcsin(min(worst[i], 1))):.4g} degrees out of square. If that is not meant, multiply each "
            "matrix as T @ R @ S, and keep uneven scales off the node and its ancestors.",
            int(own.argmax()),
        )


def off_centre(subjects: Subjects) -> Iterator[Finding]:
    shot = subjects.shot
    states = shot.states[subjects.starts]
    centres, sizes = (states["low"] + states["high"]) / 2, states["high"] - states["low"]
    is_model = np.array([isinstance(owner, Model) for owner in subjects.owners])
    for i in np.flatnonzero(is_model).tolist():
        model = subjects.owners[i]
        if not model.is_singular and (bounds := model.bounds) is not None:
            centres[i] = np.linalg.solve(model.world_matrix[:3, :3], bounds.mean(axis=0) - model.world_position)
            sizes[i] = np.ptp(bounds, axis=0) / np.abs(model.world_scale).min()
    distances, radii = np.linalg.norm(centres, axis=1), np.linalg.norm(sizes, axis=1) / 2
    suspects = np.flatnonzero((distances > FAR_OFF * radii) & (radii > 0) & ~states["moves_vertices"]).tolist()
    # Pieces that stay where their vertices put them, and flat ones such as walls, are in the scene's own coordinates.
    unmoved = {i for i in suspects if (subjects.owners[i].matrix == np.eye(4)).all()}
    siblings = Counter(subjects.owners[i].parent for i in unmoved)
    for i in suspects:
        node = subjects.owners[i]
        is_piece = siblings[node.parent] > 1 or sizes[i].min() < 1e-4 * distances[i] + 1e-3 * radii[i] < radii[i]
        if (i in unmoved and is_piece) or states["corners"][i] != 3 or not (is_model[i] or type(node) is Mesh):
            continue
        shift = vector(-centres[i])
        fix = (
            f"put it under a new Transform with its position set to {shift}, and turn that"
            if is_model[i]
            else f"use geometry.transformed(pr.matrices.translation({shift})), and place the node with its position"
        )
        yield Finding(
            "off-centre-pivot",
            node,
            f"{node!r} has its centre at {vector(centres[i])}, {distances[i] / radii[i]:.3g} times its radius from its "
            f"own origin, so a rotation makes it orbit instead of spin. To centre it, {fix}.",
        )
