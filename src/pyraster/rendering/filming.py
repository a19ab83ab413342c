"""Frames as a film. images/films.py writes the formats."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from pyraster import _checks
from pyraster.images import films
from pyraster.images.compositing import with_alpha
from pyraster.rendering.frame import Frame
from pyraster.rendering.previews import over
from pyraster.rendering.saving import suffix_of


def save_film(frames: Iterable[Any], path: str | os.PathLike[str], *, fps: float = 25) -> None:
    """Writes a looping `.gif` or `.webp`, or an `.mp4`, whole or not at all. Frames are taken one at a time.

    Args:
        frames: `Frame`s, or uint8 arrays of (H, W), (H, W, 3) or (H, W, 4), from a list or a generator; or a batch.
            In an MP4, what is transparent becomes white.
        fps: Frames a second. Browsers play a GIF at up to 50 and a WebP at up to 90; beyond that, some frames are
            left out and the film keeps its length.
    """
    write_film(
        frames, path, suffix_of(path), Fraction(_checks.number("fps", fps, 0.01, 1000)).limit_denominator(1 << 16)
    )


def write_film(frames: Iterable[Any], path: str | os.PathLike[str], suffix: str, fps: Fraction) -> None:
    """`suffix` names the format, in place of the path's own."""
    if suffix not in films.SUFFIXES:
        raise ValueError(f"path must end in {', '.join(films.SUFFIXES)}, got {str(path)!r}")
    if isinstance(frames, Frame) and not frames._is_batch:
        raise TypeError("frames must be a batch or a list of frames, got a single frame: use its save()")
    if isinstance(frames, np.ndarray) and frames.ndim == 3 and frames.shape[2] in (3, 4):
        raise ValueError(f"frames must be several pictures, got one of shape {frames.shape}")
    pictures = _pictures(frames, is_opaque=suffix == ".mp4")
    if (first := next(pictures, None)) is None:
        raise ValueError("frames must hold at least one picture")
    films.write_film(path, suffix, itertools.chain([first], pictures), fps)


def _pictures(frames: Iterable[Any], *, is_opaque: bool) -> Iterator[films.Picture]:
    size = None
    for number, frame in enumerate(frames):
        picture = frame.preview() if isinstance(frame, Frame) else np.asarray(frame)
        if picture.dtype != np.uint8:
            raise TypeError(f"frame {number} must be a Frame or a uint8 array, got {picture.dtype}")
        if picture.ndim < 2 or picture.shape[2:] not in ((), (3,), (4,)) or not picture.size:
            raise ValueError(f"frame {number} must have shape (H, W), (H, W, 3) or (H, W, 4), got {picture.shape}")
        if picture.shape[:2] != (size := size or picture.shape[:2]):
            raise ValueError(f"frame {number} has {picture.shape[:2]} rows and columns, but the first has {size}")
        picture = np.ascontiguousarray(np.dstack([picture] * 3) if picture.ndim == 2 else picture)
        if is_opaque and picture.shape[2] == 4 and picture[..., 3].min() < 255:
            picture = over(picture, np.full((*size, 3), 255, np.uint8), 1)
        yield with_alpha(picture) if picture.shape[2] == 3 else picture
