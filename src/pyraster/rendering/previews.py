"""Outputs as pictures for people."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pyraster import _color
from pyraster.images.reading import rgba_image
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
        return brightness * (0.3 + 0.7 * np.clip(np.abs((hue * 6 + (0, 4, 2)) % 6 - 3) - 1, 0, 1))
    if quantity == "direction":
        return values * 0.5 + 0.5
    if quantity == "uv":
        values = values % 1
    elif quantity == "other":
        values = _stretched(np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0))
    if values.ndim == 1:
        return values[:, None]  # grey
    return np.pad(values[:, :3], ((0, 0), (0, max(3 - values.shape[1], 0))))


def _stretched(values: NDArray[Any]) -> Any:
    return (values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-30)


def _encoded(premultiplied: NDArray[Any]) -> NDArray[np.uint8]:
    alpha = premultiplied[..., 3:]
    straight = _color.linear_to_srgb(premultiplied[..., :3] / np.maximum(alpha, 1e-6))
    return np.asarray(np.rint(np.concatenate([straight, alpha], -1) * 255), np.uint8)


def over(color: NDArray[np.uint8], image: Any, opacity: float) -> NDArray[np.uint8]:
    result = rgba_image(image)
    if result.shape != color.shape:
        sizes = [f"{each.shape[1]}x{each.shape[0]}" for each in (color, result)]
        raise ValueError(f"image must be of the frame's size, {sizes[0]}, got {sizes[1]}")
    solid = (color[..., 3] == 255) & (opacity == 1)
    mixed = (color[..., 3] > 0) & ~solid & (opacity > 0)
    front, back = _color.decode_bytes(color[mixed]), _color.decode_bytes(result[mixed])
    cover = front[:, 3:] * opacity
    behind = back[:, 3:] * (1 - cover)
    result[mixed] = _encoded(np.column_stack([front[:, :3] * cover + back[:, :3] * behind, cover + behind]))
    result[solid] = color[solid]
    if isinstance(image, Image.Image) or not np.ndim(image):
        has_alpha = bool((result[..., 3] < 255).any()) or "A" in getattr(image, "mode", "")
    else:
        has_alpha = np.shape(image)[2:] in ((2,), (4,))
    return result if has_alpha else np.ascontiguousarray(result[..., :3])
