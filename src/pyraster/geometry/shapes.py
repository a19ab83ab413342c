"""Shapes centred on the origin, with outward normals and texture coordinates. Round ones stand on the Y axis."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.errors import LimitError
from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import MAX_COUNT
from pyraster.math import vector3
from pyraster.math.vector3 import Floats

__all__ = ["box", "capsule", "cone", "cylinder", "plane", "sphere", "torus"]

_SQUARE_UVS = np.array([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]])
_SQUARE = (_SQUARE_UVS - 0.5) * (1, -1)
_SQUARE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
_X, _Y, _Z = np.eye(3)
_BOX_FACES = ((-_Z, _Y), (_Z, _Y), (_X, -_Z), (_X, _Z), (_X, _Y), (-_X, _Y))  # right and up, seen from outside
_MOST_SEGMENTS = 2**20


def plane(width: float = 1, height: float = 1, *, segments: int | tuple[int, int] = 1) -> Geometry:
    """A rectangle that faces +Z.

    `segments` is the number of cells along each side, or those across and down. With more than one cell, the vertices
    are in rows from the top-left corner, so that an image of heights or values fits them as `image.ravel()`.
    """
    size = _checks.positive("width", width), _checks.positive("height", height)
    counts = segments if isinstance(segments, tuple | list) and len(segments) == 2 else (segments, segments)
    across, down = (_segments("segments", count, 1) for count in counts)
    uvs, triangles = _SQUARE_UVS, _SQUARE_TRIANGLES
    if across * down > 1:
        if 2 * across * down > MAX_COUNT:
            raise LimitError(
                f"a geometry may have {MAX_COUNT:,} triangles, got {2 * across * down:,}: use fewer segments"
            )
        uvs = np.stack(np.meshgrid(np.arange(across + 1) / across, np.arange(down + 1) / down), -1).reshape(-1, 2)
        top_lefts = (np.arange(down)[:, None] * (across + 1) + np.arange(across)).reshape(-1, 1, 1)
        triangles = (top_lefts + np.array([across + 1, across + 2, 1, 0])[_SQUARE_TRIANGLES]).reshape(-1, 3)
    positions = np.pad((uvs - 0.5) * (1, -1) * size, ((0, 0), (0, 1)))
    return Geometry(positions, triangles, normals=np.tile(_Z, (len(uvs), 1)), uvs=uvs)


def box(size: ArrayLike = 1) -> Geometry:
    """`size` is the length of all edges, or of those along X, Y and Z. Each face shows the whole texture."""
    lengths = _checks.array("size", size, (), (3,))
    if (lengths <= 0).any():
        raise ValueError(f"size must be above 0, got {size!r}")
    right, up = np.array(_BOX_FACES).transpose(1, 0, 2)[:, :, None]
    normals = np.cross(right, up) + np.zeros((4, 1))
    positions = (normals / 2 + _SQUARE[:, :1] * right + _SQUARE[:, 1:] * up) * lengths
    indices = _SQUARE_TRIANGLES + 4 * np.arange(6)[:, None, None]
    uvs = np.tile(_SQUARE_UVS, (6, 1))
    return Geometry(positions.reshape(-1, 3), indices.reshape(-1, 3), normals=normals.reshape(-1, 3), uvs=uvs)


def sphere(radius: float = 1, width_segments: int = 32, height_segments: int = 24) -> Geometry:
    """Mapped like a globe: the texture's top row is at +Y and its middle faces +Z."""
    rows = _segments("height_segments", height_segments, 2)
    normals = _circle(2 * rows)[: rows + 1]
    profile = _checks.positive("radius", radius) * normals
    return _revolve([(profile, normals)], _segments("width_segments", width_segments, 3))


def cylinder(radius: float = 1, height: float = 1, segments: int = 32) -> Geometry:
    """Closed at both ends."""
    r, top = _checks.positive("radius", radius), _checks.positive("height", height) / 2
    return _revolve(_straight((0, top), (r, top), (r, -top), (0, -top)), _segments("segments", segments, 3))


def cone(radius: float = 1, height: float = 1, segments: int = 32) -> Geometry:
    """Closed, with its tip at +Y."""
    r, top = _checks.positive("radius", radius), _checks.positive("height", height) / 2
    return _revolve(_straight((0, top), (r, -top), (0, -top)), _segments("segments", segments, 3))


