"""Every node of a scene as the page lists it, read at the moment of the capture."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyraster.debug.shot import Shot
from pyraster.scene.poses import world_matrices
from pyraster.scene.shear import cause_of
from pyraster.scene.transform import Transform
from pyraster.scene.tree_text import marks

_MOST_CAUSES = 8  # of one node's shear, nearest first


class NodeTable:
    """`columns` is what tree.js reads. A node's number is its place in traversal order."""

    def __init__(self, shot: Shot) -> None:
        nodes = list(shot.scene.traverse())
        self.numbers: dict[Any, int] = {node: number for number, node in enumerate(nodes)}
        drawn = [self.numbers[shot.nodes[start]] for start in shot.starts.tolist()]
        first_draws = np.full(len(nodes), -1)
        first_draws[drawn] = shot.starts
        draw_counts = np.diff(shot.starts, append=len(shot.nodes)).tolist()
        instance_counts = [len(each) if (each := nodes[number]._matrices) is not None else 0 for number in drawn]  # type: ignore[attr-defined]
        self.groups = np.flatnonzero(first_draws < 0)  # and whatever else has no draw
        self.group_matrices = world_matrices([nodes[number] for number in self.groups])[:, :3]
        self.columns: dict[str, Any] = {
            "names": [node.name or "" for node in nodes],
            "kinds": [type(node).__name__ for node in nodes],
            "parents": [self.numbers.get(node.parent, -1) for node in nodes],
            "marks": list(map(marks, nodes)),
            "firstDraws": first_draws.tolist(),
            "drawn": drawn,
            "instances": {
                number: (instances, draws // instances)
                for number, instances, draws in zip(drawn, instance_counts, draw_counts, strict=True)
                if instances
            },
            **self._shears(shot.scene),
        }

    def _shears(self, scene: Transform) -> dict[str, Any]:
        """For each sheared node its angle and then its causes. A cause may lie above the scene that was captured."""
        sources: dict[Transform, int] = {}
        shears = {
            self.numbers[report.node]: [
                f"{report.angle_degrees:.4g}",
                *(sources.setdefault(source, len(sources)) for source in report.sources[:_MOST_CAUSES]),
            ]
            for report in scene.shear_reports()
        }
        causes = [{"node": self.numbers.get(each), "name": repr(each), "text": cause_of(each)} for each in sources]
        return {"shears": shears, "causes": causes}
