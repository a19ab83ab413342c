"""The sizes past which a file is refused. They are far above real scans: the largest have about 10^8 triangles."""

from pyraster.errors import LimitError, LoadError

MAX_COUNT = 500_000_000  # vertices, faces or other rows that a file declares in one place
MAX_ARRAY_BYTES = 24 * MAX_COUNT
MAX_DECODED_BYTES = 2 << 30  # the default budget: twice the largest image
MAX_NODES = 10_000_000  # the primitives that a glTF scene places, counting each instance
MAX_CONCAVE_CORNERS = 100_000  # ear clipping is quadratic at worst
MAX_UNBACKED_BYTES = 1 << 30  # the zeros that a glTF file may ask for without storing them


class WholeFileError(LoadError):
    """A fault that leaving out one part would only hide: the file is cut short, say, or needs a missing extra."""


class FileLimitError(WholeFileError, LimitError):
    """A file is past a limit. It can be caught as a LoadError or as a LimitError."""


def check_limit(what: str, amount: int, limit: int = MAX_COUNT) -> None:
    if amount > limit:
        raise FileLimitError(f"{what}: {amount:,} is past the limit of {limit:,}")


def check_array_bytes(size: int) -> None:
    check_limit("bytes in one array", size, MAX_ARRAY_BYTES)
