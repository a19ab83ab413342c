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
from pyraster.raster.draw_list import DrawList
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import RasterPass
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.frame import Frame, output_arrays, statistics
from pyraster.rendering.instance_ids import assign_ids
from pyraster.rendering.options import checked_options
from pyraster.scene.camera import Camera
from pyraster.scene.cameras import default_camera
from pyraster.scene.transform import Transform


class Shot:
    """Its arrays have a row for each draw: a mesh that is shown, or one instance of it. probe.pyx has their fields."""

    def __init__(self, scene: Transform, camera: Camera | None, width: int | None, height: int | None) -> None:
        self._options = checked_options(scene, camera, width, height)
        self.width, self.height = self._options.width, self._options.height
        self.scene = scene
        self.camera = default_camera(scene, self.width / self.height) if camera is None else camera
        self.optics = self.camera._optics(self.width, self.height)
        self._list = DrawList(scene, self.camera, True, self._options.threads)
        self._identities = assign_ids(self._list)
        self._view = Viewpoint(self._list.camera, self.optics, self.width, self.height)
        self.nodes: list[Any] = self._list.drawn_nodes
        self.probe = Probe(self._options.prepare(self._list, self._view, self._canvas()), self._list)
        self.states = self.probe.states()
        self.eye, self.turn = self.probe.camera()

    def _canvas(self) -> dict[str, NDArray[Any]]:
        return output_arrays(("color",), (self.height, self.width), None)

    def survey_with(self, *, two_sided: bool = False, unclipped: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
        """The fragments of `tallies`, and `columns`, with no face culling or with no near and far planes."""
        unlit = Lighting(self._list, self._view, (0, 0, 0), None)
        prepared = RasterPass(self._list, self._view, unlit, self._canvas(), 1, self.optics.lens)
        return Probe(prepared, self._list, two_sided, unclipped).survey(False)

    def render(self, *outputs: str, **changes: Any) -> Frame:
        """`changes` replace fields of the render's options."""
        arrays = output_arrays(outputs, (self.height, self.width), None)
        prepared = self._options._replace(**changes).prepare(self._list, self._view, arrays)
        prepared.run(self._options.threads)
        views = [(self._list.camera, self.optics)]
        return Frame.__new__(Frame)._fill(arrays, self._identities, views, [statistics(self._list, prepared)])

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
        return self._list.has_light or self._options.ambient is not None or self._options.environment is not None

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
