"""Instance ids: those that the user gave, and unused ones for the meshes that have none."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList
from pyraster.scene.transform import Transform


class Identities(NamedTuple):
    named: list[Any]
    own_ids: list[int]
    listed_ids: list[NDArray[np.int32] | None]
    unnamed: list[Any]
    given: NDArray[np.int32] | None

    def nodes(self) -> dict[int, Transform]:
        """Where nodes share an id, it maps to the first."""
        nodes = {} if self.given is None else dict(zip(self.given.tolist(), self.unnamed, strict=True))
        for node, own, listed in zip(self.named, self.own_ids, self.listed_ids, strict=True):
            for number in [own] * bool(own) + ([] if listed is None else listed.tolist()):
                nodes.setdefault(number, node)
        return dict(sorted(nodes.items()))


def assign_ids(scene: DrawList) -> Identities:
    given = None
    if scene.unnamed:
        given = np.arange(1, len(scene.unnamed) + 1, dtype=np.int32)
        if scene.named:
            used = np.concatenate([scene.own_ids, *(ids for ids in scene.listed_ids if ids is not None)])
            is_free = np.ones(len(used) + len(given) + 1, bool)
            is_free[0] = is_free[used[used < len(is_free)]] = False
            given = np.flatnonzero(is_free)[: len(given)].astype(np.int32)
        scene.give_ids(given)
    return Identities(scene.named, scene.own_ids, scene.listed_ids, scene.unnamed, given)
