"""The largest image that can be read."""

from pyraster.errors import LimitError

MAX_SIZE = 16384  # pixels along either side, which is as many as a texture or a frame can have


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIZE:
        raise LimitError(f"an image may be {MAX_SIZE:,} pixels across, got {width:,}x{height:,}: scale it down")
