"""Reads STL files, ASCII and binary."""

from __future__ import annotations

import numpy as np

from pyraster.errors import LoadError
from pyraster.geometry.geometry import Geometry
from pyraster.io.array_cleaning import Array, linear_colors, narrowed
from pyraster.io.broken_vertices import Vertices
from pyraster.io.limits import check_limit
from pyraster.io.model import Model
from pyraster.io.polygon_mesh import PolygonMesh
from pyraster.io.polygons import triangulate
from pyraster.io.source import Source, readable
from pyraster.io.stl_scan import scan_stl
from pyraster.scene.drawables import Mesh

_HEADER = 84  # 80 free bytes, then the number of facets
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("attribute", "<u2")])
_CHUNK = 1 << 13  # facets read at a time


def read(source: Source) -> Model:
    # Binary files start with "solid" too. They give themselves away by their size, or by the zeros in their count.
    start = source.peek(_HEADER)
    count = int.from_bytes(start[80:], "little")
    spare = source.size - _HEADER - count * _FACET.itemsize
    if spare != 0 and b"\0" not in start:
        return _read_text(source)
    if spare < 0:
        raise LoadError(
            f"byte 80: a binary STL of {count} triangles has {source.size - spare} bytes, but this file has "
            f"{source.size}: it is truncated, its count is wrong, or it is text that is not ASCII or UTF-8"
        )
    if spare >= _FACET.itemsize and not _padded(source, spare):
        whole = 0 if spare % _FACET.itemsize else spare // _FACET.itemsize  # streaming writers leave the count unset
        outcome = f"they are read as {whole} more" if whole else "they are passed over"
        source.warn(f"byte 80: {spare} bytes follow the {count} triangles that the header declares; {outcome}")
        count += whole
    check_limit("triangles", count)
    return _read_binary(source, count)


def _padded(source: Source, spare: int) -> bool:
    start = source.file.tell()
    source.file.seek(start + source.size - spare)
    padded = source.scanner().only_padding_remains()
    source.file.seek(start)
    return padded


def _read_text(source: Source) -> Model:
    model, first = Model(), 0
    for name, positions, sizes in scan_stl(source.scanner()):
        if len(sizes):
            rows, vertices = np.arange(len(positions), dtype=np.int32), Vertices(source, positions, readable(name))
            cut = triangulate(vertices.positions, rows, sizes) if sizes.max() > 3 else slice(None)
            if (kept := vertices.usable("triangle", rows[cut].reshape(-1, 3))) is not None:
                cut = rows[cut][np.repeat(kept, 3)]
            sources = first + rows[cut] if first or not isinstance(cut, slice) else None
            geometry = Geometry._adopt(3, narrowed(vertices.positions[cut]), None, source_vertices=sources)
            model.add(Mesh(geometry, name=readable(name) or None))
        first += len(positions)
    return model


def _read_binary(source: Source, count: int) -> Model:
    header = source.file.read(_HEADER)
    corners, attributes = np.empty(count, _FACET["corners"]), np.empty(count, np.uint16)
    for start in range(0, count, _CHUNK):
        size = min(_CHUNK, count - start) * _FACET.itemsize
        data = source.file.read(size)
        if len(data) < size:
            raise LoadError(f"triangle {start + len(data) // _FACET.itemsize}: the file ends in the middle of its data")
        facets = np.frombuffer(data, _FACET)
        corners[start : start + _CHUNK], attributes[start : start + _CHUNK] = (
            facets["corners"],
            facets["attribute"],
        )
    positions, colors = corners.view("<f4").reshape(-1, 3), _face_colors(header[:80], attributes)
    if not count or (colors is None and Vertices(source, positions).sound is None):
        return Model._of([Mesh(Geometry._adopt(3, positions, None))] if count else [])
    mesh = PolygonMesh(positions, np.arange(3 * count, dtype=np.int32), np.full(count, 3, np.int32), face_colors=colors)
    return Model._of(mesh.nodes(source))


def _face_colors(header: bytes, attributes: Array) -> Array | None:
    """Five bits a channel, in one of two conventions that differ in the order and in the meaning of the top bit."""
    flagged = attributes >= 0x8000
    _, magics, rest = header.partition(b"COLOR=")
    if magics and len(rest) >= 3:  # Materialise Magics, in which the flag asks for the header's colour
        # Programs that copy the header but know no colours write zeros.
        own, shifts, default = ~flagged & attributes.any(), (0, 5, 10), list(rest[:3])
        # MeshLab writes that header, in grey, and yet flags every facet's own colour.
        if flagged.all() and (attributes.min() != attributes.max() or rest.startswith(b"\x7f\x7f\x7f")):
            own = flagged & (attributes != 0x8000).any()
    elif flagged.any():  # VisCAM and SolidView
        own, shifts, default = flagged, (10, 5, 0), [218] * 3
    else:
        return None
    colors = np.stack([((attributes >> shift & 31) * 255 + 15) // 31 for shift in shifts], axis=1).astype(np.uint8)
    colors[~own] = default
    return linear_colors(colors)
