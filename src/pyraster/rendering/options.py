"""The arguments that `render` and `render_batch` share, checked."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from pyraster import _checks
from pyraster._native.runtime import MAX_THREADS, default_thread_count
from pyraster.errors import LimitError
from pyraster.raster.sample_patterns import SAMPLE_OFFSETS
from pyraster.raster.viewpoint import MAX_IMAGE_SIDE
from pyraster.rendering.attachments import OUTPUTS, READS, Attachment, output_names
from pyraster.rendering.frame import Frame
from pyraster.rendering.moment import Moment
from pyraster.rendering.passes.screen import Effect, checked_effects
from pyraster.scene.cameras.camera import Camera, image_size, own_size
from pyraster.scene.scene import Background, parse_background, surroundings_of
from pyraster.scene.transform import Transform

TONE_MAPPINGS = ("none", "neutral", "aces")  # in the order of PrToneMapping
Exposure: TypeAlias = float | Literal["auto"]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Options:
    width: int
    height: int
    outputs: tuple[str, ...]
    samples: int
    tone_mapping: int
    exposure: float | None  # None to meter the frame's light
    threads: int
    background: Background  # None for the environment's image
    effects: tuple[Effect, ...]
    # The rest follow from those.
    built_in: tuple[Attachment, ...]  # among the outputs
    shader_outputs: tuple[str, ...]  # the other outputs
    derived: tuple[str, ...]  # the outputs that later passes work out
    intermediate: tuple[Attachment, ...]  # what those passes and the effects read that is not an output
    has_ids: bool
    is_lit: bool  # some output may depend on the lights
    flow_to: Moment | None = None
    depth_bits: int | None = None


def checked_options(
    scene: Transform,
    camera: Camera | None,
    width: int | None,
    height: int | None,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: Exposure = 1,
    background: Any = None,
    threads: int | None = None,
    effects: Iterable[Effect] = (),
    out: Frame | None = None,
) -> Options:
    """A `background` array is read where it lies, unless that is in `out`, so the result is for one call's use."""
    if not isinstance(scene, Transform):
        hint = ": wrap a geometry in a Mesh, and open a file with load()"
        raise TypeError(f"scene must be a Scene or another node, got {type(scene).__name__}{hint}")
    own, _, environment = surroundings_of(scene)
    behind = own if background is None else borrowed_background(background, out)
    if background is None and environment is not None and environment.background:
        behind = None
    elif behind is None:
        behind = (0.0, 0.0, 0.0, 0.0)
    usual_size = None if camera is None else own_size(camera)
    if isinstance(behind, np.ndarray):
        usual_size = usual_size or (behind.shape[1], behind.shape[0])
    arguments = width, height, usual_size, outputs, samples, tone_mapping, exposure, threads, behind, effects
    if (type(outputs) is tuple or type(outputs) is str) and type(effects) is tuple and not effects:
        try:
            return _remembered_options(*arguments)
        except TypeError:  # a background image cannot be hashed, nor can some arguments that the checks will refuse
            pass
    return _options(*arguments)


def with_depth_bits(options: Options, depth_bits: int | None) -> Options:
    if depth_bits is None:
        return options
    if _checks.integer("depth_bits", depth_bits) not in (16, 24):
        raise ValueError(f"depth_bits must be 16 or 24, or None for full precision, got {depth_bits}")
    return replace(options, depth_bits=int(depth_bits))


def with_flow_to(options: Options, flow_to: object) -> Options:
    if "flow" not in options.derived:
        if flow_to is None:
            return options
        raise ValueError(f"flow_to is for the output 'flow': render with outputs={(*options.outputs, 'flow')}")
    if not isinstance(flow_to, Moment):
        raise TypeError(f"the output 'flow' needs flow_to=snapshot(scene, camera), got {type(flow_to).__name__}")
    return replace(options, flow_to=flow_to)


def borrowed_background(value: Any, out: Frame | None) -> Background:
    background = parse_background(value, copy=False)
    if isinstance(background, np.ndarray) and isinstance(out, Frame):
        arrays: list[Any] = [out._array(name) for name in out.outputs]
        if any(np.may_share_memory(background, array) for array in arrays):
            return background.copy()
    return background


def _options(
    width: int | None,
    height: int | None,
    usual_size: tuple[int, int] | None,
    outputs: str | Iterable[str],
    samples: int,
    tone_mapping: str,
    exposure: Exposure,
    threads: int | None,
    background: Background,
    effects: Iterable[Effect],
) -> Options:
    width, height = image_size(width, height, usual_size)
    if width > MAX_IMAGE_SIDE or height > MAX_IMAGE_SIDE:
        raise LimitError(f"width and height may be up to {MAX_IMAGE_SIDE:,}, got {width:,} and {height:,}")
    if _checks.integer("samples", samples) not in SAMPLE_OFFSETS:
        raise ValueError(f"samples must be one of {', '.join(map(str, SAMPLE_OFFSETS))}, got {samples}")
    names, effects = output_names(outputs), checked_effects(effects)
    if "color" not in names:
        effects = ()
    if isinstance(background, tuple):  # a remembered -0.0 would be taken for 0.0, so neither is kept apart
        red, green, blue, alpha = (part + 0.0 for part in background)
        background = red, green, blue, alpha
    shader_outputs = tuple(name for name in names if name not in OUTPUTS)
    derived = tuple(name for name in names if name in READS)
    read = [OUTPUTS[name] for effect in effects for name in effect._reads]
    read += [attachment for name in derived for attachment in READS[name]]
    return Options(
        width,
        height,
        names,
        int(samples),
        TONE_MAPPINGS.index(_checks.choice("tone_mapping", tone_mapping, TONE_MAPPINGS)),
        _checked_exposure(exposure, "color" in names),
        checked_threads(threads),
        background,
        effects,
        built_in=tuple(OUTPUTS[name] for name in names if name in OUTPUTS),
        shader_outputs=shader_outputs,
        derived=derived,
        intermediate=tuple(each for each in dict.fromkeys(read) if each.name not in names or each.name not in OUTPUTS),
        has_ids="instance" in names or OUTPUTS["instance"] in read or bool(derived),
        is_lit="color" in names or "linear" in names or bool(shader_outputs),
    )


def _checked_exposure(exposure: Exposure, has_color: bool) -> float | None:
    if not isinstance(exposure, str):
        return _checks.number("exposure", exposure, 0, 1e30)
    if exposure != "auto":
        raise TypeError(f"exposure must be a number or 'auto', got {exposure!r}")
    return None if has_color else 1.0


def checked_threads(threads: int | None) -> int:
    return default_thread_count() if threads is None else min(_checks.integer("threads", threads, 1), MAX_THREADS)


# Checking the arguments takes as long as drawing a small frame.
_remembered_options: Callable[..., Options] = functools.lru_cache(maxsize=64, typed=True)(_options)
