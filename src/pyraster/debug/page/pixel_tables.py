"""The views of a frame, and the first fragments of its pixels."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.fragments import causes
from pyraster.debug.page.packing import packed, picture_url
from pyraster.debug.probe import TILE
from pyraster.debug.shot import Shot
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.frame import Frame
from pyraster.rendering.previews import preview

MOST_PIXELS = 1280 * 800  # a larger frame is sampled
MOST_LAYERS = 6
LAYER_BYTES = 3_000_000
OVERDRAW_SCALE = {1: "#2c3e8f", 2: "#1f8fb5", 3: "#3fb36b", 4: "#d9d33b", 8: "#f08a24", 16: "#d6272b", 64: "#ffffff"}


def step_of(shot: Shot) -> int:
    return math.ceil(math.sqrt(shot.width * shot.height / MOST_PIXELS))


def views(shot: Shot, frame: Frame) -> dict[str, str]:
    step = step_of(shot)
    names = {"picture": "color", "depth": "depth", "normal": "normal", "id": "instance"}
    pictures = {title: preview(OUTPUTS[name], frame[name][::step, ::step]) for title, name in names.items()}
    counts = shot.columns["count"][::step, ::step]
    palette = np.array([[0] * 4, *([*bytes.fromhex(color[1:]), 255] for color in OVERDRAW_SCALE.values())], np.uint8)
    pictures["overdraw"] = palette[np.searchsorted(list(OVERDRAW_SCALE), counts, "right")]
    return {title: picture_url(pixels) for title, pixels in pictures.items()}


def fragment_table(shot: Shot) -> dict[str, Any]:
    """As many layers as fit, on the finest grid that leaves room for the first."""
    step = step_of(shot)
    words = _words(shot, step, min(max(int(shot.columns["count"].max()), 1), MOST_LAYERS))
    while True:
        counts = shot.columns["count"][::step, ::step]
        table = {"step": step, "columns": counts.shape[1], "counts": packed(counts)}
        room, layers = LAYER_BYTES - len(str(table["counts"])), []
        for layer in words:
            text = packed(layer)
            if (room := room - len(text)) < 0:
                break
            layers.append(text)
        if layers:
            return {**table, "layers": layers}
        step, words = 2 * step, words[..., ::2, ::2]


def _words(shot: Shot, step: int, depth: int) -> NDArray[np.uint32]:
    """By layer, field, row and column. The fields are draw + 1, triangle, depth, and cause with two weights."""
    words = np.zeros((depth, 4, *shot.columns[::step, ::step].shape), np.uint32)
    for top, left in itertools.product(range(0, shot.height, TILE), range(0, shot.width, TILE)):
        counts = shot.columns["count"][top : top + TILE, left : left + TILE]
        if not (used := min(int(counts.max()), depth)):
            continue
        height, width = counts.shape
        layers = shot.layers(left, top, width, height, used)[-top % step :: step, -left % step :: step]
        weights = np.rint(np.clip(np.nan_to_num(layers["barycentric"]), 0, 1) * 100).astype(np.uint32)
        fields = (
            layers["draw"] + 1,
            layers["row"],
            layers["depth"].view(np.uint32) + 0x20 & 0xFFFFFFC0,  # five digits are shown, and the rest is noise to pack
            causes(shot, layers) * (layers["draw"] >= 0) | weights[..., 1] << 8 | weights[..., 2] << 16,
        )
        row, column = -(-top // step), -(-left // step)
        window = words[:used, :, row : row + layers.shape[0], column : column + layers.shape[1]]
        window[...] = np.stack(fields).transpose(3, 0, 1, 2)
    return words
