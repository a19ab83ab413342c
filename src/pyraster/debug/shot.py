"""A scene as one camera sees it at one moment. Later changes to the scene do not reach it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.probe import Probe
from pyraster.materials.base import Material
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.rendering.assembly import FramePasses, draw_frame
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.options import checked_options
from pyraster.rendering.snapshot import take_snapshot
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import default_camera
from pyraster.scene.transform import Transform

_CACHE_BYTES = 256 << 20  # its renders share their shadow maps and lens table


class Shot:
    """Its arrays have a row for each draw: a mesh that is shown, or one instance of it. probe.pyx has their fields."""

    def __init__(self, scene: Transform, camera: Camera | None, width: int | None, height: int | None) -> None:
        self._options = checked_options(scene, camera, width, height)
        self.width, self.height = self._options.width, self._options.height
        self.scene = scene
        self.camera = default_camera(scene, self.width / self.height) if camera is None else camera
        self._snapshot = take_snapshot(scene, self.camera, self._options._replace(has_ids=True))
        self._cache = Cache(_CACHE_BYTES)
        self.optics = self._snapshot.optics
        if self.optics.rays is not None:
            raise TypeError(
                f"the debugger follows a camera with one projection, and {type(camera).__name__} has several: look at "
                "the part in question with a PerspectiveCamera"
            )
        self.nodes: list[Any] = self._snapshot.draws.drawn_nodes
        self.probe = self._new_probe()
        self.states = self.probe.states()
        self.eye, self.turn = self.probe.camera()

    def _new_probe(self, two_sided: bool = False, unclipped: bool = False) -> Probe:
        arrays = frame_arrays(self._options.built_in, (self.height, self.width), self._cache)
        [prepared] = FramePasses(self._snapshot, self._options, arrays, self._cache).surfaces
        return Probe(prepared, self._snapshot.draws, two_sided, unclipped)

    def survey_with(self, *, two_sided: bool = False, unclipped: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
        """The fragments of `tallies`, and `columns`, with no face culling or with no near and far planes."""
        return self._new_probe(two_sided, unclipped).survey(False)

    def render(self, *outputs: str, background: Any = None, ambient: tuple[float, float, float] | None = None) -> Frame:
        """`background` and `ambient` take the place of the scene's."""
        options = self._options._replace(outputs=outputs, built_in=tuple(OUTPUTS[name] for name in outputs))
        if background is not None:
            options = options._replace(background=background)
        snapshot = self._snapshot if ambient is None else self._snapshot._replace(ambient=ambient)
        return draw_frame(snapshot, options, self._cache)

    @cached_property
    def _survey(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.probe.survey(True)

    @property
    def tallies(self) -> NDArray[Any]:
        return self._survey[0]

    @property
    def columns(self) -> NDArray[Any]:
        """What lies under each pixel."""
        return self._survey[1]

    @cached_property
    def unclipped_tallies(self) -> NDArray[Any]:
        return self.survey_with(unclipped=True)[0]

    @property
    def has_own_light(self) -> bool:
        """False under the studio's."""
        snapshot = self._snapshot
        return snapshot.draws.has_light or snapshot.ambient is not None or snapshot.environment is not None

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Each node's first draw; its instances follow."""
        return np.flatnonzero(np.diff(np.fromiter(map(id, self.nodes), np.int64, len(self.nodes)), prepend=0))

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each draw, its node's place in `starts`."""
        return np.searchsorted(self.starts, np.arange(len(self.nodes)), "right") - 1

    def instance(self, index: int) -> int | None:
        return None if self.nodes[index]._matrices is None else index - int(self.starts[self.owners[index]])

    def material(self, index: int) -> Material:
        return self.probe.materials[int(self.states["part"][index])]

    def geometry(self, index: int) -> dict[str, Any]:
        """The arrays of a draw's geometry, as posed."""
        return self.probe.geometries[int(self.states["part"][index])].values

    def model_matrix(self, index: int) -> Floats:
        return np.vstack([self.states["model"][index], (0, 0, 0, 1)])

    @property
    def view_matrix(self) -> Floats:
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self.turn, 0 - affine.transformed(self.turn, self.eye, False)
        return view
