"""Finds the faces that a file stores twice, once for each side, as SketchUp and other programs write them.

Drawn from both sides, such twins would tie in depth, and the later one would win. So each is drawn from its front only.
"""

from __future__ import annotations

import numpy as np

from pyraster.io.array_cleaning import Array
from pyraster.materials.base import Material
from pyraster.scene.drawables import Mesh

_MIX = np.uint64(0x9E3779B97F4A7C15)


def _mixed(first: Array, second: Array) -> Array:
    codes: Array = first * _MIX + second
    for _ in range(2):
        codes ^= codes >> np.uint64(32)
        codes *= _MIX
    return codes


def hashed_rows(rows: Array) -> Array:
    """A 64-bit number for each row of floats."""
    codes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        codes = _mixed(codes, (column.astype(np.float64) + 0.0).view(np.uint64))
    return codes


def find_twins(positions: Array, corners: Array, sizes: Array, looks: Array) -> Array | None:
    """Which polygons have the corners of another in the reverse order, and not its number in `looks`. None if none."""
    ends = np.cumsum(sizes)
    if len(sizes) < 2 or not sizes.all() or (looks == looks[0]).all():
        return None
    here = hashed_rows(positions)[corners]
    after = np.roll(here, -1)
    after[ends - 1] = here[ends - sizes]
    forward, backward = (np.add.reduceat(_mixed(a, b), ends - sizes) for a, b in ((here, after), (after, here)))
    both = np.sort(np.minimum(forward, backward))
    if not (both[1:] == both[:-1]).any():
        return None
    order = np.argsort(forward, kind="stable")
    others = order[np.searchsorted(forward[order], backward).clip(max=len(order) - 1)]
    twins: Array = (forward[others] == backward) & (forward != backward) & (looks[others] != looks)
    return twins if twins.any() else None


def front_only(mesh: Mesh, copies: dict[Material, Material]) -> Mesh:
    """`copies` keeps what meshes shared before shared."""
    material = copies.setdefault(mesh.material, mesh.material.copy())
    material.side, mesh.material = "front", material
    return mesh
