"""Writes frames as a looping GIF or WebP, or as an MP4."""

from __future__ import annotations

import itertools
import math
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pyraster._extras import install_advice
from pyraster._files import atomic_write
from pyraster.errors import PyrasterError

Picture = NDArray[np.uint8]

SUFFIXES = ".gif", ".webp", ".mp4"
_TIME_STEP = {".gif": 10, ".webp": 1}  # milliseconds; a frame lasts a whole number of them
_HIGHEST_FPS = {".gif": 50, ".webp": 90}  # browsers show a frame of 10 ms or less for 100 ms
# Left alone, ffmpeg converts by BT.601 and writes no tag, and players then assume BT.709 for all but small films.
_BT709 = [
    "-vf",
    "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv",
    *["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"],
]


def playable(suffix: str, count: int, fps: int) -> tuple[int, Fraction]:
    """The frame count and rate to write. Where browsers cannot play `fps`, fewer frames fill the same time."""
    highest = _HIGHEST_FPS.get(suffix, fps)
    if fps <= highest:
        return count, Fraction(fps)
    fewer = count * highest // fps
    return (fewer, Fraction(fewer * fps, count)) if fewer else (1, Fraction(highest))


def write_film(path: str | os.PathLike[str], suffix: str, frames: Iterator[Picture], fps: Fraction) -> None:
    """`frames` are (H, W, 4) sRGB, of one size, and at least one. Memory does not grow with their number."""
    with atomic_write(path) as file:
        if suffix == ".mp4":
            _write_mp4(file, frames, fps)
        else:
            (_write_gif if suffix == ".gif" else _write_webp)(file, _timed(frames, fps, suffix))


def _timed(frames: Iterator[Picture], fps: Fraction, suffix: str) -> Iterator[tuple[Picture, int]]:
    """Each with its duration in milliseconds. A frame is left out if it comes too soon for a browser to show it.

    Each frame's start is rounded, not its length, so the errors do not add up.
    """
    step = _TIME_STEP[suffix]
    shortest = step * math.floor(1000 / (_HIGHEST_FPS[suffix] * step))
    ends = (step * math.floor(1000 * number / (fps * step) + Fraction(1, 2)) for number in itertools.count(1))
    shown, shown_from, held, start, end = None, 0, None, 0, 0
    for frame, end in zip(frames, ends, strict=False):
        held = frame.copy() if held is None else held  # the caller may draw the next one into the same array
        if end - start >= shortest:
            if shown is not None:
                yield shown, start - shown_from
            shown, shown_from, held, start = held, start, None, end
    last = held if shown is None else shown
    assert last is not None
    yield last, max(end - shown_from, shortest)


def _write_gif(file: BinaryIO, frames: Iterator[tuple[Picture, int]]) -> None:
    """Pillow's own writer of animations would hold every frame."""
    from PIL import GifImagePlugin, Image

    for number, (frame, duration) in enumerate(frames):
        is_clear = frame[..., 3] < 128
        # With an alpha channel, Pillow picks the colours by a method that leaves bands.
        image = Image.fromarray(frame[..., :3]).quantize(256 - int(is_clear.any()))
        options: dict[str, Any] = {}
        if is_clear.any():
            image.putpalette([*(image.getpalette() or ()), *[0] * 768][:768])
            image.paste(255, mask=Image.fromarray(is_clear))
            options = {"transparency": 255}
        if not number:
            file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0, **options})[0])
        file.writelines(
            GifImagePlugin.getdata(image, duration=duration, disposal=2, include_color_table=True, **options)
        )
    file.write(b";")


def _write_webp(file: BinaryIO, frames: Iterator[tuple[Picture, int]]) -> None:
    """Pillow needs the number of frames first, so they wait in a temporary file."""
    from PIL import Image

    class Spooled(Image.Image):
        def seek(self, frame: int) -> None:
            spool.seek(frame * picture.nbytes)
            self.im = Image.frombytes("RGBA", self.size, spool.read(picture.nbytes)).im

    with tempfile.TemporaryFile() as spool:
        durations = []
        for picture, duration in frames:
            spool.write(picture.data)
            durations.append(duration)
        film = Spooled()
        vars(film).update(vars(Image.fromarray(picture)), n_frames=len(durations))
        film.save(file, "webp", save_all=True, duration=durations, loop=0, quality=90)


def _write_mp4(file: BinaryIO, frames: Iterator[Picture], fps: Fraction) -> None:
    try:
        import imageio_ffmpeg
    except ImportError:
        raise PyrasterError(f"write .gif or .webp, or for MP4 add {install_advice('video')}") from None
    frames = map(_with_even_sides, frames)
    first = next(frames)
    size = f"{first.shape[1]}x{first.shape[0]}"
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "film.mp4")  # a plain name, which ffmpeg cannot take for an option or an address
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-xerror"]
        command += ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", size, "-r", str(fps), "-i", "-"]
        command += [*_BT709, "-c:v", "h264", "-crf", "15", str(draft)]
        _run_ffmpeg(command, itertools.chain([first], frames))
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file)


def _with_even_sides(frame: Picture) -> Picture:
    """H.264 needs them. The last row or column is repeated."""
    return np.pad(frame, [(0, frame.shape[0] % 2), (0, frame.shape[1] % 2), (0, 0)], "edge")


def _run_ffmpeg(command: list[str], frames: Iterator[Picture]) -> None:
    """imageio-ffmpeg's own writer ignores the exit status, and so takes a cut file for a whole one."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        assert process.stdin is not None
        try:
            for frame in frames:
                try:
                    process.stdin.write(frame.tobytes())
                except BrokenPipeError:  # ffmpeg has stopped, and its status says why
                    break
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()  # closes the pipe, and waits
        if status := process.returncode:
            log.seek(0)
            cause = signal.strsignal(-status) if status < 0 else log.readline().decode(errors="replace").strip()
            raise OSError(f"ffmpeg could not write the film in {tempfile.gettempdir()}: {cause or f'status {status}'}")
