"""Names the mistakes in a scene."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable

import numpy as np

from pyraster import _checks
from pyraster.debug.checks import depth, faces, light, placement, shaders, transforms
from pyraster.debug.checks.subjects import Subjects
from pyraster.debug.findings import Finding
from pyraster.debug.shot import Shot
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.transform import Transform

MOST_OF_A_KIND = 20


def diagnose(
    scene: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    depth_bits: int | None = None,
) -> list[Finding]:
    """The likely mistakes in what `render` would draw, causes first, and at most 20 of a kind.

    With `depth_bits`, such as 24, it also finds the surfaces that a GPU's depth buffer would not tell apart.

    >>> [finding.code for finding in diagnose(Mesh(shapes.box(), position=(0, 0, 5)), PerspectiveCamera())]
    ['behind-camera']
    """
    return examine(Shot(scene, camera, width, height), depth_bits)


@np.errstate(all="ignore")  # a broken scene is full of infinities and NaN, which then match no check
def examine(shot: Shot, depth_bits: int | None) -> list[Finding]:
    depth_bits = None if depth_bits is None else _checks.integer("depth_bits", depth_bits, 1, 32)
    if not shot.nodes:
        return []
    subjects = Subjects(shot)
    of_camera = list(shaders.transposed_projection(shot))
    causes = [*transforms.singular(shot), *shaders.misplaced_vertices(shot)]
    found = [*of_camera, *causes]
    if not of_camera:
        explained = {finding.node for finding in causes}
        for symptoms in (placement.out_of_view(subjects), placement.clipped(subjects), placement.too_small(subjects)):
            found += _first(finding for finding in symptoms if finding.node not in explained)
        explained |= {finding.node for finding in found}
        found += _first(finding for finding in faces.inside_out(subjects) if finding.node not in explained)
        found += _first(depth.untested(shot)) + _first(depth.fighting(shot)) + _first(depth.merged(shot, depth_bits))
        found += light.unlit(shot)
    found += (
        _first(shaders.wrong_normals(shot)) + _first(transforms.sheared(shot)) + _first(transforms.off_centre(subjects))
    )
    return _shortened(found)


def _first(findings: Iterable[Finding]) -> list[Finding]:
    """Takes one more than is shown, so that the report can say that some were left out."""
    return list(itertools.islice(findings, MOST_OF_A_KIND + 1))


def _shortened(findings: list[Finding]) -> list[Finding]:
    kinds: dict[str, list[Finding]] = {}
    for finding in findings:
        kinds.setdefault(finding.code, []).append(finding)
    for kind in kinds.values():
        if len(kind) > MOST_OF_A_KIND:
            last = kind[MOST_OF_A_KIND - 1]
            more = f"{last.message}\nMore nodes have this finding; only the first {MOST_OF_A_KIND} are listed."
            kind[MOST_OF_A_KIND - 1 :] = [dataclasses.replace(last, message=more)]
    return [finding for kind in kinds.values() for finding in kind]
