"""The first fragments of every pixel of a frame, in bands of rows.

A pixel's first slot holds the fragment that won, or else its first. The others follow in their order.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.fragments import Cause, causes
from pyraster.debug.page.packing import packed, packed_smooth
from pyraster.debug.probe import TILE
from pyraster.debug.shot import Shot
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.previews import preview

_MOST_SLOTS = 6
_DEEPEST_WINNER = 256  # a fragment's place among its pixel's is stored in a byte
_LEAST_ROOM, _ROOM_A_PIXEL = 4_000_000, 3  # bytes for the slots; the first is kept even if it needs more


def fragment_table(shot: Shot) -> dict[str, Any]:
    """As many slots as fit."""
    room, sizes = max(_LEAST_ROOM, _ROOM_A_PIXEL * shot.width * shot.height), np.zeros(_MOST_SLOTS, np.int64)
    bands: list[dict[str, Any]] = []
    slot_count = _MOST_SLOTS
    for top in range(0, shot.height, TILE):
        counts = shot.columns["count"][top : top + TILE]
        words = _words(shot, top, min(int(counts.max()), slot_count))
        slots = [(packed(slot[:4]), packed_smooth(slot[4].view(np.float32))) for slot in words]
        bands.append({"counts": packed(counts), "slots": slots})
        sizes[: len(slots)] += np.array([len(words) + len(depths) for words, depths in slots], np.int64)
        slot_count = min(slot_count, max(int((sizes.cumsum() <= room).sum()), 1))
    return {"rowsInBand": TILE, "bands": [band | {"slots": band["slots"][:slot_count]} for band in bands]}


def _words(shot: Shot, top: int, slot_count: int) -> NDArray[np.uint32]:
    """By slot, field, row and column.

    The fields are draw + 1, triangle, sRGB colour, four bytes (cause, two weights in hundredths, place), and depth.
    """
    counts = shot.columns["count"][top : top + TILE]
    words = np.zeros((slot_count, 5, *counts.shape), np.uint32)
    for left in range(0, shot.width, TILE):
        if not (used := min(int(counts[:, left : left + TILE].max()), slot_count)):
            continue
        layers, cause, places = _slots(shot, left, top, counts[:, left : left + TILE], used)
        weights = np.rint(np.clip(np.nan_to_num(layers["barycentric"]), 0, 1) * 100).astype(np.uint32)
        colors = preview(OUTPUTS["linear"], np.nan_to_num(layers["color"]).clip(0, 1))
        fields = (
            layers["draw"] + 1,
            layers["row"],
            np.ascontiguousarray(colors).view("<u4")[..., 0],
            cause | weights[..., 1] << 8 | weights[..., 2] << 16 | places << 24,
            layers["depth"].view(np.uint32),
        )
        words[:used, :, :, left : left + TILE] = (np.stack(fields) * (layers["draw"] >= 0)).transpose(3, 0, 1, 2)
    return words


def _slots(shot: Shot, left: int, top: int, counts: NDArray[Any], used: int) -> tuple[NDArray[Any], ...]:
    """A tile's fragments, their causes and their places. It looks deeper while a winner may be further on."""
    depth, deepest = used, min(int(counts.max()), _DEEPEST_WINNER)
    while True:
        layers = shot.layers(left, top, counts.shape[1], counts.shape[0], depth)
        cause = causes(shot, layers)
        wins = (cause <= Cause.OVERLAID) & (layers["draw"] >= 0)
        if depth == deepest or not ((counts > depth) & ~wins.any(axis=-1)).any():
            break
        depth = min(4 * depth, deepest)
    winner, rest = wins.argmax(axis=-1)[..., None], np.arange(used - 1)
    places = np.concatenate([winner, rest + (rest >= winner)], axis=-1)
    if winner.any() or depth > used:
        layers, cause = np.take_along_axis(layers, places, -1), np.take_along_axis(cause, places, -1)
    return layers, cause, places
