"""The public form of a snapshot: what `flow_to=` takes."""

from __future__ import annotations

from typing import NoReturn

from pyraster import _checks
from pyraster._native.runtime import default_thread_count
from pyraster.raster.derived_parts import add_derived_parts
from pyraster.raster.draw_list import DrawList
from pyraster.scene.cameras.camera import Camera, FixedCamera, optics_of
from pyraster.scene.transform import Transform


class Moment:
    """A scene and a camera as they were when `snapshot` was called. It knows the nodes by identity."""

    def __init__(self, scene: Transform, camera: Camera) -> None:
        _checks.instance("scene", scene, Transform)
        self._draws = DrawList(scene, _checks.instance("camera", camera, Camera), True, default_thread_count())
        add_derived_parts(self._draws, None, default_thread_count())
        # Only the settings of this copy are read, so it needs neither the camera's place nor its children.
        self._lens = type(camera).__new__(type(camera))
        vars(self._lens).update(vars(camera))

    def _camera(self, width: int, height: int) -> FixedCamera:
        return FixedCamera(self._draws.camera, optics_of(self._lens, width, height))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a snapshot cannot be pickled or copied: take it in the process that renders the flow")

    def __repr__(self) -> str:
        return f"<snapshot of {len(self._draws)} meshes and instances>"


def snapshot(scene: Transform, camera: Camera) -> Moment:
    """The poses, the deformed vertices and the camera as they are now, for `render(..., flow_to=)`.

    Later changes to the scene and the camera do not reach it. It shares their arrays, so it is small.
    """
    return Moment(scene, camera)
