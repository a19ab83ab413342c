"""Print a model's tree, counts and bounds, and the likely mistakes in it."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyraster as pr
from pyraster.cli import flags
from pyraster.cli.inputs import Inputs

if TYPE_CHECKING:
    from pyraster.debug.findings import Finding
    from pyraster.io.model import Model

_MOST_LINES = 200
_DEEPEST_INDENT = 32
_PRIMITIVES = {1: "points", 2: "segments", 3: "triangles"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model file")
    add("--json", action="store_true", help="print JSON, with every node")
    add("--html", type=Path, metavar="PATH", help="also write the frame debugger's page")
    add("--size", type=flags.size, default=(800, 600), metavar="WxH", help="of the frame examined (default: 800x600)")
    add("--camera", nargs="?", const="0", metavar="NAME", help="use the file's camera: the first, or by name or number")
    add("--depth-bits", type=flags.positive, metavar="N", help="also find what a GPU's depth buffer would merge")
    flags.add_loading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from pyraster.cli.staging import pick, stood_up

    model = flags.load(arguments.model, arguments)
    camera = None if arguments.camera is None else pick(model.cameras, arguments.camera, "camera")
    scene = stood_up(model, arguments) if camera is None and model.up_axis != "y" else model
    if arguments.html:
        Inputs([arguments.model], model._files, arguments).check(arguments.html, "--html")
        captured = pr.capture(scene, camera, *arguments.size, depth_bits=arguments.depth_bits)
        captured.save(arguments.html)
        findings = captured.findings
    else:
        findings = pr.diagnose(scene, camera, *arguments.size, depth_bits=arguments.depth_bits)
    if scene is not model:  # the bounds are given in the file's own axes
        scene.remove(model)
    summary = {"file": str(arguments.model), **_summary(model, findings)}
    import json

    print(json.dumps(summary, indent=1) if arguments.json else "\n".join(_lines(summary)))
    return 0


def _summary(model: Model, findings: list[Finding]) -> dict[str, Any]:
    """The tree is a flat list, since a file may nest deeper than a JSON reader can."""
    from pyraster.scene.tree_text import marks

    numbers: dict[Any, int] = {}
    tree: list[dict[str, Any]] = []
    shapes = []
    for node in model.traverse():
        numbers[node], parent = len(tree), numbers.get(node.parent)
        depth = 0 if parent is None else tree[parent]["depth"] + 1
        row = {"type": type(node).__name__, "name": node.name, "parent": parent, "depth": depth}
        tree.append(row | {"marks": marks(node)})
        if isinstance(node, (pr.Mesh, pr.Lines, pr.Points)):
            shapes.append(node)
            tree[-1][_PRIMITIVES[node.geometry._corners]] = node.geometry.primitive_count
        if isinstance(node, pr.InstancedMesh):
            tree[-1]["instances"] = len(node.matrices)
    bounds = model.bounds
    return {
        "nodes": len(tree),
        "meshes": len(shapes),
        "materials": len({id(node.material) for node in shapes}),
        "vertices": sum(geometry.vertex_count for geometry in {node.geometry for node in shapes}),
        "triangles": model.triangle_count,
        "segments": model.segment_count,
        "points": model.point_count,
        "lights": sum(isinstance(node, pr.Light) for node in numbers),
        "cameras": [camera.name for camera in model.cameras],
        "animations": [{"name": each.name, "duration": each.duration} for each in model.animations],
        **({"joints": list(map(_joint, model.joints.values()))} if isinstance(model, pr.Robot) else {}),
        "up_axis": model.up_axis,
        "bounds": None if bounds is None else bounds.tolist(),
        "tree": tree,
        "findings": [{"code": each.code, "node": numbers.get(each.node), "message": each.message} for each in findings],
    }


def _joint(joint: pr.Joint) -> dict[str, Any]:
    limits = [None if math.isinf(limit) else limit for limit in joint.limits]  # JSON has no infinity
    return {"name": joint.name, "type": joint.type, "link": joint.link.name, "limits": limits}


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    """Names come from files, so they are quoted, with what a terminal would act on escaped."""
    for row in summary["tree"][:_MOST_LINES]:
        counts = [f"{kind}: {row[kind]:,}" for kind in (*_PRIMITIVES.values(), "instances") if kind in row]
        notes = ", ".join([*counts, *row["marks"]])
        name = "" if row["name"] is None else f" {row['name']!r}"
        yield f"{'  ' * min(row['depth'], _DEEPEST_INDENT)}{row['type']}{name}" + (f" [{notes}]" if notes else "")
    if summary["nodes"] > _MOST_LINES:
        yield f"... and {summary['nodes'] - _MOST_LINES:,} more, which --json lists"
    yield ""
    for name, value in summary.items():
        if isinstance(value, int) and value:
            yield f"{name:<11}{value:,}"
    for number, name in enumerate(summary["cameras"]):
        yield f"{'camera':<11}{number if name is None else name!r}"
    for number, each in enumerate(summary["animations"]):
        yield f"{'animation':<11}{number if each['name'] is None else each['name']!r}, {each['duration']:.4g} s"
    for each in summary.get("joints", ()):
        ends = [f" {word} {x:g}" for word, x in zip(("from", "to"), each["limits"], strict=True) if x is not None]
        yield f"{'joint':<11}{each['name']!r}, {each['type']}{''.join(ends)}"
    if summary["up_axis"] != "y":
        yield f"{'up':<11}{summary['up_axis']}"
    if summary["bounds"]:
        low, high = summary["bounds"]
        size = [end - start for start, end in zip(low, high, strict=True)]
        start, end, size_text = (", ".join(f"{x:.7g}" for x in each) for each in (low, high, size))
        yield from (f"{'bounds':<11}({start}) to ({end})", f"{'size':<11}({size_text})")
    yield ""
    yield from [f"{each['code']}: {each['message']}" for each in summary["findings"]] or ["No findings."]
