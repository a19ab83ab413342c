"""Instance masks in COCO's compressed run-length form."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_SHIFTS = np.arange(0, 35, 5)  # seven groups of five bits hold any run of an image, with a sign


def run_lengths(ids: NDArray[np.int32]) -> dict[int, str]:
    """For each id but 0: the runs outside and inside its mask by turns, down the columns, as text."""
    flat = ids.T.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    order = np.argsort(flat[starts], kind="stable")
    edges = np.column_stack([starts, np.append(starts[1:], flat.size)])[order]
    present, firsts = np.unique(flat[starts][order], return_index=True)
    masks = {}
    for number, own in zip(present.tolist(), np.split(edges, firsts[1:]), strict=True):
        if number:
            runs = np.diff(np.concatenate([[0], own.ravel(), [flat.size]]))
            masks[number] = _text(runs if runs[-1] else runs[:-1])
    return masks


def _text(runs: NDArray[np.int64]) -> str:
    """From the fourth on, a run is a difference from the last of its kind. Each is signed LEB128, 5 bits a byte."""
    values = np.concatenate([runs[:3], runs[3:] - runs[1:-2]])
    rest = values[:, None] >> _SHIFTS
    goes_on = (rest < -16) | (rest > 15)
    is_used = np.column_stack([np.ones(len(values), bool), goes_on[:, :-1]])
    return bytes((ord("0") + (rest & 31) + 32 * goes_on)[is_used].astype(np.uint8)).decode()


def runs_of(text: str) -> NDArray[np.int64]:
    """The reverse of `_text`."""
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - ord("0")
    ends = np.flatnonzero(codes < 32)
    starts = np.append(0, ends[:-1] + 1)
    shifts = 5 * (np.arange(len(codes)) - np.repeat(starts, ends - starts + 1))
    runs: NDArray[np.int64] = np.add.reduceat((codes & 31) << shifts, starts)
    runs -= (codes[ends] & 16) << (shifts[ends] + 1)  # the last group's top bit is the sign
    runs[1::2], runs[2::2] = np.cumsum(runs[1::2]), np.cumsum(runs[2::2])
    return runs


def decoded(text: str | None, width: int, height: int) -> NDArray[np.bool_]:
    """A record's mask as an (H, W) array. None is an empty one."""
    runs = np.array([width * height]) if text is None else runs_of(text)
    return np.ascontiguousarray(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T)
