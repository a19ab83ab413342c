"""Convert a model file to GLB, glTF, OBJ, PLY or STL."""

from __future__ import annotations

import argparse
from pathlib import Path

from pyraster.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="MODEL", help="the file to read")
    add("target", nargs="?", type=Path, metavar="TARGET", help="the file to write; its suffix gives the format")
    add("-o", "--output", type=Path, metavar="TARGET", help="the same")
    flags.add_up_option(add)
    flags.add_loading_options(parser)
    parser.set_defaults(refuse=parser.error)


def run(arguments: argparse.Namespace) -> int:
    from pyraster.cli.inputs import Inputs
    from pyraster.cli.staging import stood_up
    from pyraster.io import writers

    if (arguments.target is None) == (arguments.output is None):
        arguments.refuse("name one file to write")
    target = arguments.target or arguments.output
    if target.suffix.lower() not in writers.SUFFIXES:
        arguments.refuse(f"the file to write must end in one of {', '.join(writers.SUFFIXES)}, got {str(target)!r}")
    model, inputs = flags.load(arguments.input, arguments), Inputs([arguments.input], [], arguments)
    inputs.add(model._files, f"is a file that {arguments.input} names")
    # glTF says that +Y is up. The other formats say nothing, so they keep their axes unless asked.
    turns = flags.given(arguments, "up") or (target.suffix.lower() in (".glb", ".gltf") and model.up_axis != "y")
    files = writers.files_of(stood_up(model, arguments) if turns else model, target)
    for path in files:
        inputs.check(path, "the target")
    target.parent.mkdir(parents=True, exist_ok=True)
    writers.write_files(files)
    return 0
