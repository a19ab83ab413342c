"""What became of each fragment at a pixel, and why."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.shot import Shot
from pyraster.scene.transform import Transform
from pyraster.shading.link import ALPHA_MODES

BLEND, ADD = ALPHA_MODES.index("blend"), ALPHA_MODES.index("add")


class Cause(IntEnum):
    NEAREST = 0
    OVERLAID = 1
    BLENDED = 2
    ADDED = 3
    DISCARDED = 4
    BEHIND = 5
    TIED = 6
    OCCLUDED = 7
    UNDER_OVERLAY = 8
    NOT_WRITTEN = 9


VERDICTS = {  # the outcome and its reason
    Cause.NEAREST: ("won", "no solid surface that writes depth is nearer"),
    Cause.OVERLAID: ("won", "it has no depth test and was drawn last"),
    Cause.BLENDED: ("blended", "it lets some of what is behind it through"),
    Cause.ADDED: ("blended", "its light is added to what is behind it"),
    Cause.DISCARDED: ("discarded", "its alpha is below the cutoff, or its shader discarded it"),
    Cause.BEHIND: ("lost", "it is behind the winner"),
    Cause.TIED: ("lost", "it is at the winner's depth, and the one drawn later wins a tie"),
    Cause.OCCLUDED: ("lost", "it is behind the winner, and occlusion culling skipped it"),
    Cause.UNDER_OVERLAY: ("lost", "the winner has no depth test, and was drawn over it"),
    Cause.NOT_WRITTEN: ("lost", "it does not write depth, so the winner was drawn over it"),
}


@dataclass(frozen=True)
class Fragment:
    """One primitive at one pixel's centre.

    Attributes:
        draw: Its place in `Capture.draws`.
        triangle: A row of the geometry's `indices`.
        depth: Along the view axis, in scene units.
        color: Linear and premultiplied RGBA, as it is shaded, or would have been.
        outcome: "won", "blended", "discarded" or "lost"; `reason` says why.
        node: The node that was drawn.
        barycentric: The perspective-correct weights of the triangle's three vertices.
    """

    node: Transform
    draw: int
    triangle: int
    depth: float
    barycentric: tuple[float, float, float]
    color: tuple[float, float, float, float]
    outcome: str
    reason: str

    def __str__(self) -> str:
        return f"{self.node!r}, triangle {self.triangle}, depth {self.depth:.7g}: {self.outcome}, because {self.reason}"


def causes(shot: Shot, layers: NDArray[Any]) -> NDArray[np.uint8]:
    """A `Cause` for each of `Shot.layers`; any value where there is no fragment."""
    if not len(shot.states):
        return np.zeros(layers.shape, np.uint8)
    mode, can_discard, tests, writes = (
        shot.states[name][layers["draw"]] for name in ("alpha_mode", "can_discard", "depth_test", "depth_write")
    )
    alpha = layers["color"][..., 3]
    solid = layers["passed"] & (alpha >= 1) & (mode != ADD)
    winner = solid.argmax(axis=-1)[..., None]
    lost = ~layers["passed"] | (solid.any(axis=-1)[..., None] & (np.arange(layers.shape[-1]) > winner))
    key, winning_key = layers["key"], np.take_along_axis(layers["key"], winner, -1)
    rules = {
        Cause.OCCLUDED: lost & layers["skipped"] & (key < winning_key),
        Cause.BEHIND: lost & (key < winning_key),
        Cause.UNDER_OVERLAY: lost & ~np.take_along_axis(tests, winner, -1),
        Cause.TIED: lost & (key == winning_key),
        Cause.NOT_WRITTEN: lost & ~writes,
        Cause.DISCARDED: can_discard & (alpha == 0) & (mode != ADD),
        Cause.ADDED: mode == ADD,
        Cause.BLENDED: alpha < 1,
        Cause.OVERLAID: ~tests,
    }
    return np.select(list(rules.values()), list(rules), Cause.NEAREST).astype(np.uint8)


def fragments_at(shot: Shot, x: int, y: int) -> list[Fragment]:
    layers = shot.layers(x, y, 1, 1, max(int(shot.columns["count"][y, x]), 1))[0, 0]
    return [
        Fragment(
            shot.nodes[layer["draw"]],
            int(layer["draw"]),
            int(layer["row"]),
            float(layer["depth"]),
            tuple(layer["barycentric"].tolist()),
            tuple(layer["color"].tolist()),
            *VERDICTS[cause],
        )
        for layer, cause in zip(layers, causes(shot, layers), strict=True)
        if layer["draw"] >= 0
    ]
