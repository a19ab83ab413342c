"""Decoders for the images that models refer to. They run on a texture's first use, and can be pickled."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pyraster.images import png
from pyraster.images.decoding import MODEL_FORMATS, decode_file
from pyraster.images.reading import from_decoded, rgba_image, srgb_image

if TYPE_CHECKING:
    from PIL.Image import Image

_RELIEF = 1 / 256  # the height of white in a bump map, as a share of the image's width


def decode(data: bytes) -> Image | NDArray[np.uint8]:
    pixels = png.decode(data)
    return _image(data) if pixels is None else pixels


def _image(data: bytes) -> Image:
    """A Radiance picture becomes 8-bit sRGB, which is what models take their textures to be."""
    from PIL import Image

    image = decode_file(io.BytesIO(data), MODEL_FORMATS)
    return Image.fromarray(rgba_image(image)) if isinstance(image, np.ndarray) else image


def decode_with_alpha(color: bytes | None, alpha: bytes) -> Image:
    """A colour image, or white, whose alpha is the alpha of another image or else its brightness."""
    return _masked(color, alpha, white_is_clear=False)


def decode_with_transparency(color: bytes | None, transparency: bytes) -> Image:
    """As `decode_with_alpha`, but where brightness decides, white is clear."""
    return _masked(color, transparency, white_is_clear=True)


def _masked(color: bytes | None, alpha: bytes, *, white_is_clear: bool) -> Image:
    from PIL import Image, ImageOps

    mask = _image(alpha)
    coverage = mask.convert("RGBA").getchannel("A")
    if coverage.getextrema() == (255, 255) and color != alpha:
        coverage = ImageOps.invert(_grey(mask)) if white_is_clear else _grey(mask)
    image = Image.new("RGB", mask.size, "white") if color is None else _image(color).convert("RGB")
    size = max(image.size, mask.size)
    image = image.resize(size)
    image.putalpha(coverage.resize(size))
    return image


def decode_metallic_roughness(metallic: bytes | None, roughness: bytes | None) -> Image:
    """Two grey images packed as in glTF: roughness in green and metalness in blue."""
    from PIL import Image

    white = Image.new("L", (1, 1), 255)
    channels = [white if data is None else _grey(_image(data)) for data in (None, roughness, metallic)]
    size = max(channel.size for channel in channels)
    return Image.merge("RGB", [channel.resize(size) for channel in channels])


def decode_glossiness(data: bytes, factor: float) -> NDArray[np.uint8]:
    """A grey image of the roughness, which is 1 less `factor` times this image's alpha."""
    pixels = from_decoded(decode(data))
    alpha = np.full(pixels.shape[:2], 255) if pixels.shape[2] % 2 else srgb_image(pixels)[..., 3]
    return np.rint(255 - factor * np.arange(256)).astype(np.uint8).take(alpha)


def decode_bump(data: bytes) -> Image:
    """A normal map. Exporters put both normal maps and grey height maps under the name of bump."""
    from PIL import Image

    image = _image(data)
    rgb = np.asarray(image.convert("RGB"), np.int16)
    if np.abs(rgb[..., 2] - rgb[..., 0]).mean() > 32:  # a normal map is mostly (128, 128, 255)
        return image
    height = np.asarray(_grey(image), np.float32) * (_RELIEF * image.width / 255)
    right = (np.roll(height, 1, axis=1) - np.roll(height, -1, axis=1)) / 2
    up = (np.roll(height, -1, axis=0) - np.roll(height, 1, axis=0)) / 2
    normals = np.dstack([right, up, np.ones_like(up)]) / np.sqrt(right * right + up * up + 1)[..., None]
    return Image.fromarray(np.rint(normals * 127.5 + 127.5).astype(np.uint8))


def _grey(image: Image) -> Image:
    if image.mode.startswith("I"):  # 16 bits, which Pillow's conversion would clip
        image = image.convert("I").point(lambda value: value / 257)
    return image.convert("L")
