"""A camera whose rays are given one by one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras import ray_grid
from pyraster.scene.cameras.optics import Optics, ray_optics
from pyraster.scene.cameras.projective import RangedCamera
from pyraster.scene.transform import NodeOptions

_LONE_BEAM = 0.01  # radians: the width of a pixel that has no neighbour to tell it


@dataclass(frozen=True)
class Beams:
    """A RayModel. The unit vectors are held as bytes, which cannot change and are hashed only once."""

    size: tuple[int, int]
    data: bytes = field(repr=False)
    angles: tuple[float, float]
    needs_exact_rays: ClassVar[bool] = True

    @property
    def grid(self) -> Floats:
        return np.frombuffer(self.data).reshape(self.size[1], self.size[0], 3)

    def directions(self, u: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
        columns, rows = np.broadcast_arrays(u * self.size[0] - 0.5, v * self.size[1] - 0.5)
        right, up, backward = ray_grid.directions(self.grid, columns.ravel(), rows.ravel())
        return right.reshape(rows.shape), up.reshape(rows.shape), backward.reshape(rows.shape)

    def positions(self, directions: Floats) -> Floats:
        return (ray_grid.positions(self.grid, np.ascontiguousarray(directions)) + 0.5) / self.size


class _Settings(NamedTuple):
    beams: Beams
    near: float
    far: float


class RayCamera(RangedCamera):
    """A pixel for each of the given rays, such as a LiDAR's beams. They all start at the camera's position.

    Its `depth` is the distance from the camera, like `range`. `near` and `far` are cubes around it. Between the pixels'
    centres, as for `samples`, `project` or another size of image, the directions are interpolated.

    Args:
        directions: (H, W, 3), of any length, in the camera's own axes: it looks down -Z, with +Y up.
    """

    _size: tuple[int, int]

    def __init__(
        self, directions: ArrayLike, *, near: float = 0.001, far: float = math.inf, **options: Unpack[NodeOptions]
    ) -> None:
        super().__init__(**options)
        self._take(_Settings(_beams(directions), near, far))

    @property
    def width(self) -> int:
        """The number of columns of `directions`."""
        return self._size[0]

    @property
    def height(self) -> int:
        """The number of rows of `directions`."""
        return self._size[1]

    @property
    def directions(self) -> Floats:
        """(H, W, 3) unit vectors, read-only. Others can be assigned, of another shape too."""
        grid: Floats = self._settings.beams.grid
        return grid

    @directions.setter
    def directions(self, value: ArrayLike) -> None:
        self._take(self._settings._replace(beams=_beams(value)))

    def _take(self, settings: _Settings) -> None:
        self._configure(settings)
        self._size = settings.beams.size

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        return ray_optics("rays", *settings)


def _beams(directions: ArrayLike) -> Beams:
    grid = _checks.array("directions", directions)
    if grid.ndim != 3 or grid.shape[2] != 3 or not grid.size:
        hint = ": a list of rays is one row, directions[None]" * (grid.shape[1:] == (3,))
        raise ValueError(f"directions must have shape (H, W, 3), got {grid.shape}{hint}")
    largest = np.abs(grid).max(2, keepdims=True)
    if not largest.all():
        raise ValueError(
            f"directions must not be zero, got a zero at index {np.argwhere(largest == 0)[0, :2].tolist()}"
        )
    grid /= largest  # so that no square overflows
    grid /= np.sqrt(np.square(grid).sum(2, keepdims=True))
    across, down = (_usual_step(grid, axis) for axis in (1, 0))
    height, width = grid.shape[:2]
    angles = width * (across or down or _LONE_BEAM), height * (down or across or _LONE_BEAM)
    return Beams((width, height), grid.tobytes(), angles)


def _usual_step(grid: Floats, axis: int) -> float:
    """About the angle between neighbours; 0 if there are none."""
    squares = np.square(np.diff(grid, axis=axis)).sum(2)
    return math.sqrt(np.median(squares)) if squares.size else 0.0