def capsule(radius: float = 0.5, height: float = 1, segments: int = 32, cap_segments: int = 12) -> Geometry:
    """A cylinder of `height` between two hemispheres, so `height + 2 * radius` in all."""
    rows, top = _segments("cap_segments", cap_segments, 1), _checks.number("height", height, 0) / 2
    arc = _circle(4 * rows)
    normals = np.vstack([arc[: rows + 1], arc[rows + (top == 0) : 2 * rows + 1]])
    profile = _checks.positive("radius", radius) * normals
    profile[:, 1] += np.where(np.arange(len(profile)) <= rows, top, -top)
    return _revolve([(profile, normals)], _segments("segments", segments, 3))


def torus(radius: float = 1, tube_radius: float = 0.4, segments: int = 48, tube_segments: int = 24) -> Geometry:
    """A ring round the Y axis. `radius` reaches to the middle of the tube."""
    normals = _circle(_segments("tube_segments", tube_segments, 3))
    profile = _checks.positive("tube_radius", tube_radius) * normals + (_checks.positive("radius", radius), 0)
    return _revolve([(profile, normals)], _segments("segments", segments, 3))


def _segments(name: str, value: int, least: int) -> int:
    return _checks.integer(name, value, least, _MOST_SEGMENTS)


def _circle(steps: int) -> Floats:
    """Sine and cosine of `steps + 1` angles round a whole turn: exact on the axes, so that seams and poles close."""
    angles = [math.tau * step / steps for step in range(steps)] + [0.0]
    # Rounding also drops the last bits, in which one maths library differs from the next.
    return np.array([(math.sin(angle), math.cos(angle)) for angle in angles]).round(12)


def _straight(*corners: tuple[float, float]) -> list[tuple[Floats, Floats]]:
    """A profile of straight pieces with sharp edges between them."""
    points = np.array(corners, np.float64)
    normals = vector3.unit(np.diff(points, axis=0)[:, ::-1] * (-1, 1))
    return [(points[i : i + 2], np.array([normal, normal])) for i, normal in enumerate(normals)]


def _revolve(pieces: list[tuple[Floats, Floats]], segments: int) -> Geometry:
    """Sweeps smooth pieces of (radius, y) points and their normals, listed from the top down, round the Y axis.

    A level piece is mapped like a lid; any other shows the whole texture, with v following its length.
    """
    sine, cosine = -_circle(segments).T  # the seam is at the back
    positions, normals, uvs, triangles, first = [], [], [], [], 0

    def swept(rows: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(rows[:, :1] * sine, rows[:, 1:], rows[:, :1] * cosine), axis=-1)

    for profile, profile_normals in pieces:
        positions.append(swept(profile))
        normals.append(swept(profile_normals))
        if np.ptp(profile[:, 1]) == 0:
            uvs.append(0.5 + positions[-1][..., ::2] * (1, profile_normals[0, 1]) / (2 * profile[:, 0].max()))
        else:
            steps = np.diff(profile / np.abs(profile).max(), axis=0, prepend=np.nan)
            length = np.nancumsum(np.sqrt((steps * steps).sum(axis=1)))
            uvs.append(np.stack(np.meshgrid(np.arange(segments + 1) / segments, length / length[-1]), axis=-1))
        grid = first + np.arange(len(profile) * (segments + 1)).reshape(len(profile), -1)
        upper_left, upper_right, lower_left, lower_right = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
        quads = np.stack([upper_left, lower_left, lower_right, upper_left, lower_right, upper_right], axis=-1)
        has_area = np.stack([profile[1:, 0] != 0, profile[:-1, 0] != 0], axis=-1)[:, None].repeat(segments, axis=1)
        triangles.append(quads.reshape(*has_area.shape, 3)[has_area])
        first += grid.size
    vertices, directions, coordinates = (np.concatenate(parts) for parts in (positions, normals, uvs))
    return Geometry(
        vertices.reshape(-1, 3),
        np.concatenate(triangles),
        normals=directions.reshape(-1, 3),
        uvs=coordinates.reshape(-1, 2),
    )


def __dir__() -> list[str]:
    return __all__
