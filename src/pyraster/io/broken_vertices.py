"""Leaves out the faces whose vertices are missing or not finite, with one warning."""

from __future__ import annotations

import numpy as np

from pyraster._ranges import is_within
from pyraster.geometry.vertex_data import MAX_COORDINATE
from pyraster.io.array_cleaning import Array
from pyraster.io.source import Source


class Vertices:
    """`positions` has a sound vertex in the place of each broken one, so that the rest keep their numbers."""

    def __init__(self, source: Source, positions: Array, place: str = "") -> None:
        self._source, self._place = source, place and f"{place}: "
        self.positions = positions
        self.sound: Array | None = None  # None if all are
        self._cause = ""
        if not is_within(positions, -MAX_COORDINATE, MAX_COORDINATE):
            self.sound = sound = np.asarray((np.abs(positions, dtype=np.float64) <= MAX_COORDINATE).all(axis=1))
            first, others = int(sound.argmin()), len(sound) - int(sound.sum()) - 1
            fault = "beyond 1e30" if np.isfinite(positions[first]).all() else "not finite"
            self._cause = f"vertex {first} (from 0) is {fault}" + (
                f", and {others} more are unusable" if others else ""
            )
            self.positions = np.where(sound[:, None], positions, positions[sound.argmax()] if sound.any() else 0)

    def usable(self, what: str, corners: Array, sizes: Array | None = None) -> Array | None:
        """Which rows can be drawn, or None for all. `corners` has a row for each, or is flat and cut by `sizes`."""
        count = len(self.positions)
        # Seen without its sign, a negative index is a large one.
        unsigned = corners.view(f"u{corners.itemsize}")
        if not corners.size or (self.sound is None and unsigned.max() < count):
            return None
        missing = unsigned.reshape(-1) >= count
        broken = missing.copy()
        if self.sound is not None:
            broken[~missing] = ~self.sound[unsigned.reshape(-1)[~missing]]
        if not broken.any():
            return None
        total = len(corners if sizes is None else sizes)
        rows = np.repeat(np.arange(total), corners.size // total if sizes is None else sizes)
        kept = np.ones(total, np.bool_)
        kept[rows[broken]] = False
        cause = self._cause
        if missing.any():
            first = missing.argmax()
            cause = f"{what} {rows[first]} (from 0) refers to vertex {corners.flat[first]}, but there are only {count}"
        self._source.lose(f"{self._place}{cause}, so {total - kept.sum()} of the {total} {what}s are left out")
        return kept

    def cloud(self) -> Array | slice:
        """The rows to draw where each vertex is a point. Depth cameras write NaN for the pixels that saw nothing."""
        if self.sound is None:
            return slice(None)
        count = len(self.sound)
        self._source.lose(
            f"{self._place}{count - self.sound.sum()} of the {count} points are not finite, and are left out"
        )
        return self.sound
