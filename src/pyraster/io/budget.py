"""The memory that one file may ask for beyond its own size: a few kilobytes can decode to gigabytes."""

from __future__ import annotations

import io

from pyraster.images.decoding import declared_size
from pyraster.io.limits import FileLimitError

_PIXEL_BYTES = 4


class Budget:
    """Whatever expands data spends from it first, going by the sizes that the data declares."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent = limit, 0

    def spend(self, what: str, size: int) -> None:
        self.spent += size
        if self.spent > self.limit:
            raise FileLimitError(
                f"{what} brings its decoded data to {self.spent:,} bytes, past the limit of {self.limit:,}: "
                "if you trust the file and have the memory, raise max_decoded_bytes (--max-decoded-bytes)"
            )

    def spend_on_pixels(self, name: str, size: tuple[int, int]) -> None:
        self.spend(f"the texture {name!r} ({size[0]}x{size[1]})", _PIXEL_BYTES * size[0] * size[1])

    def spend_on_image(self, name: str, data: bytes) -> None:
        self.spend_on_pixels(name, declared_size(io.BytesIO(data)))
