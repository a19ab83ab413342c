"""Colour maps, with matplotlib's names and colours."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks
from pyraster._extras import install_advice
from pyraster.images import png

# The rows of colormaps.png. The first four are by Nathaniel J. Smith, Stefan van der Walt and Eric Firing (CC0).
_BUILT_IN = "viridis", "plasma", "inferno", "magma", "gray"


def colormap(values: ArrayLike, name: Any = "viridis", *, limits: ArrayLike | None = None) -> NDArray[np.uint8]:
    """Colours for numbers, equal to matplotlib's.

    Args:
        values: An array of any shape. NaN becomes black.
        name: "viridis", "plasma", "inferno", "magma" or "gray". With matplotlib installed, any of its names or
            `Colormap` objects.
        limits: The values that get the first and the last colour. The default is the least and the greatest.

    Returns:
        sRGB uint8, with the shape of `values` and then 3, as `colors=` takes them.

    >>> colormap([0, 1]).tolist()
    [[68, 1, 84], [253, 231, 36]]
    """
    table, given = colors_of("name", name), np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"values must be numbers, got {given.dtype}")
    shares = given.astype(np.promote_types(given.dtype, np.float32))
    finite = shares[np.isfinite(shares)]
    low, high = checked_limits("limits", limits) or (
        (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    )
    with np.errstate(all="ignore"):  # in matplotlib's steps, so that float32 rounds alike
        shares -= np.float64(low)
        shares /= np.float64(high - low) or np.inf
        places = np.nan_to_num(shares * len(table)).clip(0, len(table) - 1).astype(np.intp)
    return np.where(np.isnan(given)[..., None], np.uint8(0), table[places])


def checked_limits(name: str, value: ArrayLike | None) -> tuple[float, float] | None:
    if value is None:
        return None
    low, high = _checks.array(name, value, (2,), limit=1e300).tolist()
    if low > high:
        raise ValueError(f'{name} must be (low, high), got {value!r}: to reverse a colour map, add "_r" to its name')
    return low, high


def colors_of(argument: str, name: Any) -> NDArray[np.uint8]:
    """(N, 3), from the lowest value's to the highest's."""
    if isinstance(name, str) and name in _BUILT_IN:
        return _built_in_colors()[_BUILT_IN.index(name), ...]
    if not isinstance(name, str) and not (callable(name) and hasattr(name, "N")):
        raise TypeError(f"{argument} must be a colour map's name, or a matplotlib Colormap, got {type(name).__name__}")
    try:
        import matplotlib
    except ImportError:
        advice = install_advice("matplotlib")
        raise ValueError(f"{argument} must be one of {', '.join(_BUILT_IN)}; {name!r} needs {advice}") from None
    found = matplotlib.colormaps.get_cmap(name)
    return np.ascontiguousarray(np.asarray(found(np.arange(found.N), bytes=True))[:, :3])


@functools.cache
def _built_in_colors() -> NDArray[np.uint8]:
    colors = png.decode(Path(__file__).with_suffix(".png").read_bytes())
    assert colors is not None
    return _checks.read_only(colors)
