"""Decodes image files: Radiance by our own code, KTX2 by an extra, and the rest by Pillow."""

from __future__ import annotations

import contextlib
import io
import struct
from collections.abc import Iterator, Sequence
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyraster.errors import LimitError
from pyraster.images import ktx2, png, radiance
from pyraster.images.size_limit import check_size

if TYPE_CHECKING:
    from PIL.Image import Image

# What a model's textures may be. Not everything that Pillow opens: some of its formats run other programs.
MODEL_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "DDS", "PSD", "SGI", "TGA")

_TIFF_WIDTH, _TIFF_HEIGHT = 256, 257  # tags


def decode_file(file: IO[bytes], formats: Sequence[str] | None = None) -> Image | NDArray[np.float32]:
    """A loaded Pillow image, or linear RGB for a Radiance file. The format is told from the content."""
    from PIL import Image

    start = _start(file)
    if start.startswith(radiance.SIGNATURE):
        return radiance.decode_hdr(file.read())
    if start.startswith(ktx2.SIGNATURE):
        return Image.fromarray(ktx2.decode(file.read()))
    if start.startswith(png.SIGNATURE):
        file = io.BytesIO(png.without_compressed_notes(file.read()))
    try:
        image = _open(file, formats)
        check_size(*image.size)
        if image.format == "TIFF":  # its reader applies Pillow's limit again, unless it is given the memory
            tags: Any = image.getexif()
            image.im = Image.new(image.mode, (tags[_TIFF_WIDTH], tags[_TIFF_HEIGHT])).im
        image.load()
    except Image.DecompressionBombError as error:  # the readers of GIF and WebP apply it themselves
        raise LimitError(f"save the image as PNG, JPEG or TIFF, or scale it down: {error}") from error
    return image


def declared_size(file: IO[bytes], formats: Sequence[str] | None = MODEL_FORMATS) -> tuple[int, int]:
    """The width and height in the header. (0, 0) where `decode_file` would fail before it took any memory."""
    with contextlib.suppress(Exception):  # a damaged file can make a reader raise anything
        start = _start(file, png.HEADER_BYTES)
        if header := png.header_of(start):
            size = header.width, header.height
        elif start.startswith(radiance.SIGNATURE):
            size = radiance.hdr_size(file.read(radiance.LONGEST_HEADER))
        elif start.startswith(ktx2.SIGNATURE):
            size = ktx2.declared_size(start)
        else:
            size = _open(file, formats).size
        check_size(*size)
        return size
    return 0, 0


def _start(file: IO[bytes], size: int = 16) -> bytes:
    """By default, as much as Pillow tells formats by."""
    start = file.read(size)
    file.seek(0)
    return start


def _open(file: IO[bytes], formats: Sequence[str] | None) -> Image:
    """As `Image.open`, without its limit on pixels, which is below ours and can only be changed for all threads."""
    from PIL import Image

    start = _start(file)
    for name in _registered(formats):
        reader, accepts = Image.OPEN[name]
        with contextlib.suppress(SyntaxError, IndexError, TypeError, struct.error):  # how a reader declines a file
            verdict = accepts is None or accepts(start)
            if verdict and not isinstance(verdict, str):  # a string says that this Pillow lacks the codec
                file.seek(0)
                return reader(file, "")
    known = ", ".join(formats) if formats else "Pillow's formats"
    raise ValueError(f"it is damaged, or none of {known}, and it has no Radiance header")


def _registered(formats: Sequence[str] | None) -> Iterator[str]:
    """The common formats come first, because importing the others is slow."""
    from PIL import Image

    tried = set[str]()
    for register in (Image.preinit, Image.init):
        register()
        names = [name for name in formats or Image.ID if name in Image.OPEN and name not in tried]
        tried.update(names)
        yield from names
