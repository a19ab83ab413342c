"""The last pass: lays the text of each `Label` on the colour."""

from __future__ import annotations

import numpy as np

from pyraster.images.lettering import Picture, lay_on
from pyraster.rendering.snapshot import Snapshot
from pyraster.scene.cameras.camera import FixedCamera


def draw_labels(snapshot: Snapshot, color: Picture) -> None:
    """A label shows if its node is in front of the camera and within the picture."""
    sprites, positions = snapshot.draws.labels, snapshot.draws.label_positions()
    height, width = color.shape[:2]
    x, y, depth = FixedCamera(snapshot.draws.camera, snapshot.optics).project(positions, width, height).T
    x, y = np.floor(x + 0.5), np.floor(y + 0.5)
    is_seen = (x >= 0) & (x < width) & (y >= 0) & (y < height) & (depth > 0)
    for number in np.flatnonzero(is_seen):
        for sprite in sprites[number]:
            lay_on(color, sprite.picture, int(x[number]) + sprite.left, int(y[number]) + sprite.top)
