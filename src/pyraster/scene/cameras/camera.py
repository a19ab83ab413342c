"""What all cameras share: the view, and the ways between the world and the image."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math import affine, vector3
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras import fitting
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.node import CameraNode, Node
from pyraster.scene.transform import Transform

if TYPE_CHECKING:
    from pyraster.scene.cameras.lens import Lens

OPENCV_AXES = np.array([[1.0], [-1.0], [-1.0], [1.0]])  # the signs that turn the rows of a view matrix into OpenCV's


class Camera(CameraNode, Transform):  # in this order, or Python would allocate a plain Node
    """The base of all cameras. A camera looks down its local -Z with +Y up, and no scale affects its view."""

    _forward = (0.0, 0.0, -1.0)
    _size: tuple[int, int] | None = None
    _aspect: float | None = None  # the picture's width over its height, where a model file gives it
    _settings: Any = None  # immutable, and replaced as a whole, so that a render in another thread sees all or none
    _latest: tuple[Any, float, float, Any] = (None, 0, 0, None)

    def _configure(self, settings: Any) -> None:
        """Takes new settings if they give valid optics."""
        self._build_optics(settings, *(self._size or (1, 1)))
        self._settings = settings

    def _build_optics(self, settings: Any, width: float, height: float) -> Optics:
        raise TypeError("Camera is only a base class: use PerspectiveCamera, or MatrixCamera for your own projection")

    def _frame(self, near: float, far: float, zoom: float) -> None:
        """Takes the result of `fit`. `zoom` multiplies the size of an orthographic view."""
        raise NotImplementedError

    @property
    def view_matrix(self) -> Floats:
        """(4, 4): from the world to the camera's space, in OpenGL's axes."""
        view = np.eye(4)
        view[:3, :3] = self.world_rotation.as_matrix().T
        view[:3, 3] = 0 - affine.transformed(view, self.world_position, False)
        return view

    def projection_matrix(self, aspect: float | None = None) -> Floats:
        """OpenGL's (4, 4), without lens distortion. `aspect` is the image's width over its height; the default is 4 /
        3.
        """
        optics = optics_of(self, 4 / 3 if aspect is None else _checks.positive("aspect", aspect), 1)
        if optics.rays is not None:
            raise TypeError(f"no matrix describes {type(self).__name__}: use project(), unproject() or rays()")
        return optics.matrix

    def pose_of(self, node: Transform) -> Floats:
        """(4, 4): from the node's space to the camera's in OpenCV's axes (x right, y down, z forward), with scale."""
        world = np.array(_checks.instance("node", node, Transform).world_matrix)
        world[:3, 3] -= self.world_position
        view = self.view_matrix * OPENCV_AXES
        view[:3, 3] = 0
        return affine.product(view, world)

    def fit(
        self,
        node: Transform,
        aspect: float = 4 / 3,
        *,
        direction: ArrayLike | None = None,
        up: ArrayLike = (0, 1, 0),
        margin: float = fitting.MARGIN,
    ) -> Self:
        """Moves so that what `node` draws fills the frame's width or height, and sets `near` and `far`.

        `direction` is the way to look, in the world; None keeps the present one. An orthographic camera zooms too.
        `margin` is the share of the width or the height that stays free on each side, from 0 to 0.49.
        """
        _checks.instance("node", node, Transform)
        size = self._size or (_checks.positive("aspect", aspect), 1)
        forward = self.world_rotation.apply(self._forward) if direction is None else direction
        probe = Transform().look_at(vector3.direction("direction", forward), up, forward=self._forward)
        framing = fitting.frame(
            node, probe.rotation.as_matrix(), optics_of(self, *size), size, _checks.number("margin", margin, 0, 0.49)
        )
        if framing is None:
            raise ValueError(f"node must draw something to fit the view to, got {node!r}, which is empty or hidden")
        self.world_position = framing.position
        self.world_rotation = probe.rotation
        self._frame(framing.near, framing.far, framing.zoom)
        return self

    def project(self, points: ArrayLike, width: int | None = None, height: int | None = None) -> Floats:
        """World points, (N, 3), as column, row and depth along the view axis. Whole numbers are pixel centres.

        A point outside the frame has a position too. One behind the camera, or where a lens model folds back, is NaN.
        A camera that sees all around gives distance in place of depth.
        """
        world, (width, height) = _rows("points", points), self._image_size(width, height)
        optics = optics_of(self, width, height)
        view = affine.transformed(self.view_matrix, world.reshape(-1, 3) - self.world_position, False)
        if optics.rays is not None:
            distance = np.sqrt(np.square(view).sum(1))
            result = np.column_stack([optics.rays.positions(view) * (width, height) - 0.5, distance])
            result[~(distance > 0) | np.isnan(result[:, 0])] = np.nan
            return result.reshape(world.shape)
        projection = optics.matrix[[0, 1, 3]]
        clip, depth = affine.transformed(projection, view, True), 0 - view[:, 2]
        with np.errstate(all="ignore"):
            screen = (clip[:, :2] / clip[:, 2:] * (1, -1) + 1) * (width / 2, height / 2)
        if optics.lens is not None:
            screen = cast("Lens", optics.lens).real_positions(screen)
        result = np.column_stack([screen - 0.5, depth])
        behind = depth < min(optics.near, 0) if optics.kind == "orthographic" else clip[:, 2] <= 0
        result[behind | ~np.isfinite(result).all(axis=1)] = np.nan
        return result.reshape(world.shape)

    def unproject(self, pixels: ArrayLike, width: int | None = None, height: int | None = None) -> Floats:
        """Rows of column, row and depth as world points: the inverse of `project`. NaN stays NaN."""
        given, (width, height) = _rows("pixels", pixels), self._image_size(width, height)
        local = _unprojected(optics_of(self, width, height), given.reshape(-1, 3), width, height)
        world = affine.transformed(self.world_rotation.as_matrix(), local, False)
        return (world + self.world_position).reshape(given.shape)

    def rays(self, width: int | None = None, height: int | None = None) -> tuple[Floats, Floats]:
        """The ray through each pixel's centre, in the world: origins and unit directions, each (H, W, 3).

        An origin is the point of depth 0. Both are NaN where a lens model folds back.
        """
        width, height = self._image_size(width, height)
        optics, turn = optics_of(self, width, height), self.world_rotation.as_matrix()
        pixels = np.zeros((height, width, 3))
        pixels[..., 1], pixels[..., 0] = np.indices((height, width))
        start, end = (_unprojected(optics, np.add(pixels.reshape(-1, 3), (0, 0, z)), width, height) for z in (0, 1))
        directions = affine.transformed(turn, end - start, False)
        directions /= np.sqrt(np.square(directions).sum(1, keepdims=True))
        origins = affine.transformed(turn, start, False) + self.world_position
        return origins.reshape(pixels.shape), directions.reshape(pixels.shape)

    def _image_size(self, width: int | None, height: int | None) -> tuple[int, int]:
        width, height = image_size(width, height, self._size)
        return _checks.integer("width", width, 1, 2**31), _checks.integer("height", height, 1, 2**31)


