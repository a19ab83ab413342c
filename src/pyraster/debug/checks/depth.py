"""Surfaces whose order the depth test does not settle. Depth keys (csrc/geometry/cluster.h) are larger when nearer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.findings import Finding
from pyraster.debug.fragments import BLEND, Fragment, fragments_at
from pyraster.debug.shot import Shot

ROUNDING = 2.0**-20  # relative: how far float32 rounding can part the depth keys of two triangles in one plane
FEWEST_PATCHES = 4
MERGED_SHARE = 0.1  # of the overlap; surfaces that cross are always merged along a narrow band
_PAIRS_TO_ASK = 40  # those that overlap most
_PIXELS_TO_ASK = 6
_VISIBLE_DIFFERENCE = 0.02  # of linear colour


def is_nearer(keys: NDArray[Any], others: NDArray[Any]) -> NDArray[np.bool_]:
    """Where `keys` are nearer than `others` by more than rounding. An empty place has the key -infinity."""
    result: NDArray[np.bool_] = keys - others > ROUNDING * np.abs(keys)
    return result


def untested(shot: Shot) -> Iterator[Finding]:
    """Finds solid triangles that a disabled depth test or write puts out of order. Other overlays are deliberate."""
    is_solid = shot.states["alpha_mode"] < BLEND
    no_test, no_write = (is_solid & ~shot.states[name] for name in ("depth_test", "depth_write"))
    if not (no_test | no_write).any():
        return
    columns = shot.columns[shot.columns["draw"][..., 1] >= 0]
    (first, second, overlay), keys = columns["draw"].T, columns["key"].T
    apart = is_nearer(keys[0], keys[1])
    covers = np.concatenate([overlay[is_nearer(keys[0], keys[2])], second[apart & (second != overlay)]])
    covered = first[apart & ~no_test[first] & ~no_test[second] & (second >= first) & is_solid[second]]
    for setting, draws, effect in (
        ("depth_test", covers[no_test[covers]], "is drawn without regard to nearer surfaces"),
        ("depth_write", covered[no_write[covered]], "is covered by farther surfaces that are drawn later"),
    ):
        pixels = np.bincount(shot.owners[draws])
        for i in np.flatnonzero(pixels).tolist():
            node = shot.nodes[shot.starts[i]]
            message = f"{node!r} has {setting}=False, so in {pixels[i]:,} pixels it {effect}, its own included."
            yield Finding("depth-test-off", node, f"{message} Set material.{setting} = True.")


class _Overlap(NamedTuple):
    pixels: int
    share: float
    samples: Iterator[list[Fragment]]  # the two nearest fragments at a few of the pixels


def _overlaps(shot: Shot, is_close: NDArray[np.bool_]) -> Iterator[_Overlap]:
    """For each pair of nodes that are close over an area, not just along the line where they cross."""
    first, second = shot.columns["draw"][..., 0], shot.columns["draw"][..., 1]
    is_close = is_close & (second >= 0)
    if not is_close.any():
        return
    count, tests = len(shot.starts), shot.states["depth_test"]
    one, other = shot.owners[first], shot.owners[second]
    pairs = np.where(second >= 0, np.maximum(one, other) * count + np.minimum(one, other), -1)
    close = np.where(is_close & tests[first] & tests[second], pairs, -1)
    corner = close[:-1, :-1]
    rows, columns = np.nonzero(
        (corner >= 0) & (corner == close[1:, :-1]) & (corner == close[:-1, 1:]) & (corner == close[1:, 1:])
    )
    order = np.argsort(corner[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    found, starts, sizes = np.unique(corner[rows, columns], return_index=True, return_counts=True)
    if not (sizes >= FEWEST_PATCHES).any():
        return
    pixels, totals = (
        np.diff(np.searchsorted(np.sort(each, None), [found, found + 1]), axis=0)[0] for each in (close, pairs)
    )
    for i in np.argsort(-sizes, kind="stable")[: min((sizes >= FEWEST_PATCHES).sum(), _PAIRS_TO_ASK)].tolist():
        places = starts[i] + (2 * np.arange(_PIXELS_TO_ASK) + 1) * sizes[i] // (2 * _PIXELS_TO_ASK)
        samples = (
            _nearest_two(shot, x, y) for x, y in zip(columns[places].tolist(), rows[places].tolist(), strict=True)
        )
        yield _Overlap(int(pixels[i]), sizes[i] / totals[i], samples)


def _nearest_two(shot: Shot, x: int, y: int) -> list[Fragment]:
    filled = [each for each in fragments_at(shot, x, y) if shot.states["is_filled"][each.draw]]
    return sorted(filled, key=lambda fragment: fragment.depth)[:2]


def _telling(overlap: _Overlap) -> list[Fragment] | None:
    """Two fragments whose order changes the picture. Files often repeat a face, unchanged, to give it two sides."""
    for front, back in overlap.samples:
        differs = np.abs(np.subtract(front.color, back.color)).max() > _VISIBLE_DIFFERENCE
        if (differs or front.draw != back.draw) and front.color[3] and back.color[3]:
            return [front, back]
    return None


def _names(one: Fragment, other: Fragment) -> str:
    if one.draw == other.draw:
        return f"Triangles {one.triangle} and {other.triangle} of {one.node!r}"
    return f"Two instances of {one.node!r}" if one.node is other.node else f"{one.node!r} and {other.node!r}"


def fighting(shot: Shot) -> Iterator[Finding]:
    keys = shot.columns["key"]
    for overlap in _overlaps(shot, ~is_nearer(keys[..., 0], keys[..., 1])):
        if pair := _telling(overlap):
            later, earlier = sorted(pair, key=lambda fragment: -fragment.draw)
            yield Finding(
                "z-fighting",
                later.node,
                f"{_names(later, earlier)} coincide in {overlap.pixels:,} pixels, at depth {later.depth:.5g}, so "
                f"rounding picks what shows. Remove one, or part them by {1e-4 * abs(later.depth):.1g} or more.",
                shot.instance(later.draw),
            )


def merged(shot: Shot, bits: int | None) -> Iterator[Finding]:
    if bits is None:
        return
    kind, near, far = shot.optics.kind, shot.optics.near, shot.optics.far
    # A fixed-point buffer has even steps in the key, and this is the range of keys from near to far.
    matrix = shot.optics.matrix
    span = 2 / abs({"perspective": matrix[2, 3], "orthographic": matrix[2, 2], "general": 1}[kind])
    if kind == "orthographic" and far == np.inf:  # a GPU needs a finite far plane, so assume one past the scene
        far = 2 * abs(float(shot.tallies["high"][:, 2].max()))
        span = far - near
    step, keys = span / (2**bits - 1), shot.columns["key"]
    is_close = is_nearer(keys[..., 0], keys[..., 1]) & (keys[..., 0] - keys[..., 1] < step)
    for overlap in _overlaps(shot, is_close):
        if overlap.share < MERGED_SHARE or not (pair := _telling(overlap)):
            continue
        front, back = pair
        gap = back.depth - front.depth
        if kind == "perspective":
            resolution = step * front.depth**2
            needed = 4 * front.depth**2 / (gap * 2**bits)
            fix = f"Raise near to {needed:.2g}" if needed < 1 / keys[..., 0].max() else "Raise near and part them"
            detail = (
                f"with near={near:g} and far={far:g} has steps of {resolution:.2g} there. {fix}; far matters little"
            )
        elif kind == "orthographic":
            fix = f"Bring near and far within {gap * 2**bits / 4:.2g} of each other"
            detail = f"with near={near:g} and far={far:g} has steps of {step:.2g}. {fix}"
        else:
            detail = "has larger steps there. Move the projection's near plane out, or part them"
        yield Finding(
            "depth-precision",
            front.node,
            f"{_names(front, back)} are {gap:.2g} apart at depth {front.depth:.5g}. They fight in {overlap.pixels:,} "
            f"pixels on a GPU, or with render's depth_bits: a {bits}-bit depth buffer {detail}.",
            shot.instance(front.draw),
        )
