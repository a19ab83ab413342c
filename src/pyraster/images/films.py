"""Writes frames as a looping GIF or WebP, or as an MP4."""

from __future__ import annotations

import itertools
import math
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from pyraster._extras import install_advice
from pyraster._files import atomic_write
from pyraster.errors import PyrasterError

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


def write_film(path: Path, suffix: str, frames: Iterator[NDArray[np.uint8]], count: int, fps: Fraction) -> None:
    """`frames` are (H, W, 4) sRGB. `count` and `fps` are as `playable` gives them."""
    with atomic_write(path) as file:
        if suffix == ".mp4":
            _write_mp4(file, frames, fps)
        else:
            _write_loop(file, suffix, frames, _durations(count, fps, _TIME_STEP[suffix]))


def _durations(count: int, fps: Fraction, step: int) -> list[int]:
    """In milliseconds. Each frame's start is rounded, not its length, so the errors do not add up."""
    starts = [step * math.floor(1000 * number / (fps * step) + Fraction(1, 2)) for number in range(count + 1)]
    return [end - start for start, end in itertools.pairwise(starts)]


def _write_loop(file: BinaryIO, suffix: str, frames: Iterator[NDArray[np.uint8]], durations: list[int]) -> None:
    from PIL import Image

    # With an alpha channel, Pillow picks a GIF's colours by a method that leaves bands, so opaque frames drop theirs.
    images = (Image.fromarray(frame[..., :3] if frame[..., 3].min() == 255 else frame) for frame in frames)
    options = {"disposal": 2} if suffix == ".gif" else {"quality": 90}
    duration = durations if len(durations) > 1 else durations[0]
    next(images).save(file, suffix[1:], save_all=True, append_images=images, duration=duration, loop=0, **options)


def _write_mp4(file: BinaryIO, frames: Iterator[NDArray[np.uint8]], fps: Fraction) -> None:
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


def _with_even_sides(frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """H.264 needs them. The last row or column is repeated."""
    return np.pad(frame, [(0, frame.shape[0] % 2), (0, frame.shape[1] % 2), (0, 0)], "edge")


def _run_ffmpeg(command: list[str], frames: Iterator[NDArray[np.uint8]]) -> None:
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
