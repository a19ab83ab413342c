"""A mask as one polygon."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def outline(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(N, 2) x and y along the pixels' edges, from the image's top-left corner. The mask must not be empty.

    Holes and separate pieces are joined by lines that are walked there and back, so filling it by the even-odd rule
    gives the mask exactly.
    """
    whole, *others = _loops(mask)
    for loop in others:
        nearest = int(np.square(whole - loop[0]).sum(1).argmin())
        whole = np.concatenate([whole[: nearest + 1], loop, loop[:1], whole[nearest:]])
    return whole


def _loops(mask: NDArray[np.bool_]) -> Iterator[NDArray[np.intp]]:
    """An outline turns where an odd number of four pixels are set. In each row or column, those corners pair up."""
    padded = np.pad(mask, 1)
    rows, columns = np.nonzero(padded[1:, 1:] ^ padded[1:, :-1] ^ padded[:-1, 1:] ^ padded[:-1, :-1])
    corners, by_column = np.column_stack([columns, rows]), np.lexsort((rows, columns))
    along_column = np.empty_like(by_column)
    along_column[by_column] = by_column.reshape(-1, 2)[:, ::-1].ravel()
    partners, is_used = along_column.tolist(), [False] * len(corners)
    for start in range(len(corners)):
        loop: list[int] = []
        corner = start
        while not is_used[corner]:
            along_row = corner ^ 1
            is_used[corner] = is_used[along_row] = True
            loop += corner, along_row
            corner = partners[along_row]
        if loop:
            yield corners[loop]
