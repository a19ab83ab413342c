"""Puts a loaded model upright in a scene, has lighting.py light it, and points a camera at it."""

from __future__ import annotations

import argparse
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

import pyraster as pr
from pyraster.cli import flags, lighting
from pyraster.io.model import Model
from pyraster.io.wires import point_size
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.fitting import DEPTH_ROOM, MARGIN
from pyraster.scene.cameras.projective import default_camera

T = TypeVar("T", Camera, pr.Animation)

_UPRIGHT = {  # the turn that brings each axis to +Y: about which axis, by how many degrees
    "x": ((0, 0, 1), 90),
    "y": ((0, 0, 1), 0),
    "z": ((1, 0, 0), -90),
    "-x": ((0, 0, 1), -90),
    "-y": ((1, 0, 0), 180),
    "-z": ((1, 0, 0), 90),
}
_TURNTABLE_SECONDS = 3
_FRAMING_POSES = 24  # a moving model is measured at about this many moments
_MAX_FRAMES = 100_000
_CLOUD_SAMPLE = 50_000  # points
_STRAYS = 0.02  # the share of a cloud's points that may lie far out, on each side
_STRAY_RATIO = 3  # how many times as large they must make it


class Stage:
    def __init__(self, model: Model, arguments: argparse.Namespace, environment: pr.Environment | None) -> None:
        if not (model.triangle_count or model.segment_count or model.point_count):
            raise ValueError("it holds nothing to draw")
        self._arguments, self._model = arguments, model
        self.scene = pr.Scene(environment=environment)
        self._table = self.scene.add(pr.Transform())
        holder = self._table.add(stood_up(model, arguments))
        moves = arguments.animation or arguments.time is not None or arguments.clip is not None
        self._clip = (
            pick(model.animations, arguments.animation or arguments.clip or "0", "animation") if moves else None
        )
        self.frame_count = self._count_frames()
        if self._clip is not None:
            self._clip.apply(arguments.time or 0)
        if arguments.turntable and (bounds := _bounds(model)) is not None:
            holder.position = -bounds.mean(axis=0)
        if arguments.variant is not None:
            model.set_variant(arguments.variant)
        if arguments.edges or arguments.smooth is not None or arguments.color is not None:
            from pyraster.cli.restyling import restyle

            restyle(model, arguments)
        needs_extremes = self.frame_count > 1 or arguments.ground
        extremes = np.reshape(list(self._extremes()), (-1, 3)) if needs_extremes else _bulk(model)
        if arguments.ground and extremes is not None and len(extremes):
            extremes = np.vstack([extremes, lighting.add_ground(self.scene, extremes)])
        self.cameras = (
            self._fitted(extremes) if arguments.camera is None else [pick(model.cameras, arguments.camera, "camera")]
        )
        self.camera = self.cameras[0]
        self.size: tuple[int, int] = arguments.size
        if (aspect := self.camera._aspect) is not None and not arguments.has_own_size:
            longest = max(self.size)
            self.size = (longest, round(longest / aspect)) if aspect > 1 else (round(longest * aspect), longest)
        self._size_points()
        has_own_lights = lighting.set_lights(self.scene, model, arguments)
        self.exposure = lighting.choose_exposure(self.scene, self.camera, self.size, arguments, has_own_lights)

    def _count_frames(self) -> int:
        arguments = self._arguments
        if not (arguments.animation or arguments.turntable):
            return 1
        seconds = self._clip.duration if arguments.animation and self._clip else _TURNTABLE_SECONDS
        count: int = arguments.frames or max(1, round(seconds * arguments.fps))
        if count > _MAX_FRAMES:
            raise pr.LimitError(f"a film may have {_MAX_FRAMES:,} frames, not {count:,}: set --frames or --fps")
        return count

    def pose(self, frame: float) -> None:
        """The last frame stops one step short of the first, so that a film loops. `frame` may lie between two."""
        share = frame / self.frame_count
        if self._arguments.turntable:
            self._table.rotation = pr.Quaternion.from_axis_angle((0, 1, 0), share * math.tau)
        if self._arguments.animation and self._clip is not None:
            self._clip.apply(share * self._clip.duration)

    def take_apart(self) -> None:
        """Parents and children refer to each other, so a whole scene would wait for the garbage collector."""
        for node in self.scene.traverse():
            if node.parent is not None:
                node.parent.remove(node)

    def _fitted(self, extremes: Floats | None) -> list[Camera]:
        """One for each view."""
        (width, height), views = self._arguments.size, self._arguments.view or []
        subject = self._model if extremes is None else pr.Points(extremes)
        usual = default_camera(subject, width / height)
        if (bounds := subject.bounds) is None or not (views or self._arguments.orthographic):
            return [usual] * max(len(views), 1)
        turns = [pr.Quaternion.from_euler("YX", (math.radians(around), -math.radians(up))) for around, up in views]
        cameras: list[Camera] = []
        for turn in turns or [usual.rotation]:
            direction, up = turn.apply([(0, 0, -1), (0, 1, 0)])
            camera = pr.OrthographicCamera() if self._arguments.orthographic else usual.copy()
            cameras.append(camera.fit(subject, width / height, direction=direction, up=up))
        if len(cameras) > 1:
            _share_scale(cameras, bounds, width / height)
        return cameras

    def _extremes(self) -> Iterator[Sequence[float]]:
        """Points round all the space that the model passes through."""
        boxes = []
        for frame in range(0, self.frame_count, max(1, self.frame_count // _FRAMING_POSES)):
            self.pose(frame)
            if (bounds := _bounds(self._model)) is not None:
                boxes.append(bounds)
        if self._arguments.turntable and boxes:
            corners = np.concatenate(boxes)
            radius = np.abs(corners[:, ::2]).max()
            for angle, y in itertools.product(
                np.arange(32) * math.tau / 32, (corners[:, 1].min(), corners[:, 1].max())
            ):
                yield radius * math.cos(angle), y, radius * math.sin(angle)
        else:
            for box in boxes:
                yield from itertools.product(*box.T)

    def _size_points(self) -> None:
        size = self._arguments.point_size or point_size(self._model.point_count, min(self.size))
        for node in self._model.traverse():
            if isinstance(node, pr.Points):
                node.size = size


def _share_scale(cameras: list[Camera], bounds: Floats, aspect: float) -> None:
    """Aims them all at the middle of a box, from one distance and with one zoom, so that their pictures line up."""
    middle, radius = bounds.mean(axis=0), float(np.linalg.norm(bounds[1] - bounds[0])) / 2 or 1
    corners = np.array(list(itertools.product(*bounds.T))) - middle
    x, y, z = np.abs(np.vstack([camera.rotation.inverse().apply(corners) for camera in cameras])).T
    reach = np.maximum(x / aspect, y) / (1 - 2 * MARGIN)  # half the height that each corner needs
    for camera in cameras:
        distance = 3 * radius
        if isinstance(camera, pr.OrthographicCamera):
            camera.view_height = 2 * float(reach.max()) or 1
        else:
            distance = float((z + reach * camera.projection_matrix(aspect)[1, 1]).max()) or 1
        camera.position = middle + camera.rotation.apply((0, 0, distance))
        camera._frame(distance / 1000, DEPTH_ROOM * (distance + radius), 1)


def _bulk(model: Model) -> Floats | None:
    """A sample of a cloud's points without its strays. None unless it is a cloud that has a few, far from the rest."""
    if model.triangle_count or model.segment_count:
        return None
    clouds = [node for node in model.traverse() if isinstance(node, pr.Points)]
    step = max(model.point_count // _CLOUD_SAMPLE, 1)
    points = np.vstack([node.transform_points(node.geometry.positions[::step]) for node in clouds])
    low, high = np.quantile(points, (_STRAYS, 1 - _STRAYS), axis=0)
    size, whole = (high - low).max(), model.bounds
    if whole is None or not 0 < _STRAY_RATIO * size < (whole[1] - whole[0]).max():
        return None
    bulk: Floats = points[((points >= low - size / 2) & (points <= high + size / 2)).all(1)]
    return bulk


def _bounds(model: Model) -> Floats | None:
    bulk = _bulk(model)
    return model.bounds if bulk is None else np.array([bulk.min(0), bulk.max(0)])


def stood_up(model: Model, arguments: argparse.Namespace) -> pr.Transform:
    """A new parent for the model, which turns its up axis to +Y."""
    axis = arguments.up if flags.given(arguments, "up") else model.up_axis
    holder = pr.Transform(rotation=pr.Quaternion.from_axis_angle(*_UPRIGHT[axis], degrees=True))
    holder.add(model)
    return holder


def pick(items: Sequence[T], wanted: str, kind: str) -> T:
    """By name, or else by number from 0."""
    for item in items:
        if item.name == wanted:
            return item
    if wanted.isdecimal() and int(wanted) < len(items):
        return items[int(wanted)]
    names = ", ".join(f"{number} ({item.name})" if item.name else str(number) for number, item in enumerate(items))
    raise ValueError(f"there is no {kind} {wanted!r}; the file has {names}" if items else f"the file has no {kind}")
