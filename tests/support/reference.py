"""Two slow, plain rasterizers that the pipeline is held against. They import nothing from pyraster.

`rasterize` works in float64 and in homogeneous coordinates (Olano and Greer 1997), so it neither clips nor snaps.
`covers` is the top-left rule in whole numbers.
"""

from typing import NamedTuple

import numpy as np

# In pixels. Snapping to 1/256 moves a vertex by 1/512; clipping and float32 may each move it as much again.
SLACK = 3 / 512
ROUNDING = 2e-6  # relative: a few float32 operations

# A weight is a plane: two slopes times two offsets. On a sliver those products are far larger than their sum, and each
# is rounded four times (the slope twice, the offset, and the product), by 2^-24. That makes eight for two weights, and
# the two products of the triangle's area add two more. Unlike a moved vertex, this is no shift on the screen, so it
# also reaches the third weight and any value, however slowly that changes.
PLANE_ROUNDING = 10 * 2.0**-24

# The Vulkan specification's standard sample locations, as x and y in sixteenths of a pixel.
SAMPLES = {
    1: [(8, 8)],
    2: [(12, 12), (4, 4)],
    4: [(6, 2), (14, 6), (2, 10), (10, 14)],
    8: [(9, 5), (7, 11), (13, 9), (5, 3), (3, 13), (1, 7), (11, 15), (15, 1)],
    16: [
        *[(9, 9), (7, 5), (5, 10), (12, 7), (3, 6), (10, 13), (13, 11), (11, 3)],
        *[(6, 14), (8, 1), (4, 2), (2, 12), (0, 8), (15, 4), (14, 15), (1, 0)],
    ],
}


class Surface(NamedTuple):
    positions: np.ndarray
    indices: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    colors: np.ndarray
    model: np.ndarray
    side: str = "both"


class Picture(NamedTuple):
    values: dict  # by output
    errors: dict  # how far each value may be off
    is_sure: np.ndarray  # False at an edge, and where two surfaces are too close to tell apart


def rasterize(surfaces, view, projection, width, height, light, ambient):
    """Lambert surfaces, numbered from 1, under one white light that shines from the direction `light`."""
    viewport = np.array([[width / 2, 0, 0, width / 2], [0, -height / 2, 0, height / 2], [0, 0, 1, 0], [0, 0, 0, 1]])
    corners = {name: np.concatenate(rows) for name, rows in _corners(surfaces).items()}
    eye = corners["position"] @ view[:3, :3].T + view[:3, 3]
    corners["depth"] = -eye[..., 2]
    clip = eye @ (viewport @ projection)[:, :3].T + (viewport @ projection)[:, 3]

    # Row i of a triangle's `edges`, times (x, y, 1), is corner i's weight divided by w.
    xyw = clip[..., [0, 1, 3]]
    edges = np.cross(xyw[:, [1, 2, 0]], xyw[:, [2, 0, 1]])
    volume = (edges[:, 0] * xyw[:, 0]).sum(axis=1)
    edges /= np.where(volume == 0, np.inf, volume)[:, None, None]
    facing = -np.sign(volume) * corners["handedness"] * np.sign(np.linalg.det(projection[:2, :2]))
    drawn = np.flatnonzero((volume != 0) & (facing * corners["kept"] >= 0))

    pixels = np.stack([*np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5), np.ones((height, width))], -1)
    nearest, is_sure = _visibility(drawn, clip, edges, corners["depth"], pixels)

    def values_at(shift):
        weights = np.einsum("hwij,hwj->hwi", edges[nearest], pixels + np.array([*shift, 0]))
        weights /= np.where(nearest < 0, 1, weights.sum(axis=-1))[..., None]
        mixed = {
            name: np.einsum("hwi,hwi...->hw...", weights, corners[name][nearest])
            for name in ("depth", "position", "normal", "uv", "color")
        }
        mixed["normal"] *= facing[nearest][..., None] / (np.linalg.norm(mixed["normal"], axis=-1)[..., None] + 1e-300)
        shade = ambient + (1 - ambient) * np.maximum(mixed["normal"] @ light, 0)
        mixed["linear"] = np.dstack([mixed.pop("color") * shade[..., None], np.ones_like(shade)])
        mixed["barycentric"] = weights
        for values in mixed.values():
            values[nearest < 0] = 0
        return mixed

    values, right, below = values_at((0, 0)), values_at((SLACK, 0)), values_at((0, SLACK))
    errors = {name: np.abs(right[name] - v) + np.abs(below[name] - v) + 5 * ROUNDING for name, v in values.items()}
    errors["depth"] += ROUNDING * np.abs(values["depth"])
    ray = np.linalg.norm(values["position"] @ view[:3, :3].T + view[:3, 3], axis=-1)
    errors["position"] += (errors["depth"] * ray / np.where(nearest < 0, np.inf, np.abs(values["depth"])))[..., None]
    slopes = (
        np.abs(right["barycentric"] - values["barycentric"]) + np.abs(below["barycentric"] - values["barycentric"])
    ) / SLACK
    weight_error = (PLANE_ROUNDING * slopes.max(axis=-1) * _reach(clip)[nearest])[..., None]
    spread = {name: np.ptp(corners[name], axis=1)[nearest] for name in ("normal", "uv", "color")}
    length = np.linalg.norm(np.einsum("hwi,hwij->hwj", values["barycentric"], corners["normal"][nearest]), axis=-1)
    turn = (np.linalg.norm(spread["normal"], axis=-1) / np.where(nearest < 0, np.inf, length))[..., None]
    errors["barycentric"] += weight_error
    errors["uv"] += weight_error * spread["uv"]
    errors["normal"] += weight_error * turn
    errors["linear"][..., :3] += weight_error * (spread["color"] + turn)  # colours and the light are at most 1
    values["color"] = 255 * _srgb(values["linear"])
    errors["color"] = 255 * _srgb(values["linear"] + errors["linear"]) - values["color"] + 0.6
    values["instance"] = np.where(nearest < 0, 0, corners["instance"][nearest])
    values["triangle"] = np.where(nearest < 0, -1, corners["triangle"][nearest])
    errors["instance"] = errors["triangle"] = np.zeros((height, width))
    return Picture(values, errors, is_sure)


