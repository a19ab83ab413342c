"""Conversions between the axes of other programs. Units are not converted."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.math.vector3 import Floats

__all__ = ["convert_camera", "convert_viewpoint", "convert_world", "world_change"]

# Which axes point right, up and forward (away from the viewer).
_WORLDS = {
    "opengl": "+X +Y -Z",
    "opencv": "+X -Y +Z",
    "directx": "+X +Y +Z",
    "unity": "+X +Y +Z",
    "unreal": "+Y +Z +X",
    "blender": "+X +Z +Y",
    "ros": "-Y +Z +X",  # REP 103's body frame; its optical frame is "opencv"
}
_CAMERAS = {**_WORLDS, "blender": _WORLDS["opengl"]}


def world_change(source: str, target: str) -> Floats:
    """The 4x4 C that takes world coordinates in `source`'s axes to `target`'s. It mirrors if the handedness differs."""
    return _axes(_WORLDS, "target", target) @ _axes(_WORLDS, "source", source).T


def convert_world(matrix: ArrayLike, source: str, target: str) -> Floats:
    """The same transform with the world's axes changed: `C @ M @ inv(C)`. `matrix` is (4, 4) or (N, 4, 4).

    For the pose of a camera or a light, use `convert_viewpoint`.
    """
    change = world_change(source, target)
    return change @ _matrices("matrix", matrix) @ change.T  # exact, since C only swaps and negates


def convert_camera(pose: ArrayLike, source: str, target: str) -> Floats:
    """A camera-to-world pose, (4, 4) or (N, 4, 4), with only the camera's own axes changed: `M @ C`."""
    return _matrices("pose", pose) @ _axes(_CAMERAS, "source", source) @ _axes(_CAMERAS, "target", target).T


def convert_viewpoint(pose: ArrayLike, source: str, target: str = "opengl") -> Floats:
    """The world pose of a camera or a light from another program, for a scene that was converted with `world_change`.

    Both the world's axes and its own are changed, so it sees or lights what it did. `pose` is (4, 4) or (N, 4, 4).
    """
    return world_change(source, target) @ convert_camera(pose, source, target)


def _matrices(name: str, value: ArrayLike) -> Floats:
    return _checks.array(name, value, (4, 4), (None, 4, 4))


def _axes(table: dict[str, str], name: str, convention: str) -> Floats:
    """From (right, up, forward) to the convention's coordinates."""
    result = np.diag([0.0, 0.0, 0.0, 1.0])
    for column, axis in enumerate(table[_checks.choice(name, convention, table)].split()):
        result["XYZ".index(axis[1]), column] = 1 if axis[0] == "+" else -1
    return result


def __dir__() -> list[str]:
    return __all__
