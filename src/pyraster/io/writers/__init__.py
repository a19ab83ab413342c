"""Writes scenes as model files."""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from pyraster import _checks
from pyraster._files import atomic_write
from pyraster.errors import PyrasterWarning
from pyraster.io.model import Model
from pyraster.io.writers import flat_formats
from pyraster.io.writers.gltf_scene import write_gltf
from pyraster.io.writers.output import Files, Losses
from pyraster.scene.animation import Animation
from pyraster.scene.transform import Transform

_FLAT = {".obj": flat_formats.write_obj, ".ply": flat_formats.write_ply, ".stl": flat_formats.write_stl}
SUFFIXES = (".glb", ".gltf", *_FLAT)


def save(node: Transform, path: str | os.PathLike[str], *, animations: Iterable[Animation] = ()) -> None:
    """Writes a node and its descendants as .glb, .gltf, .obj, .ply or .stl. The file appears whole or not at all.

    glTF keeps the hierarchy, materials, cameras, lights and animations. The others hold the shapes as they are posed
    now, and OBJ puts its materials and textures in files beside it. What cannot be written gets one `PyrasterWarning`.

    Args:
        animations: Written besides those of any `Model` in the subtree.
    """
    write_files(files_of(node, Path(path), animations))


def files_of(node: Transform, path: Path, animations: Iterable[Animation] = ()) -> Files:
    """The content of each file, with the model's own first."""
    _checks.instance("node", node, Transform)
    given = [_checks.instance("each of animations", each, Animation) for each in animations]
    suffix, losses = _checks.choice("the suffix of path", path.suffix.lower(), SUFFIXES), Losses()
    if suffix in _FLAT:
        files = _FLAT[suffix](node, path, losses)
        if given:
            losses.add("animations")
    else:
        own = [each for model in node.traverse() if isinstance(model, Model) for each in model.animations]
        files = {path: write_gltf(node, list(dict.fromkeys(given + own)), suffix == ".glb", losses)}
    if losses:
        warnings.warn(f"{path}: the format cannot hold {losses}", PyrasterWarning, stacklevel=3)
    return files


def write_files(files: Files) -> None:
    """None takes its name until all are written, and the first takes it last."""
    with contextlib.ExitStack() as stack:
        for path, pieces in files.items():
            file = stack.enter_context(atomic_write(path))
            file.writelines(pieces)
            file.flush()