def _reach(clip):
    """How far from a pixel each triangle's planes may have their origin, in pixels.

    It is a corner, unless the triangle is clipped, or is over 128 pixels across and at least 1/4 thick: those have it
    in the pixel's own tile.
    """
    is_clipped = (clip[..., 2] < -clip[..., 3]).any(axis=1)
    screen = clip[..., :2] / np.where(is_clipped[:, None], 1, clip[..., 3])[..., None]
    extent = np.ptp(screen, axis=1).max(axis=1)
    is_thick = np.abs(np.linalg.det(screen[:, 1:] - screen[:, :1])) > extent / 4
    return np.where(is_clipped, 64, np.where(is_thick, np.minimum(extent, 128), extent))


def _corners(surfaces):
    """For each surface, arrays with a row for each triangle, in world space."""
    table = {}
    for number, surface in enumerate(surfaces, 1):
        linear, count = surface.model[:3, :3], len(surface.indices)
        rows = {
            "position": (surface.positions @ linear.T + surface.model[:3, 3])[surface.indices],
            "normal": (surface.normals @ np.linalg.inv(linear))[surface.indices],
            "uv": surface.uvs[surface.indices],
            "color": surface.colors[surface.indices],
            "instance": np.full(count, number),
            "triangle": np.arange(count),
            "handedness": np.full(count, np.sign(np.linalg.det(linear))),
            "kept": np.full(count, {"both": 0, "front": 1, "back": -1}[surface.side]),
        }
        for name, array in rows.items():
            table.setdefault(name, []).append(array)
    return table


def _visibility(drawn, clip, edges, depths, pixels):
    """The nearest triangle that surely covers each pixel, or -1, and whether no other could be in front of it."""
    height, width = pixels.shape[:2]
    nearest, depth = np.full((height, width), -1), np.full((height, width), np.inf)
    error, rival = np.zeros((height, width)), np.full((height, width), np.inf)
    for triangle in drawn:
        box = _box(clip[triangle], width, height)
        z = clip[triangle, :, 2] @ edges[triangle]
        bounds = np.vstack([edges[triangle], z + np.array([0, 0, 1]), np.array([0, 0, 1]) - z])  # and -1 < z/w < 1
        heights, slack = pixels[box] @ bounds.T, SLACK * np.abs(bounds[:, :2]).sum(axis=1)
        possible = (heights >= -slack).all(axis=-1)
        if not possible.any():
            continue
        top, bottom = depths[triangle] @ edges[triangle], edges[triangle].sum(axis=0)
        inverse_w = np.where(possible, pixels[box] @ bottom, 1)
        own = pixels[box] @ top / inverse_w
        own_error = SLACK * np.abs(top[:2] - own[..., None] * bottom[:2]).sum(axis=-1) / np.abs(inverse_w)
        own_error += ROUNDING * np.abs(own)
        wins = (heights > slack).all(axis=-1) & (own < depth[box])
        loser = np.where(wins, depth[box] - error[box], np.where(possible, own - own_error, np.inf))
        rival[box] = np.minimum(rival[box], loser)
        nearest[box][wins], depth[box][wins], error[box][wins] = triangle, own[wins], own_error[wins]
    return nearest, np.isposinf(rival) | (depth + error < rival)


def _box(clip, width, height):
    if (clip[:, 3] <= 0).any():
        return np.s_[:, :]
    screen = clip[:, :2] / clip[:, 3:]
    (left, top), (right, bottom) = np.clip([screen.min(axis=0) - 0.1, screen.max(axis=0) + 1], 0, (width, height))
    return np.s_[int(top) : int(bottom), int(left) : int(right)]


def _srgb(linear):
    """IEC 61966-2-1."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def covers(triangle, width, height, samples=1):
    """(height, width, samples) of bool. The (3, 2) corners are in 256ths of a pixel from the top-left corner."""
    a, b, c = np.asarray(triangle, np.int64)
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    if area < 0:
        b, c = c, b
    x = 256 * np.arange(width)[None, :, None] + 16 * np.array(SAMPLES[samples])[:, 0]
    y = 256 * np.arange(height)[:, None, None] + 16 * np.array(SAMPLES[samples])[:, 1]
    inside = np.full((height, width, samples), area != 0)
    for start, end in (a, b), (b, c), (c, a):  # clockwise on the screen
        dx, dy = end - start
        side = dx * (y - start[1]) - dy * (x - start[0])
        is_top_or_left = dy < 0 or (dy == 0 and dx > 0)
        inside &= side >= 0 if is_top_or_left else side > 0
    return inside
