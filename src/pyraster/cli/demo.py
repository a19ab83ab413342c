"""Draw the built-in scene, to check an installation."""

from __future__ import annotations

import argparse
from pathlib import Path

from pyraster.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("demo.png"), help="the picture (default: demo.png)")
    parser.add_argument("--size", type=flags.size, default=(1280, 720), metavar="WxH", help="default: 1280x720")


def run(arguments: argparse.Namespace) -> int:
    from pyraster import demo

    demo.render(*arguments.size).save(arguments.output)
    print(arguments.output)
    return 0
