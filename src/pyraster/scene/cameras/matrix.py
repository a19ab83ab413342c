"""A camera with any projection matrix."""

from __future__ import annotations

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math import matrices
from pyraster.math.read_only import read_only_copy
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import Camera, optics_of
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.transform import NodeOptions


class MatrixCamera(Camera):
    """Projects with an OpenGL-style 4x4 matrix, whatever the size of the image: it draws -w <= x, y, z <= w."""

    def __init__(self, projection: ArrayLike, **options: Unpack[NodeOptions]) -> None:
        super().__init__(**options)
        self.projection = projection

    @property
    def projection(self) -> Floats:
        """(4, 4), from the camera's space to OpenGL's clip space."""
        return read_only_copy(np.reshape(self._settings, (4, 4)))

    @projection.setter
    def projection(self, value: ArrayLike) -> None:
        matrix = _checks.array("projection", value, (4, 4))
        balanced = matrix
        for axis in (0, 1):  # so that the rank does not depend on units
            balanced = balanced / np.maximum(np.abs(balanced).max(axis, keepdims=True), np.finfo(float).tiny)
        if np.linalg.matrix_rank(balanced) < 4:
            raise ValueError(f"projection must be invertible, got {matrix.tolist()}")
        self._configure(tuple(matrix.ravel().tolist()))

    def projection_matrix(self, aspect: float | None = None) -> Floats:
        """The matrix as it was given, whatever `aspect` is."""
        return np.array(self.projection)

    @property
    def near(self) -> float:
        """The least depth that the matrix draws; 0 if it is neither perspective nor orthographic."""
        return optics_of(self, 1, 1).near

    @property
    def far(self) -> float:
        """The greatest depth that the matrix draws; infinite if it is neither perspective nor orthographic."""
        return optics_of(self, 1, 1).far

    def _build_optics(self, settings: tuple[float, ...], width: float, height: float) -> Optics:
        depth_x, depth_y, slope, offset, w_x, w_y, w_z, w_1 = settings[8:]
        if depth_x == depth_y == w_x == w_y == 0:
            if w_1 == 0 and w_z < 0 < offset:  # reversed depth: the same volume is drawn, and the nearest must win
                return self._build_optics((*settings[:10], -slope, -offset, *settings[12:]), width, height)
            if w_1 == 0 and w_z < 0 and offset < 0 and slope + w_z < 0:
                far = offset / (slope - w_z) if slope < w_z else math.inf
                return Optics(tuple(entry / -w_z for entry in settings), "perspective", offset / (slope + w_z), far)
            if w_z == 0 and w_1 > 0 and slope < 0:
                near, far = (offset + w_1) / slope, (offset - w_1) / slope
                return Optics(tuple(entry / w_1 for entry in settings), "orthographic", near, far)
        return Optics(settings, "general", 0.0, math.inf)

    def _frame(self, near: float, far: float, zoom: float) -> None:
        optics = optics_of(self, 1, 1)
        matrix = optics.matrix
        matrix[:2, :3] /= zoom
        if optics.kind == "perspective":
            matrix[2] = matrices.perspective(90, 1, near, far)[2]
        else:
            matrix[2] = matrices.orthographic(-1, 1, -1, 1, near, far)[2]
        self.projection = matrix
