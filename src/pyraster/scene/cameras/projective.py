"""Perspective and orthographic cameras."""

from __future__ import annotations

import math
import numbers
from typing import Any, NamedTuple, Unpack

from pyraster import _checks
from pyraster.math import matrices
from pyraster.scene.cameras import fitting
from pyraster.scene.cameras.camera import Camera, optics_of
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.transform import NodeOptions, Transform

_THREE_QUARTER_VIEW = (-0.5, -0.4, -0.8)
_ENDLESS_DEPTH = 1e6  # in view heights: where an orthographic matrix, which must end somewhere, ends if `far` does not


class _Settings(NamedTuple):
    height: float  # an angle in degrees, or a length
    near: float
    far: float


class RangedCamera(Camera):
    """A camera whose settings are a NamedTuple with `near` and `far`."""

    @property
    def near(self) -> float:
        """The least depth that is drawn."""
        return float(self._settings.near)

    @near.setter
    def near(self, value: float) -> None:
        self._configure(self._settings._replace(near=value))

    @property
    def far(self) -> float:
        """The greatest depth that is drawn; it may be infinite."""
        return float(self._settings.far)

    @far.setter
    def far(self, value: float) -> None:
        self._configure(self._settings._replace(far=value))

    def _configure(self, settings: Any) -> None:
        near, far = _checks.number("near", settings.near), settings.far
        far = math.inf if isinstance(far, numbers.Real) and far == math.inf else _checks.number("far", far)
        if far <= near:
            raise ValueError(f"far must be beyond near, got near={near} and far={far}")
        super()._configure(settings._replace(near=near, far=far))

    def _frame(self, near: float, far: float, zoom: float) -> None:
        self._configure(self._settings._replace(near=near, far=far))


class PerspectiveCamera(RangedCamera):
    """A pinhole camera with a vertical field of view of `fov` degrees."""

    def __init__(
        self, fov: float = 45, *, near: float = 0.001, far: float = math.inf, **options: Unpack[NodeOptions]
    ) -> None:
        super().__init__(**options)
        self._configure(_Settings(_checks.number("fov", fov), near, far))

    @property
    def fov(self) -> float:
        """The vertical field of view, in degrees."""
        return float(self._settings.height)

    @fov.setter
    def fov(self, value: float) -> None:
        self._configure(self._settings._replace(height=_checks.number("fov", value)))

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        projection = matrices.perspective(settings.height, width / height, settings.near, settings.far)
        return Optics(tuple(projection.ravel().tolist()), "perspective", settings.near, settings.far)


class OrthographicCamera(RangedCamera):
    """A parallel view that is `view_height` scene units high. `near` may be zero or negative."""

    def __init__(
        self, view_height: float = 2, *, near: float = 0.001, far: float = math.inf, **options: Unpack[NodeOptions]
    ) -> None:
        super().__init__(**options)
        self._configure(_Settings(_checks.positive("view_height", view_height), near, far))

    @property
    def view_height(self) -> float:
        """The height of what the picture shows, in scene units."""
        return float(self._settings.height)

    @view_height.setter
    def view_height(self, value: float) -> None:
        self._configure(self._settings._replace(height=_checks.positive("view_height", value)))

    def _build_optics(self, settings: _Settings, width: float, height: float) -> Optics:
        view_height, near, far = settings
        top, right = view_height / 2, view_height / 2 * width / height
        end = far if far < math.inf else 2 * abs(near) + _ENDLESS_DEPTH * view_height
        projection = matrices.orthographic(-right, right, -top, top, near, end)
        return Optics(tuple(projection.ravel().tolist()), "orthographic", near, far)

    def _frame(self, near: float, far: float, zoom: float) -> None:
        self._configure(_Settings(self.view_height * zoom, near, far))


def default_camera(node: Transform, aspect: float) -> PerspectiveCamera:
    """The fitted three-quarter view, from the front, the right and above."""
    camera = PerspectiveCamera(35).look_at(_THREE_QUARTER_VIEW)
    framing = fitting.frame(node, camera.rotation.as_matrix(), optics_of(camera, aspect, 1), (aspect, 1))
    if framing is not None:
        camera.position = framing.position
        camera._frame(framing.near, framing.far, framing.zoom)
    return camera
