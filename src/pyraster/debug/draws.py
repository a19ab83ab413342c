"""What a frame did with each thing that it was given."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.shot import Shot
from pyraster.debug.tracing import VertexTrace, trace_draw
from pyraster.errors import SingularTransformError
from pyraster.math import affine, matrices
from pyraster.math.vector3 import Floats
from pyraster.scene.transform import Transform

_COUNTS = ("outside", "back_facing", "occluded", "drawn")
FATES = "occlusion-culled", "drawn", "back-face-culled", "frustum-culled", "empty"


def fates(tallies: NDArray[Any]) -> NDArray[Any]:
    """Places in `FATES`."""
    is_occluded = (tallies["occluded"] > 0) & (tallies["rasterized"] == 0)
    return np.select([is_occluded, *(tallies[name] > 0 for name in ("drawn", "back_facing", "outside"))], range(4), 4)


def _count(name: str, meaning: str) -> property:
    return property(lambda draw: int(draw._shot.tallies[name][draw._index]), doc=meaning)


class Draw:
    """A mesh, or one instance of it, in a captured frame. For lines and points, the counts are of those.

    `outside`, `back_facing`, `occluded` and `drawn` add up to `triangles`.
    """

    __slots__ = ("_index", "_shot")

    triangles = _count("primitives", "All that the geometry has.")
    outside = _count("outside", "Triangles wholly outside a plane of the frustum.")
    back_facing = _count("back_facing", "Triangles that the material's `side` culled.")
    occluded = _count("occluded", "Triangles that occlusion culling skipped.")
    drawn = _count("drawn", "Triangles that reached the rasterizer.")
    clipped = _count("clipped", "Those of `drawn` that cross a plane of the frustum.")
    fragments = _count("fragments", "Pixel centres covered, before the depth test and counting each layer.")

    def __init__(self, shot: Shot, index: int) -> None:
        self._shot, self._index = shot, index

    @property
    def node(self) -> Transform:
        """The `Mesh`, `Lines` or `Points`."""
        node: Transform = self._shot.nodes[self._index]
        return node

    @property
    def instance(self) -> int | None:
        """A row of an `InstancedMesh`'s matrices; None for other nodes."""
        return self._shot.instance(self._index)

    @property
    def model(self) -> Floats:
        """(4, 4): from the geometry's space to the world."""
        return self._shot.model_matrix(self._index)

    @property
    def view(self) -> Floats:
        """(4, 4): from the world to the camera's space."""
        return self._shot.view_matrix

    @property
    def projection(self) -> Floats:
        """(4, 4): from the camera's space to OpenGL's clip space."""
        return self._shot.optics.matrix

    @property
    def normal_matrix(self) -> Floats:
        """To view space, as the shaders' uniform of that name. For a flattened mesh it is the cofactors."""
        with contextlib.suppress(SingularTransformError):
            return matrices.normal_matrix(affine.product(self.view, self.model))
        return self._shot.uniforms(self._index)["normal_matrix"]

    @property
    def fate(self) -> str:
        """One of "drawn", "frustum-culled", "back-face-culled", "occlusion-culled" and "empty"."""
        return FATES[int(fates(self._shot.tallies[self._index]))]

    def trace(self) -> VertexTrace:
        """Its vertices in each space."""
        return trace_draw(self._shot, self._index)

    def __repr__(self) -> str:
        instance = "" if self.instance is None else f"[{self.instance}]"
        counts = [f"{count:,} {name.replace('_', '-')}" for name in _COUNTS if (count := getattr(self, name))]
        clipped = f" ({self.clipped:,} clipped)" if self.clipped else ""
        return f"<Draw of {self.node!r}{instance}, {self.fate}: {', '.join(counts) or 'nothing'}{clipped}>"
