"""Gathers what the page shows, and puts it with the HTML, the style and the script."""

from __future__ import annotations

import itertools
import json
import string
from importlib import resources
from typing import Any

import numpy as np

from pyraster.debug.draws import Draw
from pyraster.debug.findings import Finding
from pyraster.debug.fragments import VERDICTS, Cause
from pyraster.debug.page import pixel_tables
from pyraster.debug.page.sketches import sketch
from pyraster.debug.shot import Shot
from pyraster.debug.tree_rows import Row, rows
from pyraster.math.vector3 import Floats
from pyraster.rendering.frame import Frame
from pyraster.scene.transform import Transform

MOST_ROWS = 2000
MOST_CHILDREN = 200
MOST_DRAWS = 1500
MOST_SKETCHES = 150
SKETCH_VERTICES = 24_000  # of all sketches together
LARGEST_SKETCH = 2500
LONGEST_NAME = 120
LONGEST_MESSAGE = 2000
_COUNTS = ("triangles", "outside", "back_facing", "occluded", "drawn", "clipped", "fragments")


def listed_rows(scene: Transform) -> list[Row]:
    """Takes one more row than the page shows, so that the page can say that some were left out."""
    return list(itertools.islice(rows(scene, MOST_CHILDREN), MOST_ROWS + 1))


def document(shot: Shot, frame: Frame, tree: list[Row], findings: list[Finding]) -> str:
    first_draws = {shot.nodes[start]: start for start in shot.starts.tolist()}
    nearest = shot.columns["draw"][..., 0]
    shown = np.bincount(nearest[nearest >= 0], minlength=len(shot.nodes))
    largest = np.argsort(-shown, kind="stable")[:MOST_DRAWS].tolist()
    suspects, listed = ([first_draws[e.node] for e in each if e.node in first_draws] for each in (findings, tree))
    chosen = list(dict.fromkeys([*suspects, *largest[: MOST_SKETCHES // 2], *listed[: MOST_DRAWS // 2], *largest]))
    data = {
        "width": shot.width,
        "height": shot.height,
        "drawCount": len(shot.nodes),
        "triangleCount": frame.stats.triangles,
        "view": _matrix(shot.view_matrix),
        "projection": _matrix(shot.optics.matrix),
        "views": pixel_tables.views(shot, frame),
        "overdrawScale": pixel_tables.OVERDRAW_SCALE,
        "fragments": pixel_tables.fragment_table(shot),
        "verdicts": [VERDICTS[cause] for cause in Cause],
        "tree": [
            {**_names(row.node), "depth": row.depth, "marks": row.marks, "leftOut": row.left_out}
            | {"draw": first_draws.get(row.node)}
            for row in tree[:MOST_ROWS]
        ],
        "treeIsCut": len(tree) > MOST_ROWS,
        "findings": [
            {"code": each.code, "message": each.message[:LONGEST_MESSAGE], "draw": first_draws.get(each.node)}
            for each in findings
        ],
        "draws": {index: _described(Draw(shot, index)) for index in chosen[:MOST_DRAWS]},
        "sketches": _sketches(shot, chosen[:MOST_SKETCHES]),
        "selected": chosen[0] if chosen else None,
    }
    html, style, script, sketching = (
        (resources.files(__package__) / name).read_text("utf-8")
        for name in ("frame.html", "frame.css", "frame.js", "spaces.js")
    )
    # With no "<" in it, no name can end the element that holds the data.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return string.Template(html).substitute(style=style, script=sketching + script, data=text)


def _names(node: Transform) -> dict[str, str]:
    return {"kind": type(node).__name__, "name": (node.name or "")[:LONGEST_NAME]}


def _matrix(matrix: Floats) -> list[list[str]]:
    """An entry that is only rounding error, beside the others in its row, is shown as zero."""
    return [[f"{x:.6g}" if not abs(x) <= 1e-14 * np.abs(row).max() else "0" for x in row] for row in matrix]


def _described(draw: Draw) -> dict[str, Any]:
    return {
        **_names(draw.node),
        "instance": draw.instance,
        "fate": draw.fate,
        "counts": {name.replace("_", "-"): getattr(draw, name) for name in _COUNTS},
        "model": _matrix(draw.model),
        "normal": _matrix(draw.normal_matrix),
    }


def _sketches(shot: Shot, draws: list[int]) -> dict[int, Any]:
    """Shares out the budget of vertices. Small meshes go first, so that larger ones get what they leave."""
    sizes = {index: len(shot.geometry(index)["positions"]) for index in draws}
    sketches: dict[int, Any] = {}
    room = SKETCH_VERTICES
    for index in sorted(draws, key=sizes.__getitem__):
        share = min(room // (len(draws) - len(sketches)), LARGEST_SKETCH)
        sketches[index] = sketch(shot, index, share)
        room -= min(share, sizes[index])
    return sketches
