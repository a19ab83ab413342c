"""Makes textures of the image files that a model names. Each counts against the budget, and is decoded on first use."""

from __future__ import annotations

import io
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from pyraster.images.decoding import declared_size
from pyraster.io.budget import Budget
from pyraster.materials.texture import Texture


class TextureFiles:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._textures: dict[tuple[object, ...], Texture] = {}

    def of(self, name: str, decode: Callable[..., Any], *files: bytes | None, srgb: bool = True) -> Texture:
        """What `decode` makes of the files. The same files give the same texture."""
        key = (decode, srgb, *files)
        if key not in self._textures:
            sizes = [declared_size(io.BytesIO(data)) for data in files if data]
            for _ in sizes:  # maps that are merged are each scaled to the widest
                self._budget.spend_on_pixels(name, max([max(sizes), *sizes], key=math.prod))
            self._textures[key] = Texture._deferred(partial(decode, *files), name, srgb=srgb)
        return self._textures[key]
