"""A frame's shadow maps: those of earlier frames where they still fit, brought up to date, and else new ones.

Blended surfaces get a second set of maps, half the size in a large frame, which hold the nearest one's depth and the
share of the light that they all stop.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable

import numpy as np

from pyraster.raster.casters import Casters
from pyraster.raster.shadow_fit import Fit
from pyraster.raster.shadow_map import ShadowMap
from pyraster.raster.shadow_pass import MapUpdate
from pyraster.raster.shadow_region import Region
from pyraster.rendering.cache import Cache
from pyraster.rendering.passes.coarse import take_survey
from pyraster.rendering.passes.visible_surfaces import run_in_turn
from pyraster.rendering.snapshot import Revisions, Snapshot

# Two texels a pixel. A small frame gets three or four, since each of its pixels counts for more.
_FRAME_SIDES = 32, 80, 128, 192, 384, 1280
_MAP_SIDES = 128, 320, 384, 768, 768, 2560
_MOST_SPARES, _MOST_SPARE_BYTES = 12, 1 << 27  # of maps that the last frame did not use
_SMALL_FRAME = 128  # pixels; for a moving scene, its maps are drawn anew faster than spares are searched and mended
_MOST_KEPT = 1 << 26  # bytes in all, when several frames have had maps at once


class Shadows:
    """The maps that one frame at a time reads. It is taken from the cache, and goes back when the frame is finished."""

    __slots__ = ("_casters", "_revisions", "_size", "_spares", "by_light", "map_bytes", "nbytes")

    def __init__(self) -> None:
        self.by_light: list[list[ShadowMap]] = []
        self.nbytes = 0
        self.map_bytes = 0  # of those in `by_light`, without the spares
        self._spares: list[ShadowMap] = []  # the oldest first
        self._casters: Casters | None = None
        self._revisions: Revisions | None = None
        self._size = 0, 0

    def give_back(self, cache: Cache) -> None:
        cache.keep("shadows", None, self, self.nbytes, max(self.nbytes, _MOST_KEPT))

    def update(self, snapshot: Snapshot, size: tuple[int, int], cache: Cache, threads: int) -> Iterable[MapUpdate]:
        """Chooses the maps. The caller must run the updates that it gets, before a frame reads the maps.

        Each holds a copy of the scene's items, so it is made only when the caller comes to it.
        """
        before, now = self._revisions, snapshot.revisions()
        if (before, self._size) == (now, size):
            return []
        has_changed = before is None or before[:3] != now[:3]
        if self._casters is None or has_changed:
            self._casters = Casters(snapshot.draws)
        casters, fit = self._casters, _fit(snapshot, size, cache, threads)
        wanted = [[(region, False) for region in regions] for regions in fit.regions(1)]
        if casters.has_glass:
            for of_light, regions in zip(wanted, fit.regions(min(max(_map_side(max(size)) / 384, 1), 2)), strict=True):
                of_light += [(region, True) for region in regions]
        is_same_scene = before is not None and before.geometries == now.geometries
        keeps_spares = is_same_scene and (not has_changed or max(size) > _SMALL_FRAME)
        self._choose_maps(wanted, min(_MOST_SPARE_BYTES, cache.budget // 4) if keeps_spares else 0)

        maps = [each for of_light in self.by_light for each in of_light]
        updates = (MapUpdate(each, snapshot.draws, casters) for each in maps if each.casters is not casters)

        self._revisions, self._size = now, size
        self.map_bytes = sum([each.nbytes for each in maps])
        self.nbytes = len(now.poses) + casters.nbytes + self.map_bytes
        self.nbytes += sum([self._spare_bytes(each) for each in self._spares])
        while self._spares and self.nbytes > cache.budget:
            self.nbytes -= self._spare_bytes(self._spares.pop(0))
        return updates

    def _spare_bytes(self, spare: ShadowMap) -> int:
        return spare.nbytes + (0 if spare.casters in (None, self._casters) else spare.casters.nbytes)

    def _choose_maps(self, wanted: list[list[tuple[Region, bool]]], spare_bytes: int) -> None:
        """Maps that are not wanted now stay as spares, for a camera that comes back, or give a new map their memory."""
        earlier = self._spares + [each for of_light in self.by_light for each in of_light]
        found = [[_take_match(earlier, *kind) for kind in of_light] for of_light in wanted]
        self._spares = []
        while earlier and len(self._spares) < _MOST_SPARES and (size := self._spare_bytes(earlier[-1])) <= spare_bytes:
            self._spares.insert(0, earlier.pop())
            spare_bytes -= size
        self.by_light = [
            [
                match or ShadowMap(*kind, earlier.pop(0) if earlier else None)
                for kind, match in zip(of_light, matches, strict=True)
            ]
            for of_light, matches in zip(wanted, found, strict=True)
        ]


def plan_shadows(
    snapshot: Snapshot, size: tuple[int, int], cache: Cache, threads: int
) -> tuple[Shadows, Iterable[MapUpdate]]:
    """The maps, and the updates that they still need."""
    shadows: Shadows = cache.take("shadows") or Shadows()
    return shadows, shadows.update(snapshot, size, cache, threads)


def take_shadows(snapshot: Snapshot, width: int, height: int, cache: Cache, threads: int) -> Shadows:
    """The maps, up to date."""
    shadows, updates = plan_shadows(snapshot, (width, height), cache, threads)
    run_in_turn(updates, cache, threads)
    return shadows


def _take_match(maps: list[ShadowMap], region: Region, is_glass: bool) -> ShadowMap | None:
    for index, each in enumerate(maps):
        if each.region == region and each.is_glass == is_glass:
            return maps.pop(index)
    return None


@functools.lru_cache(16)
def _map_side(frame_side: int) -> int:
    return int(np.interp(frame_side, _FRAME_SIDES, _MAP_SIDES))


def _fit(snapshot: Snapshot, size: tuple[int, int], cache: Cache, threads: int) -> Fit:
    longest, optics = max(size), snapshot.optics
    survey = take_survey(snapshot, size, min(max(longest // 3, 24), 96), ["depth", "position"], cache, threads)
    depths, positions = survey.arrays
    has_perspective = optics.kind == "perspective" or optics.rays is not None
    return Fit(snapshot.draws, depths, positions, has_perspective, _map_side(longest))
