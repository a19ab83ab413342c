"""Keyframes, interpolated as glTF 2.0 defines (appendix C)."""

from __future__ import annotations

import bisect
import copy
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks, _memory
from pyraster.errors import PyrasterWarning
from pyraster.math.quaternion import Quaternion
from pyraster.math.vector3 import Floats
from pyraster.scene.drawables import Lines, Mesh, Points
from pyraster.scene.transform import Transform

_WIDTHS = {"position": 3, "rotation": 4, "scale": 3, "weights": None}


class Track:
    """One property of one node over time. Before the first key and after the last, their values hold.

    Args:
        node: The `Transform` that it moves.
        property: "position", "rotation", "scale", or "weights" for a mesh's `morph_weights`.
        times: (N,) seconds, in order.
        values: (N, width). For "cubic", (N, 3, width): each key's in-tangent, value and out-tangent, per second.
        interpolation: "step", "linear" (for rotations, slerp by the shortest way) or "cubic".
    """

    _warns_of_whole_turns = True

    @classmethod
    def _from_file(cls, *arguments: Any) -> Self:
        """Exporters often flip the sign of a rotation that is meant to stand still."""
        track = cls.__new__(cls)
        track._warns_of_whole_turns = False
        cls.__init__(track, *arguments)
        return track

    def __init__(
        self, node: Transform, property: str, times: ArrayLike, values: Any, interpolation: str = "linear"
    ) -> None:
        self._property = _checks.choice("property", property, _WIDTHS)
        self._node = _checks.instance("node", node, Transform)
        if property == "weights" and not isinstance(node, (Lines, Points)):
            _checks.instance("node", node, Mesh)
        self._interpolation = _checks.choice("interpolation", interpolation, ("linear", "step", "cubic"))
        self._times: list[float] = _checks.array("times", times, (None,)).tolist()
        if not self._times or self._times != sorted(self._times):
            raise ValueError(f"times must be one or more numbers in rising order, got {np.array(self._times)}")
        rows = (len(self._times), 3) if interpolation == "cubic" else (len(self._times),)
        values = values.as_quat() if hasattr(values, "as_quat") else values
        self._values = _checks.array("values", values, (*rows, _WIDTHS[property]))
        self._keys = self._values[:, 1] if interpolation == "cubic" else self._values
        if property == "rotation" and not self._keys.any(axis=1).all():
            raise ValueError("values must not hold a rotation of all zeros: no turn is (0, 0, 0, 1)")
        if property == "rotation" and interpolation == "linear" and self._warns_of_whole_turns:
            self._check_turns()
        self._watch_memory()

    def _check_turns(self) -> None:
        """A whole turn negates a quaternion, and slerp takes the shortest way between two keys."""
        keys = self._keys / np.abs(self._keys).max(axis=1, keepdims=True)
        is_whole_turn = (np.abs(keys[:-1] + keys[1:]).max(axis=1) < 1e-6) & (np.diff(self._times) > 0)
        for key in np.flatnonzero(is_whole_turn)[:1].tolist():
            warnings.warn(
                f"the rotation of {self._node!r} stands still from {self._times[key]:g} to {self._times[key + 1]:g} "
                "seconds: those keys are 360 degrees apart, which is the same rotation. Add keys between them, less "
                "than 180 degrees apart, such as 0, 120, 240 and 360",
                PyrasterWarning,
                stacklevel=3,
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._watch_memory()

    def _watch_memory(self) -> None:
        # Copies of a track share both. A time in a list takes a pointer and a float object.
        _memory.watch(self._values, self._values.nbytes + 32 * len(self._times))

    def sample(self, seconds: float) -> Floats | Quaternion:
        """The value at a time, without setting it."""
        time = _checks.number("seconds", seconds)
        after = bisect.bisect_right(self._times, time)
        before, turning = max(after - 1, 0), self._property == "rotation"
        value = self._keys[before]
        if 0 < after < len(self._times) and self._interpolation != "step":
            span = self._times[after] - self._times[before]
            t = (time - self._times[before]) / span
            if self._interpolation == "cubic":
                (_, start, leaving), (arriving, end, _) = self._values[before], self._values[after]
                spline = start + t * t * (3 - 2 * t) * (end - start)
                spline += span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
                value = value if turning and not spline.any() else spline  # half way from q to -q
            elif turning:
                return Quaternion(*value.tolist()).slerp(self._keys[after], t)
            else:
                value = value + t * (self._keys[after] - value)
        return Quaternion(*value.tolist()) if turning else value.copy()

    def apply(self, seconds: float) -> None:
        """Sets the node's property to its value at a time."""
        setattr(self._node, "morph_weights" if self._property == "weights" else self._property, self.sample(seconds))

    @property
    def node(self) -> Transform:
        return self._node

    @property
    def times(self) -> Floats:
        return _checks.read_only(np.array(self._times))

    @property
    def values(self) -> Floats:
        return _checks.frozen_view(self._values)

    @property
    def interpolation(self) -> str:
        return self._interpolation

    @property  # last, since it hides the decorator
    def property(self) -> str:
        return self._property

    def __repr__(self) -> str:
        return f"<Track of {self._node!r}.{self._property}: {len(self._times)} {self._interpolation} keys>"


class Animation:
    """Tracks that play together.

    Args:
        tracks: The `Track`s.
        name: A string, or None.
    """

    def __init__(self, tracks: Iterable[Track], name: str | None = None) -> None:
        self._tracks = tuple(_checks.instance("each of tracks", track, Track) for track in tracks)
        self.name = None if name is None else _checks.instance("name", name, str)

    @property
    def tracks(self) -> tuple[Track, ...]:
        return self._tracks

    @property
    def duration(self) -> float:
        """The time of the last key, in seconds."""
        return max((track._times[-1] for track in self._tracks), default=0.0)

    def apply(self, seconds: float, *, loop: bool = False) -> None:
        """Poses the nodes. Past `duration` the last pose holds, unless `loop`."""
        time = _checks.number("seconds", seconds)
        if loop and self.duration > 0:
            time %= self.duration
        for track in self._tracks:
            track.apply(time)

    def _rebound(self, copies: Mapping[Any, Any]) -> Self:
        """The same animation of the nodes that `Transform.copy` made."""
        result = copy.copy(self)
        result._tracks = tuple(map(copy.copy, self._tracks))
        for track in result._tracks:
            track._node = copies.get(track._node, track._node)
        return result

    def __repr__(self) -> str:
        return f"<Animation {self.name!r}: {len(self._tracks)} tracks, {self.duration:g} s>"
