"""KTX 2.0 textures that hold Basis Universal data, through the library of the ktx2 extra."""

from __future__ import annotations

import importlib
import importlib.util
import struct

import numpy as np
from numpy.typing import NDArray

from pyraster._extras import install_advice
from pyraster.images.size_limit import check_size

SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"
ADVICE = f"a KTX2 texture needs {install_advice('ktx2')}"
_LIBRARY = "opengl_basisu"


def is_installed() -> bool:
    return importlib.util.find_spec(_LIBRARY) is not None


def declared_size(start: bytes) -> tuple[int, int]:
    """The width and height, from the first 28 bytes."""
    if len(start) < 28:
        raise ValueError("it ends inside its KTX2 header")
    width, height = struct.unpack_from("<II", start, 20)
    return width, height


def decode(data: bytes) -> NDArray[np.uint8]:
    """The largest level of the first image, as RGBA."""
    check_size(*declared_size(data))
    if not is_installed():
        raise ValueError(ADVICE)
    library = importlib.import_module(_LIBRARY)
    return np.asarray(library.open(data).transcode(library.Target.RGBA8).data)
