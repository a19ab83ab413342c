"""A survey: a coarse pass from the camera, which finds the surfaces that later passes must light."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pyraster.raster.light_setup import Lighting
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass, viewpoints
from pyraster.rendering.snapshot import Snapshot


class Survey(NamedTuple):
    views: list[Viewpoint]
    arrays: list[NDArray[Any]]


def take_survey(
    snapshot: Snapshot,
    size: tuple[int, int],
    side: int,
    outputs: Sequence[str],
    cache: Cache,
    threads: int,
    lighting: Lighting | None = None,
) -> Survey:
    """Of a frame of that width and height, scaled so that its longer side is `side`. The background is clear."""
    width, height = (max(each * side // max(size), 8) for each in size)
    scene, optics = snapshot.draws, snapshot.optics._replace(lens=None)  # a lens is for one size of image
    arrays = frame_arrays([OUTPUTS[name] for name in outputs], (height, width), cache)
    views = viewpoints(scene, optics, width, height)
    lighting = lighting or Lighting(scene, views[0], (0, 0, 0), None, ignores_lights=True)
    passes = [surface_pass(scene, view, lighting, arrays, 1, cache) for view in views]
    for each in passes:
        each.find_all_receivers()
    run_in_turn(passes, cache, threads)
    return Survey(views, list(arrays.values()))
