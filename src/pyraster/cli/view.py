"""Open a model in a window."""

from __future__ import annotations

import argparse
from pathlib import Path

import pyraster as pr
from pyraster.cli import flags, render


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model file")
    add("--size", type=flags.size, default=(800, 600), metavar="WxH", help="default: 800x600")
    flags.add_up_option(add)
    add("--camera", nargs="?", const="0", metavar="NAME", help="start from the file's camera: by name or number")
    flags.add_loading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from pyraster.cli.staging import Stage

    usual = argparse.ArgumentParser()
    render.configure(usual)
    stage = Stage(flags.load(arguments.model, arguments), usual.parse_args([], arguments), None)
    camera = None if arguments.camera is None else stage.camera
    pr.view(stage.scene, camera, *arguments.size, title=arguments.model.name)
    return 0
