"""The views of a frame, each with its key."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.page.packing import picture_url
from pyraster.debug.shot import Shot
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.frame import Frame
from pyraster.rendering.previews import preview

_OVERDRAW = {1: "#2c3e8f", 2: "#1f8fb5", 3: "#3fb36b", 4: "#d9d33b", 8: "#f08a24", 16: "#d6272b", 64: "#ffffff"}
_DEPTH_STEPS = 7
_MOST_IDS = 16

Key = list[dict[str, Any]]


def views(shot: Shot, frame: Frame) -> dict[str, Any]:
    palette = np.array([[0] * 4, *([*bytes.fromhex(color[1:]), 255] for color in _OVERDRAW.values())], np.uint8)
    overdraw = palette[np.searchsorted(list(_OVERDRAW), shot.columns["count"], "right")]
    overdraw_key = [{"color": color, "text": f"{count}{'+' * (count > 3)}"} for count, color in _OVERDRAW.items()]
    axes = np.vstack([np.eye(3), -np.eye(3)])
    normal_key = _key("normal", axes, [sign + axis for sign in "+-" for axis in "XYZ"])
    each = {
        "picture": (frame.color, "", []),
        "depth": (frame.preview("depth"), "Depth along the view axis:", _depth_key(frame.depth)),
        "normal": (frame.preview("normal"), "The direction in the world:", normal_key),
        "id": (
            frame.preview("instance"),
            "The ids that cover most; click a pixel for any other:",
            _id_key(shot, frame),
        ),
        "overdraw": (overdraw, "Fragments before the depth test:", overdraw_key),
    }
    return {
        name: {"picture": picture_url(pixels), "title": title, "key": key}
        for name, (pixels, title, key) in each.items()
    }


def _key(output: str, values: NDArray[Any], texts: list[str]) -> Key:
    """The preview's colours depend only on the least and the greatest of the values."""
    colors = preview(OUTPUTS[output], values[None])[0] if len(values) else ()
    return [{"color": f"#{bytes(color).hex()}", "text": text} for color, text in zip(colors, texts, strict=True)]


def _depth_key(depth: NDArray[np.float32]) -> Key:
    shown = depth[(depth != 0) & np.isfinite(depth)].astype(np.float64)
    if not len(shown):
        return []
    low, high = shown.min(), shown.max()
    steps = np.unique(
        1 / np.linspace(1 / low, 1 / high, _DEPTH_STEPS) if low > 0 else np.linspace(low, high, _DEPTH_STEPS)
    )
    digits = next((count for count in range(3, 9) if len({f"{step:.{count}g}" for step in steps}) == len(steps)), 9)
    return _key("depth", steps, [f"{step:.{digits}g}" for step in steps])


def _id_key(shot: Shot, frame: Frame) -> Key:
    ids, counts = np.unique(frame.instance[frame.instance > 0], return_counts=True)
    ids = np.sort(ids[np.argsort(-counts, kind="stable")[:_MOST_IDS]])
    key, id_of_draw = _key("instance", ids, list(map(str, ids))), shot.ids
    return [entry | {"draw": int(np.argmax(id_of_draw == each))} for entry, each in zip(key, ids, strict=True)]
