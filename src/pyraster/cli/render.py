"""Draw model files, or every model in a folder, as pictures or films."""

from __future__ import annotations

import argparse
import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np

import pyraster as pr
from pyraster._color import rgba
from pyraster._files import is_stream
from pyraster.cli import flags, targets
from pyraster.cli.reporting import describe, report
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.options import TONE_MAPPINGS, checked_options
from pyraster.scene.scene import parse_background

_OUTPUTS = tuple(name for name in OUTPUTS if name not in ("color", "flow"))
_BACKGROUND_WORDS = ("transparent", "none", "environment")
_SIZE = (800, 600)
_STILLS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".npz")
_FILMS = (".gif", ".webp", ".mp4")
_OPAQUE = (".jpg", ".jpeg", ".gif", ".bmp", ".mp4")  # formats with no alpha, or only one bit of it


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", type=Path, metavar="MODEL", help="model files, or folders to search")
    add("-o", "--output", metavar="PATH", help="a file for one model, or a folder (default: the current one)")
    add("--format", choices=[each[1:] for each in (*_STILLS, ".mp4")], metavar="SUFFIX", help="default: png, or gif")
    add("--outputs", type=_outputs, default=(), metavar="A,B", help=f"also write any of {', '.join(_OUTPUTS)}")
    flags.add_loading_options(parser)
    add("--threads", type=flags.positive, metavar="N", help="default: all cores")
    add("-q", "--quiet", action="store_true", help="show no progress bar")

    add = parser.add_argument_group("view").add_argument
    add("--size", type=flags.size, metavar="WxH", help="default: 800x600, or the background image's")
    advice = f"{', '.join(flags.VIEWS)}, or degrees around and up: 30,20; repeat it for views side by side"
    add("--view", type=flags.view, action="append", help=advice)
    flags.add_up_option(add)
    add("--orthographic", action="store_true", help="draw with no perspective")
    add("--camera", nargs="?", const="0", metavar="NAME", help="use the file's camera: the first, or by name or number")

    add = parser.add_argument_group("look").add_argument
    add("--background", metavar="COLOR", help="a colour, an image or 'environment' (default: transparent, or white)")
    add("--samples", type=flags.positive, default=4, metavar="N", help="for each pixel (default: 4)")
    add("--shadows", action="store_true", help="let the model block the light, with soft shadows")
    add("--ground", action="store_true", help="also show its shadow on a clear ground")
    add("--edges", action="store_true", help="draw borders, creases and outlines")
    add("--smooth", type=_angle, metavar="ANGLE", help="smooth the shading where faces meet at up to so many degrees")
    add("--color", type=_color, metavar="COLOR", help="give the whole model one colour")
    add("--variant", metavar="NAME", help="use one of the file's sets of materials")
    add("--environment", type=Path, metavar="IMAGE", help="light the model with a panorama, such as an .hdr file")
    add("--ignore-lights", action="store_true", help="leave out the file's own lights")
    add("--point-size", type=flags.positive, metavar="PIXELS", help="default: larger for fewer points")
    add("--tone-mapping", choices=TONE_MAPPINGS, default="none", help="default: none")
    advice = "multiplies the light, or 'auto' (default: 1, unless the file's own lights need another)"
    add("--exposure", action=flags.Overriding, type=_exposure, default=1, metavar="X", help=advice)

    add = parser.add_argument_group("motion").add_argument
    add("--time", type=flags.finite, metavar="SECONDS", help="pose the model at this time of its animation")
    add("--turntable", action="store_true", help="write a film of one full turn")
    add("--animation", nargs="?", const="0", metavar="NAME", help="write a film of the file's animation")
    add("--clip", metavar="NAME", help="the animation for --time, by name or number (default: the first)")
    add("--frames", type=flags.positive, metavar="N", help="default: 3 seconds of a turn, or the whole animation")
    add("--fps", type=flags.positive, default=25, metavar="N", help="frames a second (default: 25)")
    parser.set_defaults(refuse=parser.error)


def _outputs(text: str) -> tuple[str, ...]:
    names = tuple(name for name in dict.fromkeys(text.replace(",", " ").split()) if name != "color")
    if not set(names) <= set(_OUTPUTS):
        raise argparse.ArgumentTypeError(f"expected some of {', '.join(_OUTPUTS)}, got {text!r}")
    return names


