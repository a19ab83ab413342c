"""Writes frames as a looping GIF or WebP, or as an MP4."""

from __future__ import annotations

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from pyraster._files import atomic_write
from pyraster.errors import PyrasterError

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".gif", ".webp", ".mp4")


def write_film(path: Path, frames: Iterator[Image], fps: int) -> None:
    suffix = path.suffix.lower()
    with atomic_write(path) as file:
        if suffix == ".mp4":
            _write_mp4(file, frames, fps)
        else:
            options = {"disposal": 2} if suffix == ".gif" else {"quality": 90}
            frames = map(_without_idle_alpha, frames)
            first = next(frames)
            first.save(
                file, suffix[1:], save_all=True, append_images=frames, duration=round(1000 / fps), loop=0, **options
            )


def _without_idle_alpha(frame: Image) -> Image:
    """With an alpha channel, Pillow picks a GIF's colours by a method that leaves bands."""
    return frame.convert("RGB") if frame.getchannel("A").getextrema() == (255, 255) else frame


def _write_mp4(file: BinaryIO, frames: Iterator[Image], fps: int) -> None:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise PyrasterError('MP4 needs the video extra: pip install ".[video]"; or write .gif or .webp') from None
    first = next(frames)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "film.mp4")  # a plain name, which ffmpeg cannot take for an option or an address
        even = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"]  # as H.264 needs
        writer = imageio_ffmpeg.write_frames(
            str(draft), first.size, pix_fmt_in="rgba", fps=fps, quality=7, macro_block_size=1, output_params=even
        )
        try:
            writer.send(None)
            for frame in itertools.chain([first], frames):
                writer.send(frame.tobytes())
        finally:
            writer.close()
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file)
