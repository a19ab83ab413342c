"""The arguments that `render` and `render_batch` share, checked, and the pass that they describe."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster._native.runtime import MAX_THREADS, default_thread_count
from pyraster.errors import LimitError
from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import RasterPass
from pyraster.raster.viewpoint import MAX_IMAGE_SIDE, Viewpoint
from pyraster.rendering.attachments import SAMPLE_OFFSETS, output_names
from pyraster.scene.camera import Camera, image_size
from pyraster.scene.scene import Background, Scene, parse_background
from pyraster.scene.transform import Transform

TONE_MAPPINGS = ("none", "neutral", "aces")  # in the order of PrToneMapping


class Options(NamedTuple):
    width: int
    height: int
    outputs: tuple[str, ...]
    samples: int
    tone_mapping: int
    exposure: float
    threads: int
    background: Background
    ambient: tuple[float, float, float] | None
    environment: Any

    def prepare(self, scene: DrawList, view: Viewpoint, arrays: dict[str, NDArray[Any]]) -> RasterPass:
        """Draws the shadow maps, and returns the frame's own pass, ready to run."""
        has_color = "color" in arrays or "linear" in arrays
        shadows = None
        if scene.has_shadows and has_color:
            from pyraster.rendering.passes.shadows import shadow_maps

            shadows = shadow_maps(scene, view, self.threads)
        lighting = (
            Lighting(scene, view, self.ambient, self.environment, shadows)
            if has_color
            else Lighting(scene, view, (0, 0, 0), None)
        )
        prepared = RasterPass(scene, view, lighting, arrays, self.samples, view.optics.lens)
        if has_color:
            prepared.set_tone_and_background(self.tone_mapping, self.exposure, self.background)
        return prepared


def checked_options(
    scene: Transform,
    camera: Camera | None,
    width: int | None,
    height: int | None,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: float = 1,
    background: Any = None,
    threads: int | None = None,
) -> Options:
    if not isinstance(scene, Transform):
        hint = ": wrap a geometry in a Mesh, and open a file with load()"
        raise TypeError(f"scene must be a Scene or another node, got {type(scene).__name__}{hint}")
    if camera is not None:
        _checks.instance("camera", camera, Camera)
    own, ambient, environment = (
        (scene._background, scene._ambient, scene._environment) if isinstance(scene, Scene) else (None,) * 3
    )
    behind = own if background is None else parse_background(background)
    if background is None and environment is not None and environment.background:
        behind = None
    elif behind is None:
        behind = (0.0, 0.0, 0.0, 0.0)
    usual_size = camera._size if camera is not None else None
    if usual_size is None and isinstance(behind, np.ndarray):
        usual_size = behind.shape[1], behind.shape[0]
    plain = width, height, usual_size, outputs, samples, tone_mapping, exposure, threads
    try:
        settings = _remembered_settings(*plain) if isinstance(outputs, (tuple, str)) else None
    except TypeError:  # something cannot be hashed, and `_settings` says what it should be
        settings = None
    return Options._make((*(settings or _settings(*plain)), behind, ambient, environment))


def _settings(
    width: int | None,
    height: int | None,
    usual_size: tuple[int, int] | None,
    outputs: str | Iterable[str],
    samples: int,
    tone_mapping: str,
    exposure: float,
    threads: int | None,
) -> tuple[int, int, tuple[str, ...], int, int, float, int]:
    """The first fields of `Options`."""
    width, height = image_size(width, height, usual_size)
    if width > MAX_IMAGE_SIDE or height > MAX_IMAGE_SIDE:
        raise LimitError(f"width and height may be up to {MAX_IMAGE_SIDE:,}, got {width:,} and {height:,}")
    if _checks.integer("samples", samples) not in SAMPLE_OFFSETS:
        raise ValueError(f"samples must be one of {', '.join(map(str, SAMPLE_OFFSETS))}, got {samples}")
    return (
        width,
        height,
        output_names(outputs),
        int(samples),
        TONE_MAPPINGS.index(_checks.choice("tone_mapping", tone_mapping, TONE_MAPPINGS)),
        _checks.number("exposure", exposure, 0, 1e30),
        default_thread_count() if threads is None else min(_checks.integer("threads", threads, 1), MAX_THREADS),
    )


# Checking them takes as long as drawing a small frame.
_remembered_settings: Callable[..., tuple[Any, ...]] = functools.lru_cache(maxsize=64, typed=True)(_settings)
