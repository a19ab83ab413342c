"""Reads the counts at the start of Draco data, so that its size is known before it is decoded.

The format is that of the Draco Bitstream Specification 2.2, and of the earlier versions that its decoder still reads.
"""

from __future__ import annotations

import struct

_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x8000


def draco_counts(data: memoryview) -> tuple[int, int]:
    """Vertices and triangles. Seams may split the vertices further. Raises ValueError if the header is damaged."""
    reader = _Reader(data)
    signature, major, minor, geometry, method, flags = struct.unpack("<5s4BH", reader.take(11))
    if signature != b"DRACO":
        raise ValueError("it does not start with DRACO")
    version = major, minor
    if flags & _HAS_METADATA and version >= (1, 3):
        reader.skip_metadata()
    if geometry == _POINT_CLOUD:
        return reader.uint32(), 0
    if method == _SEQUENTIAL:
        count = reader.varint if version >= (2, 2) else reader.uint32
        triangles = count()
        return count(), triangles
    reader.take(1)  # the kind of Edgebreaker traversal
    count = reader.varint if version >= (2, 0) else reader.uint32
    if version < (2, 2):
        count()  # vertices that the encoder added
    return count(), count()


class _Reader:
    def __init__(self, data: memoryview) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> memoryview:
        start, self._at = self._at, self._at + size
        if self._at > len(self._data):
            raise ValueError("it ends inside its header")
        return self._data[start : self._at]

    def uint32(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError("a count in its header has more than 32 bits")

    def skip_metadata(self) -> None:
        for _ in range(self.varint()):
            self.varint()  # the attribute that it describes
            self._skip_tree()
        self._skip_tree()

    def _skip_tree(self) -> None:
        """Each element holds pairs of a key and a value, and then further elements, each under a key."""
        waiting = self._skip_pairs()
        while waiting:
            self.take(self.take(1)[0])
            waiting += self._skip_pairs() - 1

    def _skip_pairs(self) -> int:
        """Gives the number of elements that follow them."""
        for _ in range(self.varint()):
            self.take(self.take(1)[0])
            self.take(self.varint())
        return self.varint()
