"""A scene as one camera sees it at one moment. Later changes to the scene do not reach it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.draw_states import built_in_uniforms, camera_pose, draw_states
from pyraster.debug.pixel_layers import pixel_layers
from pyraster.debug.probe import Probe
from pyraster.debug.survey import survey
from pyraster.materials.base import Material
from pyraster.math import affine
from pyraster.math.vector3 import Floats
from pyraster.raster.items import item_table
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
_PROBED = ("linear", "depth", "barycentric")  # the outputs that describe a fragment


class Shot:
    """`states` and `tallies` have a row for each draw: a mesh that is shown, or one instance of it.

    Their fields are those of the structs in draw_states.pyx and survey.pyx.
    """

    def __init__(self, scene: Transform, camera: Camera | None, width: int | None, height: int | None) -> None:
        self._options = checked_options(scene, camera, width, height)
        self.width, self.height = self._options.width, self._options.height
        self.scene = scene
        self.camera = default_camera(scene, self.width / self.height) if camera is None else camera
        self._snapshot = take_snapshot(scene, self.camera, replace(self._options, has_ids=True))
        self._cache = Cache(_CACHE_BYTES)
        self.optics = self._snapshot.optics
        if self.optics.rays is not None:
            raise TypeError(
                f"the debugger follows a camera with one projection, and {type(camera).__name__} has several: look at "
                "the part in question with a PerspectiveCamera"
            )
        self.nodes: list[Any] = self._snapshot.draws.drawn_nodes
        self._probed_arrays = frame_arrays([OUTPUTS[name] for name in _PROBED], (self.height, self.width), self._cache)
        self.probe = self._new_probe()
        self.states = draw_states(self.probe)
        self.eye, self.turn = camera_pose(self.probe)

    def _new_probe(self, **skipped_tests: bool) -> Probe:
        options = replace(self._options, background=(0.0, 0.0, 0.0, 0.0))  # so that each fragment keeps its own alpha
        [prepared] = FramePasses(self._snapshot, options, self._probed_arrays, self._cache).surfaces
        prepared.skip_tests(**skipped_tests)
        return Probe(prepared, self._snapshot.draws)

    @cached_property
    def _untested(self) -> Probe:
        """Without a depth test, the fragments that lose are kept too."""
        return self._new_probe(depth_test=True)

    def survey_with(self, *, two_sided: bool = False, unclipped: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
        """`tallies` (fragment counts only) and `columns`, without face culling or without near and far planes."""
        untested = self._new_probe(depth_test=True, face_culling=two_sided, depth_range=unclipped)
        return survey(self.probe, untested, False)

    def layers(self, left: int, top: int, width: int, height: int, depth: int) -> NDArray[Any]:
        """The first `depth` fragments of each pixel of a box within one tile. pixel_layers.pyx has their fields."""
        outputs = {attachment.name: array for attachment, array in self._probed_arrays.items()}
        return pixel_layers(self.probe, self._untested, outputs, left, top, width, height, depth)

    def uniforms(self, index: int) -> dict[str, Floats]:
        """The built-in uniforms, as a draw's shaders get them."""
        return built_in_uniforms(self.probe, index)

    def render(self, *outputs: str, background: Any = None, ambient: tuple[float, float, float] | None = None) -> Frame:
        """`background` and `ambient` take the place of the scene's."""
        options = replace(self._options, outputs=outputs, built_in=tuple(OUTPUTS[name] for name in outputs))
        if background is not None:
            options = replace(options, background=background)
        snapshot = self._snapshot if ambient is None else replace(self._snapshot, ambient=ambient)
        return draw_frame(snapshot, options, self._cache)

    @cached_property
    def _survey(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return survey(self.probe, self._untested, True)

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
        """False if the scene has no light, and so gets the default studio lighting."""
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
        """Each instance has as many draws: its own, and one for each cap."""
        if (matrices := self.nodes[index]._matrices) is None:
            return None
        own = self.draws_of(int(self.owners[index]))
        return (index - own.start) * len(matrices) // len(own)

    def draws_of(self, owner: int) -> range:
        """Those of the node at a place in `starts`."""
        return range(self.starts[owner], self.starts[owner + 1] if owner + 1 < len(self.starts) else len(self.nodes))

    @property
    def ids(self) -> NDArray[np.int32]:
        """Each draw's value in the `instance` output."""
        return item_table(self._snapshot.draws)[2]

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
