"""Things that are out of view, cut by the near or far plane, or too small to see."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.checks.subjects import Subjects
from pyraster.debug.draw_states import PLANES
from pyraster.debug.findings import Finding, vector
from pyraster.debug.survey import BEHIND_CAMERA

NEAR, FAR = (1 << PLANES.index(name) for name in ("near", "far"))
SIDES = NEAR - 1
CROWD = 8  # if more things than this show and more than this do not, it is a large scene and no mistake
SMALLEST = 1.5  # pixels across
BACKDROP_LOSS = 0.25  # the share of its pixels that something which runs out of view, like a floor, may lose
_DIRECTIONS = ("left of", "right of", "below", "above")


def _unseen(subjects: Subjects) -> NDArray[Any]:
    whole = subjects.total("drawn") - subjects.total("clipped") + subjects.total("back_facing")
    result: NDArray[Any] = (subjects.total("primitives") > 0) & (subjects.total("fragments") == 0) & (whole == 0)
    return result


def _unusual(subjects: Subjects, suspects: NDArray[Any]) -> list[int]:
    shown = (subjects.total("fragments") > 0) & ~suspects
    return [] if min(shown.sum(), suspects.sum()) > CROWD else np.flatnonzero(suspects).tolist()


def _common_planes(subjects: Subjects) -> NDArray[Any]:
    return subjects.over(np.bitwise_and, subjects.shot.tallies["all_outside"])


def _is_only_out_of_range(planes: NDArray[Any]) -> NDArray[Any]:
    result: NDArray[Any] = (planes == NEAR) | (planes == FAR)
    return result


def out_of_view(subjects: Subjects) -> Iterator[Finding]:
    shot, planes, (low, high) = subjects.shot, _common_planes(subjects), subjects.extent()
    too_near, too_far, _ = _losses(subjects)
    is_cut = (too_near + too_far > 0) & (planes & BEHIND_CAMERA == 0)
    pose = f"The camera is at {vector(shot.eye)} and looks along {vector(-shot.turn[2])}, its own -Z"
    fix = "Turn it with camera.look_at(node), or frame the node with camera.fit(node)."
    for i in _unusual(subjects, _unseen(subjects) & ~is_cut & ~_is_only_out_of_range(planes)):
        node = subjects.node(i)
        if not np.isfinite(low[i, 2]):
            cause = "look for a division by zero in its vertex shader, or a scale beyond float32's range"
            yield Finding("outside-frustum", node, f"No vertex of {node!r} has a finite position: {cause}.")
            continue
        if planes[i] & BEHIND_CAMERA:
            message = f"{node!r} is behind the camera, at depths {low[i, 2]:.4g} to {high[i, 2]:.4g}. {pose}. {fix}"
            hint = " If its pose came from a matrix, that must be the inverse of the view matrix, in OpenGL's axes."
            yield Finding("behind-camera", node, message + hint)
            continue
        sides = " and ".join(words for bit, words in enumerate(_DIRECTIONS) if planes[i] >> bit & 1) or "outside"
        where = f", from pixel {vector(low[i, :2].round())} to {vector(high[i, :2].round())}" if low[i, 2] > 0 else ""
        message = f"{node!r} is {sides} the {shot.width}x{shot.height} picture{where}. {pose}. {fix}"
        yield Finding("outside-frustum", node, message)


def _losses(subjects: Subjects) -> list[NDArray[Any]]:
    """The fragments that the near plane takes, those that the far plane takes, and all that there would be."""
    shot = subjects.shot
    may_lose = (shot.tallies["any_outside"] & (NEAR | FAR) != 0) & (shot.tallies["all_outside"] & SIDES == 0)
    tallies = shot.unclipped_tallies if may_lose.any() else shot.tallies
    return [subjects.over(np.add, tallies[name]) for name in ("too_near", "too_far", "fragments")]


def clipped(subjects: Subjects) -> Iterator[Finding]:
    shot, planes, (low, high) = subjects.shot, _common_planes(subjects), subjects.extent()
    too_near, too_far, fragments = _losses(subjects)
    runs_out = subjects.over(np.bitwise_or, shot.tallies["any_outside"]) & SIDES != 0
    for plane, name, lost in ((NEAR, "near", too_near), (FAR, "far", too_far)):
        allowed = fragments * runs_out * (BACKDROP_LOSS if plane == FAR else 0)
        for i in np.flatnonzero((planes == plane) | ((lost > allowed) & (planes & BEHIND_CAMERA == 0))).tolist():
            node = subjects.node(i)
            share = "all" if planes[i] & plane else f"{max(lost[i] / fragments[i], 0.01):.0%}"
            depths = f"which spans depths {low[i, 2]:.5g} to {high[i, 2]:.5g}"
            if plane == FAR and not np.isfinite(high[i, 2]):
                depths = "which has no finite depth"
                fix = "Look for a w of 0, or a division by zero, in its vertex shader."
            elif plane == FAR:
                fix = f"Set far above {high[i, 2]:.5g}, or to math.inf."
            elif low[i, 2] > 0 or shot.optics.kind == "orthographic":
                fix = f"Set near below {low[i, 2]:.5g}, or move the camera back."
            else:
                fix = "Lower near, or move the camera back."
            at = "" if shot.optics.kind == "general" else f", at {getattr(shot.optics, name):.5g},"
            yield Finding(f"{name}-clipped", node, f"The {name} plane{at} cuts {share} of {node!r}, {depths}. {fix}")


def too_small(subjects: Subjects) -> Iterator[Finding]:
    shot, (low, high) = subjects.shot, subjects.extent()
    in_view = (subjects.total("primitives") > 0) & (subjects.over(np.bitwise_or, shot.tallies["any_outside"]) == 0)
    is_marker = subjects.over(np.logical_and, shot.states["corners"] == 1) & (low == high).all(axis=1)
    across = np.where(in_view, (high - low)[:, :2].max(axis=1), np.inf)
    for i in _unusual(subjects, (across < SMALLEST) & ~is_marker):
        node = subjects.node(i)
        yield Finding(
            "too-small",
            node,
            f"{node!r} is {across[i]:.2g} pixels across, at depth {low[i, 2]:.4g}. Check its units and scale "
            "(millimetres against metres is a factor of 1000), or frame it with camera.fit(node).",
        )
