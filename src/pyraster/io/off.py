"""Reads Geomview's OFF files, text and binary, with any of the prefixes ST, C, N and 4."""

from __future__ import annotations

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import Array, linear_colors
from pyraster.io.model import Model
from pyraster.io.polygon_mesh import PolygonMesh
from pyraster.io.scanner import Scanner
from pyraster.io.source import Source
from pyraster.io.table import check_end, read_table
from pyraster.io.table_field import Field

_UNCOLORED = 0.7  # linear, for a face with no colour among others that have one


def read(source: Source) -> Model:
    scanner = source.scanner()
    scanner.next_word()
    # The keyword is optional, and the counts may follow it with no space, as they do in ModelNet.
    prefixes = {prefix for prefix in (b"st", b"c", b"n", b"c", b"4off", b"off") if scanner.skip(prefix)}
    byte_order = "big" if scanner.skip(b"binary") else None
    vertex_count, face_count = _counts(scanner, byte_order)

    widths = {"positions": 4 if b"4off" in prefixes else 3, "normals": 3 * (b"n" in prefixes)}
    position, normal = Field("f", kept="d"), Field("f", kept="f")
    rest = Field("f", kept="f", rest_of_line=byte_order is None)
    uv_width = 2 * (b"st" in prefixes)
    rest_width = 1 if byte_order is None else 4 * (b"c" in prefixes) + uv_width
    fields = [position] * widths["positions"] + [normal] * widths["normals"] + [rest] * rest_width
    first_line = scanner.line
    read_table(scanner, "vertex", vertex_count, fields, byte_order)
    corner, color = Field("i", "i", "i"), Field("f", "i", "f", rest_of_line=True, marks_floats=True)
    read_table(scanner, "face", face_count, [corner, color], byte_order)

    positions = position.values.take(np.float64).reshape(vertex_count, widths["positions"])
    if b"4off" in prefixes:
        positions = positions[:, :3] / positions[:, 3:]
    mesh = PolygonMesh(positions, corner.values.take(np.int32), corner.lengths.take(np.int32))
    check_end(source, scanner, byte_order, mesh.sizes)
    if widths["normals"]:
        mesh.normals = normal.values.take(np.float32).reshape(-1, 3)
    extras = _equal_rows(rest, vertex_count, first_line)
    if extras.shape[1] < uv_width:
        raise LoadError(f"after line {first_line}: STOFF vertices must end in two texture coordinates")
    if uv_width:
        extras, mesh.uvs = extras[:, :-2], extras[:, -2:]
    if extras.shape[1] in (3, 4):
        mesh.colors = linear_colors(extras)
    mesh.face_colors = _face_colors(color.values.take(np.float32), color.lengths.take(np.int32))
    return Model._of(mesh.nodes(source))


def _counts(scanner: Scanner, byte_order: str | None) -> list[int]:
    if byte_order:
        scanner.next_line()
        count = Field("i", kept="i")
        read_table(scanner, "count", 3, [count], byte_order)
        return [int(value) for value in count.values.take(np.int32)[:2]]
    counts = []
    for _ in range(2):
        scanner.next_word()
        counts.append(scanner.integer())
    scanner.next_line()  # the number of edges means nothing, and is often left out
    return counts


def _equal_rows(field: Field, count: int, first_line: int) -> Array:
    lengths = field.lengths.take(np.int32)
    if len(lengths) and lengths.min() != lengths.max():
        raise LoadError(
            f"vertex {np.argmax(lengths != lengths[0])} (from 0) does not have as many values as the first: "
            f"is the vertex count before line {first_line} wrong?"
        )
    values = field.values.take(np.float32)
    return values.reshape(count, len(values) // max(count, 1))


def _face_colors(values: Array, lengths: Array) -> Array | None:
    """A single value indexes a colour map that the file does not hold, and is passed over.

    A value has a minus sign if the file wrote it as a float.
    """
    colored = (lengths == 3) | (lengths == 4)
    if not colored.any():
        return None
    starts = np.cumsum(lengths) - lengths
    colors = np.full((len(lengths), 4), np.nan, np.float32)
    for channel in range(4):
        rows = colored & (lengths > channel)
        colors[rows, channel] = values[starts[rows] + channel]
    is_float = np.zeros(len(lengths), np.bool_)
    is_float[np.repeat(np.arange(len(lengths)), lengths)[np.signbit(values)]] = True
    colors = np.abs(colors)
    # Each face has its own scale. Whole numbers go up to 255, unless no face in the file goes past 1.
    is_bytes = (colors >= 2).any(1)
    is_bytes |= ~is_float & is_bytes.any()
    result = linear_colors(np.where(is_bytes[:, None], colors / 255, colors), 1)
    result[~colored, :3] = _UNCOLORED
    return result