def _angle(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 180:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected degrees from 0 to 180, got {text!r}")


def _color(text: str) -> tuple[float, ...]:
    try:
        return rgba("it", text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a CSS colour such as tomato or '#8899aa', got {text!r}") from None


def _exposure(text: str) -> float | str:
    try:
        return text if text == "auto" else flags.finite(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number or 'auto', got {text!r}") from None


def run(arguments: argparse.Namespace) -> int:
    _reclaim_inputs(arguments)
    _check_usage(arguments)
    arguments.shadows |= arguments.ground
    models, errors = targets.find_models(arguments.inputs)
    pictures = _pictures(arguments, list(models.values()))
    environment = _read_images(arguments)
    # A mistake in the options is told once, before any model is read.
    checked_options(pr.Scene(), None, *arguments.size, **_render_options(arguments))
    for error in errors:
        report("error", describe(error))
    from pyraster.cli.drawing import Run

    failures = Run(list(models), arguments, environment, _render_options(arguments)).draw_all(pictures)
    if failures and len(models) > 1:
        report("error", f"{failures} of {len(models)} models failed")
    return int(bool(failures or errors))


def _reclaim_inputs(arguments: argparse.Namespace) -> None:
    """In `--animation fox.glb`, the parser takes the model for the option's value."""
    for option in ("animation", "camera"):
        value = getattr(arguments, option)
        if value and (targets.is_model(Path(value)) or (not arguments.inputs and Path(value).exists())):
            arguments.inputs.insert(0, Path(value))
            setattr(arguments, option, "0")


def _check_usage(arguments: argparse.Namespace) -> None:
    if not arguments.inputs:
        arguments.refuse("name a model file or a folder")
    if arguments.camera is not None and (arguments.view or arguments.orthographic or arguments.turntable):
        arguments.refuse("--camera fixes the view, so it cannot go with --view, --orthographic or --turntable")
    if arguments.animation and (arguments.time is not None or arguments.clip is not None):
        arguments.refuse("--animation plays a whole animation, so it cannot go with --time or --clip")
    if arguments.outputs and flags.is_film(arguments):
        arguments.refuse("--outputs is for still pictures")
    if arguments.frames and not flags.is_film(arguments):
        arguments.refuse("--frames needs --turntable or --animation")
    if arguments.background == "environment" and arguments.environment is None:
        arguments.refuse("--background environment needs --environment")
    if arguments.root is not None and not arguments.root.is_dir():
        arguments.refuse(f"--root must be a folder, got {str(arguments.root)!r}")


def _pictures(arguments: argparse.Namespace, places: list[Path]) -> list[Path]:
    """Settles the format, and gives the path of each model's picture."""
    allowed = _FILMS if flags.is_film(arguments) else _STILLS
    output, suffix = Path(arguments.output or "."), f".{arguments.format}" if arguments.format else allowed[0]
    one = len(arguments.inputs) == 1 and not arguments.inputs[0].is_dir()
    is_file = output.suffix and not (output.is_dir() or arguments.output.endswith(("/", os.sep)))
    if is_file and not one and output.suffix.lower() in (*_STILLS, *_FILMS):
        arguments.refuse(f"several models need a folder for -o, got {arguments.output!r}")
    if is_file and one:
        suffix = output.suffix.lower()
    elif is_stream(output):
        if not one or (arguments.outputs and suffix != ".npz"):
            arguments.refuse(f"{output} takes one picture of one model: for more, give -o a folder")
        is_file = True
    if suffix not in allowed:
        kind = "film" if flags.is_film(arguments) else "still picture"
        arguments.refuse(f"a {kind} is one of {', '.join(allowed)}, got {suffix}")
    arguments.suffix = suffix
    if is_file and one:
        return [output]
    return [output / name for name in targets.name_pictures(places, suffix, arguments.outputs)]


def _read_images(arguments: argparse.Namespace) -> pr.Environment | None:
    """Settles the size, crops a background image to it, and gives the environment."""
    arguments.images = [] if arguments.environment is None else [arguments.environment]
    background = None if arguments.background in ("", *_BACKGROUND_WORDS) else parse_background(arguments.background)
    if isinstance(background, np.ndarray):
        from pyraster.images.stills import scaled_to_fill

        arguments.images.append(Path(arguments.background))
        arguments.size = arguments.size or (background.shape[1], background.shape[0])
        checked_options(pr.Scene(), None, *arguments.size)
        arguments.background = scaled_to_fill(background, arguments.size)
    arguments.has_own_size, arguments.size = arguments.size is not None, arguments.size or _SIZE
    if arguments.environment is None:
        return None
    is_background = arguments.background == "environment"
    return pr.Environment(arguments.environment, background=is_background, shadows=arguments.shadows)


def _render_options(arguments: argparse.Namespace) -> dict[str, Any]:
    background = arguments.background or ("white" if arguments.suffix in _OPAQUE else "transparent")
    return {
        "outputs": ("color", *arguments.outputs),
        "background": None if background in _BACKGROUND_WORDS else background,
        **{name: getattr(arguments, name) for name in ("samples", "tone_mapping", "exposure", "threads")},
    }
