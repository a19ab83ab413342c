"""Gathers what the page shows, and puts it with the HTML, the style and the scripts."""

from __future__ import annotations

import json
import string
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.draws import FATES, fates
from pyraster.debug.findings import Finding
from pyraster.debug.fragments import VERDICTS, Cause
from pyraster.debug.page.keyed_views import views
from pyraster.debug.page.node_table import NodeTable
from pyraster.debug.page.packing import deflated, packed
from pyraster.debug.page.pixel_tables import fragment_table
from pyraster.debug.page.sketches import Sketches, frustum
from pyraster.debug.shot import Shot
from pyraster.rendering.frame import Frame

_MOST_MATRICES = 20_000  # of draws, and of other nodes; the rest have only their names and marks
_SCRIPTS = "common.js", "tree.js", "sketch.js", "spaces.js", "selection.js", "pixels.js", "frame.js"
_COUNTS = "primitives", "outside", "back_facing", "occluded", "drawn", "clipped", "fragments"


def document(shot: Shot, frame: Frame, tree: NodeTable, findings: list[Finding]) -> str:
    found = [_located(shot, tree, finding) for finding in findings]
    draws = _most_wanted(shot, [each["draw"] for each in found if each["draw"] is not None])
    sketches = Sketches(shot, draws)
    counts = [name.replace("primitives", "triangles").replace("_", "-") for name in _COUNTS]
    facts = {title: shot.tallies[name][draws] for title, name in zip(counts, _COUNTS, strict=True)}
    facts |= {"fate": fates(shot.tallies[draws]), "shape": sketches.shape_of, "is traced": sketches.is_traced}
    data = {
        "width": shot.width,
        "height": shot.height,
        "drawCount": len(shot.nodes),
        "triangleCount": frame.stats.triangles,
        "eye": shot.eye.tolist(),
        "turn": shot.turn.tolist(),
        "projection": shot.optics.matrix.tolist(),
        "frustum": frustum(shot),
        "views": views(shot, frame),
        "fragments": fragment_table(shot),
        "verdicts": [VERDICTS[cause] for cause in Cause],
        "tree": deflated(json.dumps(tree.columns).encode()),
        "groups": {
            "nodes": packed(tree.groups[:_MOST_MATRICES].astype(np.uint32)),
            "matrices": packed(tree.group_matrices[:_MOST_MATRICES].reshape(-1, 12).T),
        },
        "findings": found,
        "draws": {
            "numbers": packed(draws.astype(np.uint32)),
            "fields": list(facts),
            "facts": packed(np.minimum(np.array(list(facts.values()), np.int64), 2**32 - 1).astype(np.uint32)),
            "models": packed(shot.states["model"][draws].reshape(-1, 12).T),
            "counts": counts,
            "fates": FATES,
        },
        "shapes": sketches.shapes,
        "traces": sketches.traces,
        "selected": int(draws[0]) if len(draws) else None,
    }
    html, style, *scripts = (
        (resources.files(__package__) / name).read_text("utf-8") for name in ("frame.html", "frame.css", *_SCRIPTS)
    )
    # With no "<" in it, no name can end the element that holds the data.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return string.Template(html).substitute(style=style, script="\n".join(scripts), data=text)


def _located(shot: Shot, tree: NodeTable, finding: Finding) -> dict[str, Any]:
    """With its node's number, and the draw that it is about; either may be None."""
    node, draw = tree.numbers.get(finding.node), None
    if node is not None and (first := tree.columns["firstDraws"][node]) >= 0:
        draw = first + (finding.instance or 0) * tree.columns["instances"].get(node, (1, 1))[1]
    return {"code": finding.code, "message": finding.message, "node": node, "draw": draw}


def _most_wanted(shot: Shot, suspects: list[int]) -> NDArray[np.intp]:
    """The draws with findings, then each node's first, and then the rest; within each, those that show most."""
    nearest = shot.columns["draw"][..., 0]
    shown = np.bincount(nearest[nearest >= 0], minlength=len(shot.nodes))
    rank = np.full(len(shot.nodes), len(suspects) + 1)
    rank[shot.starts] = len(suspects)
    rank[suspects[::-1]] = np.arange(len(suspects))[::-1]
    return np.lexsort((-shown, rank))[:_MOST_MATRICES]
