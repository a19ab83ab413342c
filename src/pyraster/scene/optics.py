"""What the pipeline needs to know of a camera, for one size of image."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyraster.math.vector3 import Floats
from pyraster.scene.lens import Lens


class Optics(NamedTuple):
    projection: tuple[float, ...]  # OpenGL's, row by row; finite and invertible
    kind: str  # "perspective", "orthographic" or "general"
    near: float
    far: float  # may be infinite
    lens: Lens | None = None

    @property
    def matrix(self) -> Floats:
        return np.array(self.projection).reshape(4, 4)
