"""Outputs as pictures for people."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster import _color
from pyraster._native.runtime import default_thread_count
from pyraster.images.compositing import lay_over
from pyraster.images.reading import srgb_image
from pyraster.rendering.attachments import Attachment, Quantity

_NEAR_TO_FAR = np.array([(255, 240, 170), (245, 160, 70), (200, 70, 100), (100, 45, 135), (20, 25, 80)]) / 255


def preview(attachment: Attachment, values: NDArray[Any]) -> NDArray[np.uint8]:
    if attachment.quantity == "sRGB":
        return values.copy()
    if attachment.quantity == "light":
        return _encoded(values)
    covered = (values != attachment.background).reshape(*values.shape[:2], -1).any(-1)
    picture = np.zeros((*covered.shape, 4), np.uint8)
    if covered.any():
        colors = _false_color(attachment.quantity, values[covered])
        picture[covered, :3] = np.rint(np.clip(np.nan_to_num(colors), 0, 1) * 255)
        picture[covered, 3] = 255
    return picture


def _false_color(quantity: Quantity, values: NDArray[Any]) -> Any:
    if quantity == "distance":  # even in 1 / distance, so that a distant floor does not take up the whole scale
        farness = _stretched(-1 / values.astype(np.float64) if values.min() > 0 else values)
        return np.column_stack([np.interp(farness, np.linspace(0, 1, len(ramp)), ramp) for ramp in _NEAR_TO_FAR.T])
    if quantity == "id":  # steps of the golden ratio keep neighbouring ids far apart in hue
        hue, brightness = values[:, None] * 0.6180339887 % 1, 1 - 0.35 * (values[:, None] * 0.2956 % 1)
        return brightness * (0.3 + 0.7 * _pure_color(hue))
    if quantity == "motion":  # the hue is the direction, from red for rightward, and the fastest is saturated
        x, y = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0).T[:, :, None]
        speed = np.hypot(x, y)
        return 1 - speed / max(speed.max(), 1e-30) * (1 - _pure_color(np.arctan2(y, x) / (2 * np.pi) % 1))
    if quantity == "direction":
        return values * 0.5 + 0.5
    if quantity == "uv":
        values = values % 1
    elif quantity == "other":
        values = _stretched(np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0))
    if values.ndim == 1:
        return values[:, None]  # grey
    return np.pad(values[:, :3], ((0, 0), (0, max(3 - values.shape[1], 0))))


def _pure_color(hue: NDArray[Any]) -> Any:
    return np.clip(np.abs((hue * 6 + (0, 4, 2)) % 6 - 3) - 1, 0, 1)


def _stretched(values: NDArray[Any]) -> Any:
    return (values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-30)


def _encoded(premultiplied: NDArray[Any]) -> NDArray[np.uint8]:
    alpha = premultiplied[..., 3:]
    straight = _color.linear_to_srgb(premultiplied[..., :3] / np.maximum(alpha, 1e-6))
    return np.asarray(np.rint(np.concatenate([straight, alpha], -1) * 255), np.uint8)


def over(color: NDArray[np.uint8], image: Any, opacity: float) -> NDArray[np.uint8]:
    back = srgb_image(image)
    if back.shape[:2] != color.shape[:2]:
        sizes = [f"{each.shape[1]}x{each.shape[0]}" for each in (color, back)]
        raise ValueError(f"image must be of the frame's size, {sizes[0]}, got {sizes[1]}")
    result = lay_over(np.ascontiguousarray(color), back, opacity, default_thread_count())
    # A file's or a Pillow image's alpha may come from a palette or a colour key, and then counts only if it is used.
    is_array = not hasattr(image, "getbands") and np.ndim(image)
    if is_array or result.shape[2] == 3 or "A" in getattr(image, "mode", "") or (result[..., 3] < 255).any():
        return result
    return np.ascontiguousarray(result[..., :3])
