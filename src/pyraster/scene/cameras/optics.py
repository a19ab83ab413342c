"""What the renderer needs to know of a camera, for one size of image.

A camera gives one or more views. A view is a pinhole or parallel projection that can be rasterized, and it may have a
sample map, which says which pixels it draws and where their rays meet it.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pyraster.math import matrices
from pyraster.math.vector3 import Floats


class SampleMap(Protocol):
    """Immutable, and equal to another that maps alike. Positions are in pixels, with pixel centres at +0.5.

    `x` and `y` broadcast against each other, so that a map can work on rows and columns apart.
    """

    @property
    def scale(self) -> float:
        """About how many of the view's pixels a real one spans, where the lens stretches least."""

    def owns(self, x: Floats, y: Floats) -> NDArray[np.bool_] | bool:
        """Whether this view draws the pixels with these centres. Each pixel belongs to exactly one view."""

    def pinhole_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Where the rays of these points of the real image meet the view's own; NaN where they do not.

        For S samples of a rectangle of pixels, `x` is (S, 1, W) and `y` is (S, H, 1).
        """


class RayModel(Protocol):
    """A ray for each point of an image, in any direction. Immutable, and equal to another with the same rays.

    `u` and `v` are shares of the image's width and height, from its top-left corner.
    """

    @property
    def angles(self) -> tuple[float, float]:
        """About how many radians the image's width and its height span."""

    @property
    def needs_exact_rays(self) -> bool:
        """Whether rounding a ray to 1/256 of a pixel would be too coarse."""

    def directions(self, u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        """The x, y and z of unit vectors in the camera's axes. The arguments broadcast, and so do the results."""

    def positions(self, directions: Floats) -> Floats:
        """The reverse, from (N, 3) vectors of any length to (N, 2)."""


class Optics(NamedTuple):
    projection: tuple[float, ...]  # OpenGL's, row by row; finite and invertible
    kind: str  # "perspective", "orthographic", "general", or the name of a ray model
    near: float
    far: float  # may be infinite
    lens: SampleMap | None = None
    rays: RayModel | None = None  # for a camera that one projection cannot hold; views.py gives it several
    turn: tuple[float, ...] | None = None  # of one of those: from the camera's axes to the view's, row by row

    @property
    def matrix(self) -> Floats:
        return np.array(self.projection).reshape(4, 4)


def ray_optics(kind: str, rays: RayModel, near: float, far: float) -> Optics:
    face = matrices.perspective(90, 1, near, far)
    return Optics(tuple(face.ravel().tolist()), kind, near, far, rays=rays)


def pixel_size(optics: Optics, height: int) -> tuple[float, float]:
    """(a, b), where a pixel at the image's centre is a + b * depth high in the scene."""
    if optics.rays is not None:
        return 0.0, optics.rays.angles[1] / height
    size = 2 / (height * float(np.abs(optics.matrix[1, :2]).max() or 1))
    return (size, 0.0) if optics.kind == "orthographic" else (0.0, size)
