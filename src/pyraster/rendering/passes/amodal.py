"""Amodal masks: the pixels that an object would cover if nothing stood in front of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from pyraster.raster.items import item_table, selection
from pyraster.raster.light_setup import Lighting
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass, viewpoints
from pyraster.rendering.snapshot import Snapshot


def drawn_alone(
    snapshot: Snapshot, ids: Iterable[int], size: tuple[int, int], cache: Cache, threads: int
) -> Iterator[NDArray[np.int32]]:
    """The `instance` output with only one object in it, for each id in turn. The same array is used again."""
    width, height = size
    instances = item_table(snapshot.draws)[2]
    arrays = frame_arrays([OUTPUTS["instance"]], (height, width), cache)
    views = viewpoints(snapshot.draws, snapshot.optics, width, height)
    lighting = Lighting(snapshot.draws, views[0], (0, 0, 0), None, ignores_lights=True)
    for number in ids:
        alone = selection(snapshot.draws, np.flatnonzero(instances == number))
        run_in_turn([surface_pass(alone, view, lighting, arrays, 1, cache, threads) for view in views], cache, threads)
        yield arrays[OUTPUTS["instance"]]
