"""`exposure="auto"`: measures the frame's light in a survey, as a camera's meter does."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyraster.raster.light_setup import Lighting
from pyraster.rendering.cache import Cache
from pyraster.rendering.passes.coarse import take_survey
from pyraster.rendering.snapshot import Snapshot

_SIDE, _FEWEST_PIXELS = 128, 64
_BRIGHT_SHARE = 0.1  # of the lit pixels: highlights and lamps, which may clip
_LEVEL = 0.7  # where the brightest of the rest then lies; Khronos PBR Neutral starts to bend just above it


def metered_exposure(
    snapshot: Snapshot, lighting: Lighting, size: tuple[int, int], cache: Cache, threads: int
) -> float:
    """Only surfaces count, and not the background."""
    for side in dict.fromkeys((min(_SIDE, max(size)), max(size))):
        [linear] = take_survey(snapshot, size, side, ["linear"], cache, threads, lighting).arrays
        if np.count_nonzero(linear[..., 3]) >= _FEWEST_PIXELS:
            break
    return exposure_for(linear)


def exposure_for(linear: NDArray[np.float32]) -> float:
    """Of a `linear` output with a clear background. It is 1 if no surface has any light."""
    solid = linear[linear[..., 3] > 0.25].astype(np.float64)
    levels = solid[:, :3].max(1, initial=0) / solid[:, 3]
    levels = np.sort(levels[(levels > 0) & (levels < np.inf)])
    return min(_LEVEL / float(levels[int(len(levels) * (1 - _BRIGHT_SHARE))]), 1e30) if len(levels) else 1.0
