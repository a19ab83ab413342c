"""A model whose links are posed by the values of its joints."""

from __future__ import annotations

import copy
import math
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.io.model import Model
from pyraster.math.quaternion import Quaternion, as_quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene.transform import NodeOptions, Transform

ONE_AXIS = ("revolute", "continuous", "prismatic")  # the types whose value is one number
# The value of each other type at rest. Any of them also takes a single 0.
_AT_REST = {"planar": (0, 0, 0), "spherical": (0, 0, 0, 1), "floating": (0, 0, 0, 0, 0, 0, 1)}
MOVING = (*ONE_AXIS, *_AT_REST)

_Pose = tuple[Floats, Quaternion]


class Mimic(NamedTuple):
    """A joint whose value is another's times `multiplier`, plus `offset`."""

    joint: Joint
    multiplier: float
    offset: float


class Joint:
    """One of a robot's `joints`. It moves its `link` in the frame of the link above.

    Attributes:
        name: As in the file.
        type: "revolute", "continuous", "prismatic", "planar", "spherical" or "floating".
        link: The `Transform` that it moves.
        axis: A unit vector, (3,), in that link's frame at rest. It is the normal of a planar joint's plane.
        limits: The least and the greatest value, which are infinite where the joint has no limits.
    """

    def __init__(self, name: str, type: str, link: Transform, axis: Floats, limits: tuple[float, float]) -> None:
        self.name, self.type, self.link, self.axis, self.limits = name, type, link, _checks.read_only(axis), limits
        self._rest: _Pose = np.array(link.position), link.rotation
        self._value = self._checked(0)
        self._mimics: list[Mimic] = []

    @property
    def value(self) -> float | Floats:
        """What `Robot.set_joints` last gave it: a number, or an array for a joint that moves in several ways."""
        value: float | Floats = copy.copy(self._value)
        return value

    def _checked(self, value: Any) -> Any:
        name = f"the value of the {self.type} joint {self.name!r}"
        if self.type in ONE_AXIS:
            return _checks.number(name, value if isinstance(value, float) else _one_number(name, value))
        rest = _AT_REST[self.type]
        if np.isscalar(value) and value == 0:
            return np.array(rest, np.float64)
        if self.type == "spherical":
            return np.array(as_quaternion(name, value))
        numbers = _checks.array(name, value, (len(rest),))
        if self.type == "floating":
            numbers[3:] = as_quaternion(f"the rotation in {name}", numbers[3:])
        return numbers

    def _pose(self, value: Any) -> _Pose:
        """The link's local position and rotation."""
        position, rotation = self._rest
        if self.type == "prismatic":
            return position + rotation.apply(self.axis) * value, rotation
        if self.type in ONE_AXIS:
            return position, rotation * Quaternion.from_axis_angle(self.axis, value)
        if self.type == "planar":
            offset, turn = value[:2] @ _plane_axes(self.axis), Quaternion.from_axis_angle(self.axis, value[2])
        else:
            offset, turn = value[:3] if self.type == "floating" else np.zeros(3), Quaternion(*value[-4:].tolist())
        return position + rotation.apply(offset), rotation * turn

    def _set(self, value: Any) -> None:
        self._value = value
        self.link.position, self.link.rotation = self._pose(value)
        for joint, multiplier, offset in self._mimics:
            joint._set(value * multiplier + offset)

    def _rebound(self, copies: Mapping[Any, Any]) -> Joint:
        """The same joint of the links that `Transform.copy` made."""
        joint = copy.copy(self)
        joint.link = copies.get(self.link, self.link)
        joint._mimics = [mimic._replace(joint=mimic.joint._rebound(copies)) for mimic in self._mimics]
        return joint

    def __repr__(self) -> str:
        limits = "" if self.limits == (-math.inf, math.inf) else " from {:g} to {:g}".format(*self.limits)
        return f"<Joint {self.name!r}: {self.type}{limits}>"


class Robot(Model):
    """What a URDF file loads as. A `copy()` has its own links and joints.

    Attributes:
        links: Each link's `Transform` by name, in the file's order. What is added to one moves with it.
        joints: Each `Joint` that moves on its own, by name, in the file's order. Fixed and mimic joints are not in it.
    """

    up_axis = "z"

    def __init__(self, **options: Unpack[NodeOptions]) -> None:
        super().__init__(**options)
        self.links: dict[str, Transform] = {}
        self.joints: dict[str, Joint] = {}

    def set_joints(self, values: Mapping[str, ArrayLike] | ArrayLike, *, clamp: bool = False) -> None:
        """Poses the links. Mimic joints follow, and a bad value anywhere changes nothing.

        Args:
            values: A dict by name, which leaves the other joints as they are, or one value for each of `joints`.
                A value is an angle in radians or a length. A planar joint takes two lengths and an angle, a spherical
                one a quaternion (x, y, z, w), and a floating one a position and a quaternion: seven numbers.
            clamp: Keeps each value within its joint's `limits`. Otherwise it is used as it is.
        """
        _checks.boolean("clamp", clamp)
        checked = [(joint, joint._checked(value)) for joint, value in self._paired(values)]
        for joint, value in checked:
            low, high = joint.limits
            joint._set(min(max(value, low), high) if clamp and joint.type in ONE_AXIS else value)

    def _paired(self, values: Any) -> Iterable[tuple[Joint, Any]]:
        if isinstance(values, Mapping):
            if unknown := [name for name in values if name not in self.joints]:
                raise ValueError(f"values names {unknown[0]!r}, but {self._listed()}")
            return [(self.joints[name], value) for name, value in values.items()]
        values = values.tolist() if hasattr(values, "tolist") else values
        if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
            raise TypeError(f"values must be a dict by name or a sequence, got {reprlib.repr(values)}")
        values = list(values)
        if len(values) != len(self.joints):
            raise ValueError(f"values has {len(values)} items, but {self._listed()}")
        return zip(self.joints.values(), values, strict=True)

    def _listed(self) -> str:
        names = ", ".join(map(repr, self.joints))
        return f"the {len(self.joints)} joints that move on their own are {names}" if names else "no joint moves"

    def _rebind(self, copies: Mapping[Any, Any]) -> None:
        super()._rebind(copies)
        self.links = {name: copies.get(link, link) for name, link in self.links.items()}
        self.joints = {name: joint._rebound(copies) for name, joint in self.joints.items()}


def _one_number(name: str, value: Any) -> float:
    """Simulators give a joint's position as an array of one."""
    return float(_checks.array(name, value, (), (1,)).item())


def _plane_axes(normal: Floats) -> Floats:
    """Two unit rows across a normal: X and Y for Z, Y and Z for X, and Z and X for Y."""
    following = np.eye(3)[(np.abs(normal).argmax() + 1) % 3]
    first = following - normal * (following * normal).sum()
    first /= math.hypot(*first)
    return np.array([first, np.cross(normal, first)])
