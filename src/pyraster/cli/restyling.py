"""Changes how a model looks, for `--smooth`, `--color` and `--edges`."""

from __future__ import annotations

import argparse
import functools
from typing import Any

import pyraster as pr
from pyraster.geometry.geometry import Geometry
from pyraster.io.model import Model
from pyraster.scene.node import Drawable

_EDGE_WIDTH = 1.5  # pixels, in a picture whose shorter side is 600


def restyle(model: Model, arguments: argparse.Namespace) -> None:
    smoothed = functools.cache(lambda geometry: geometry.with_smooth_normals(arguments.smooth, degrees=True))
    plain = functools.cache(_without_colors)
    surface, wire = (kind(arguments.color or "white") for kind in (pr.StandardMaterial, pr.UnlitMaterial))
    nodes: list[Any] = [node for node in model.traverse() if isinstance(node, Drawable)]
    for node in nodes:
        is_mesh = isinstance(node, pr.Mesh)
        # Smoothing splits vertices, which a skin and morph targets could not follow.
        if is_mesh and arguments.smooth is not None and node._deformer is None:
            node.geometry = smoothed(node.geometry)
        if arguments.color is not None:
            node.geometry, node.material = plain(node.geometry), surface if is_mesh else wire
        if is_mesh and arguments.edges:
            width = max(_EDGE_WIDTH * min(arguments.size) / 600, 1)
            pr.Edges(node, angle=30 if arguments.smooth is None else max(arguments.smooth, 1), width=width)


def _without_colors(geometry: Geometry) -> Geometry:
    copy = Geometry._of(geometry._arrays)
    copy.update(colors=None, face_colors=None)
    return copy