class FixedCamera(Camera):
    """A camera as a frame saw it: a world pose, and optics for one size of image."""

    def __init__(self, pose: Node, optics: Optics) -> None:
        super().__init__(position=pose.position, rotation=pose.rotation)
        self._settings = optics

    def _build_optics(self, settings: Optics, width: float, height: float) -> Optics:
        return settings


def optics_of(camera: Camera, width: float, height: float) -> Optics:
    settings = camera._settings
    known, known_width, known_height, optics = camera._latest
    if known is not settings or known_width != width or known_height != height:
        optics = camera._build_optics(settings, width, height)
        camera._latest = settings, width, height, optics
    return optics  # type: ignore[no-any-return]


def own_size(camera: Camera) -> tuple[int, int] | None:
    """The size of image that a camera was made for, if any."""
    return (camera if isinstance(camera, Camera) else _checks.instance("camera", camera, Camera))._size


def image_size(width: int | None, height: int | None, usual: tuple[int, int] | None) -> tuple[int, int]:
    """A side that is left out follows from the other, in the proportions of `usual`, or else of 800x600."""
    across, down = usual or (800, 600)
    width = None if width is None else _checks.integer("width", width, 1)
    height = None if height is None else _checks.integer("height", height, 1)
    width = width or (max((2 * height * across + down) // (2 * down), 1) if height else across)
    return width, height or max((2 * width * down + across) // (2 * across), 1)


def _unprojected(optics: Optics, pixels: Floats, width: int, height: int) -> Floats:
    """Rows of column, row and depth as points in the camera's space."""
    screen, z = pixels[:, :2] + 0.5, 0 - pixels[:, 2]
    if optics.rays is not None:
        return np.column_stack(optics.rays.directions(screen[:, 0] / width, screen[:, 1] / height)) * pixels[:, 2:]
    if optics.lens is not None:
        screen = cast("Lens", optics.lens).pinhole_positions(screen)
    m = optics.matrix
    with np.errstate(all="ignore"):
        # The point lies on two planes, one for its column and one for its row, at a known z.
        a = m[0, :, None] - m[3, :, None] * (screen[:, 0] * (2 / width) - 1)
        b = m[1, :, None] - m[3, :, None] * (1 - screen[:, 1] * (2 / height))
        rest_a, rest_b, determinant = a[2] * z + a[3], b[2] * z + b[3], a[0] * b[1] - a[1] * b[0]
        x, y = (a[1] * rest_b - b[1] * rest_a) / determinant, (b[0] * rest_a - a[0] * rest_b) / determinant
    return np.column_stack([x, y, z])


def _rows(name: str, value: ArrayLike) -> Floats:
    """Like `vector3.vectors`, but NaN passes, since `project` gives it."""
    try:
        missing = np.isnan(value)
    except (TypeError, ValueError):
        return vector3.vectors(name, value)  # which says what is wrong
    return np.where(missing, np.nan, vector3.vectors(name, np.where(missing, 0, value)))
