"""The kinds of value that options take, and the options of every command that loads a model."""

from __future__ import annotations

import argparse
import contextlib
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyraster as pr
from pyraster.io.limits import MAX_DECODED_BYTES

if TYPE_CHECKING:
    from pyraster.io.model import Model

AXES = ("x", "y", "z", "-x", "-y", "-z")
VIEWS = {  # degrees around from the front, and up from the horizon
    "front": (0, 0),
    "right": (90, 0),
    "back": (180, 0),
    "left": (-90, 0),
    "top": (0, 90),
    "bottom": (0, -90),
}


def size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d{0,8})(?:[x,]([1-9]\d{0,8}))?", text.lower())
    if not found:
        raise argparse.ArgumentTypeError(f"expected a size such as 800x600, or 256 for a square, got {text!r}")
    return int(found[1]), int(found[2] or found[1])


def view(text: str) -> tuple[float, float]:
    if text in VIEWS:
        return VIEWS[text]
    try:
        azimuth, elevation = map(finite, text.split(","))
    except (ValueError, argparse.ArgumentTypeError):
        raise argparse.ArgumentTypeError(
            f"expected {', '.join(VIEWS)} or degrees such as 30,20, got {text!r}"
        ) from None
    return azimuth, elevation


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"expected a finite number, got {text!r}")
    return value


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def byte_count(text: str) -> int:
    found = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([kmgt])i?)?b?", text.lower())
    if not found:
        raise argparse.ArgumentTypeError(f"expected a number of bytes such as 500M or 8G, got {text!r}")
    return int(float(found[1]) * 1024 ** " kmgt".index(found[2] or " "))


def package(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if not (name and folder and Path(folder).expanduser().is_dir()):
        raise argparse.ArgumentTypeError(f"expected NAME=FOLDER, with a folder that exists, got {text!r}")
    return name, Path(folder).expanduser().absolute()


def joint(text: str) -> tuple[str, list[float]]:
    name, _, values = text.rpartition("=")
    if name:
        with contextlib.suppress(ValueError, argparse.ArgumentTypeError):
            return name, list(map(finite, values.split(",")))
    raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as elbow=1.2, got {text!r}")


class Overriding(argparse.Action):
    """An option whose default gives way to what the model's file says. `given` tells whether the user set it."""

    def __call__(self, parser: object, namespace: argparse.Namespace, values: Any, option: object = None) -> None:
        setattr(namespace, self.dest, values)
        setattr(namespace, f"{self.dest}_is_given", True)


def given(arguments: argparse.Namespace, option: str) -> bool:
    return hasattr(arguments, f"{option}_is_given")


def add_up_option(add: Callable[..., object]) -> None:
    advice = "x, y or z; negative as --up=-z (default: the file's own, or y)"
    add("--up", action=Overriding, type=str.lower, choices=AXES, default="y", metavar="AXIS", help=advice)


def add_loading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--root", type=Path, metavar="FOLDER", help="let a model refer to no file outside this folder")
    add(
        "--max-decoded-bytes",
        type=byte_count,
        default=MAX_DECODED_BYTES,
        metavar="SIZE",
        help=f"what a model's textures and compressed data may expand to (default: {MAX_DECODED_BYTES >> 30}G)",
    )
    add = parser.add_argument_group("robots").add_argument
    add("--package", type=package, action="append", default=[], metavar="NAME=FOLDER", help="where package://NAME is")
    add("--joint", type=joint, action="append", default=[], metavar="NAME=VALUE", help="in radians or metres")
    add("--collision", action="store_true", help="take the collision shapes in place of the visuals")


def load(path: Path, arguments: argparse.Namespace) -> Model:
    options = {name: getattr(arguments, name) for name in ("root", "max_decoded_bytes", "collision")}
    model = pr.load(path, packages=dict(arguments.package), **options)
    if arguments.joint:
        if not isinstance(model, pr.Robot):
            raise ValueError("--joint is for URDF files")
        if unknown := [name for name, _ in arguments.joint if name not in model.joints]:
            raise ValueError(f"--joint names {unknown[0]!r}, but {model._listed()}")
        model.set_joints(dict(arguments.joint))
    return model


def is_film(arguments: argparse.Namespace) -> bool:
    return bool(arguments.turntable or arguments.animation)
