"""Puts a frame together from its passes. `render`, `render_batch` and `capture` all come here.

Takes a snapshot, gets arrays from frame_memory.py, and runs passes/: shadows.py, sky_shadows.py, metering.py,
visible_surfaces.pyx, flow.py and screen.py. It imports most of them only for a frame that needs them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyraster.raster.jobs import Job
from pyraster.raster.light_setup import Lighting
from pyraster.raster.raster_pass import statistics_of
from pyraster.rendering.attachments import ITEM, OUTPUTS, Attachment, find_attachments
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame
from pyraster.rendering.frame_memory import Arrays, frame_arrays
from pyraster.rendering.options import Options
from pyraster.rendering.passes.screen import Screen
from pyraster.rendering.passes.visible_surfaces import run_in_turn, surface_pass, viewpoints
from pyraster.rendering.snapshot import Snapshot
from pyraster.scene.cameras.optics import pixel_size

if TYPE_CHECKING:
    from pyraster.rendering.vertex_images import Meshes


def draw_frame(snapshot: Snapshot, options: Options, cache: Cache, out: Frame | None = None) -> Frame:
    arrays = frame_arrays(attachments_of(snapshot, options), (options.height, options.width), cache, out)
    passes = FramePasses(snapshot, options, arrays, cache)
    run_in_turn(passes.surfaces, cache, options.threads)
    frame = Frame.__new__(Frame) if out is None else out
    views, stats = [(snapshot.draws.camera, snapshot.optics)], [passes.finish()]
    return frame._fill(arrays, snapshot.identities, views, stats, False, 0, passes.meshes)


def attachments_of(snapshot: Snapshot, options: Options) -> tuple[Attachment, ...]:
    """Those of the frame's outputs. The scene's shaders decide how wide their own are."""
    if options.shader_outputs or snapshot.draws.shader_outputs:
        return find_attachments(options.outputs, snapshot.draws.shader_outputs)
    return options.built_in


class FramePasses:
    """The passes of one frame, in their order: shadows, surfaces, derived outputs, effects, labels.

    Making it draws the shadow maps or, with `defers_shadows`, may leave that to the caller in `map_updates`. The caller
    then runs `surfaces`, alone or beside other frames', and calls `finish`.
    """

    __slots__ = ("_arrays", "_cache", "_options", "_snapshot", "map_updates", "meshes", "shadows", "surfaces")

    def __init__(
        self, snapshot: Snapshot, options: Options, arrays: Arrays, cache: Cache, defers_shadows: bool = False
    ) -> None:
        draws = snapshot.draws
        if options.intermediate:
            arrays = arrays | frame_arrays(options.intermediate, (options.height, options.width), cache)
        self._snapshot, self._options, self._arrays = snapshot, options, arrays
        self.meshes: Meshes | None = None
        if options.derived:
            arrays = {attachment: array for attachment, array in arrays.items() if attachment.source != "later pass"}

        self._cache, self.shadows, shadows = cache, None, None
        self.map_updates: Sequence[Job] = ()
        if draws.has_shadows and options.is_lit:
            from pyraster.rendering.passes.shadows import plan_shadows

            self.shadows, updates = plan_shadows(snapshot, (options.width, options.height), cache, options.threads)
            shadows = self.shadows.by_light
            if defers_shadows and options.exposure is not None:  # metering reads the maps
                self.map_updates = list(updates)
            else:
                run_in_turn(updates, cache, options.threads)

        environment, occlusion = snapshot.environment, None
        if environment is not None and environment.has_shadows:
            from pyraster.rendering.passes.sky_shadows import find_occlusion

            occlusion = find_occlusion(snapshot, environment, (options.width, options.height), cache, options.threads)

        views = viewpoints(draws, snapshot.optics, options.width, options.height)
        ambient = snapshot.ambient if options.is_lit else (0, 0, 0)  # None would prepare the studio's light
        lighting = Lighting(draws, views[0], ambient, environment, shadows, occlusion)
        exposure = options.exposure
        if exposure is None:
            from pyraster.rendering.passes.metering import metered_exposure

            exposure = metered_exposure(snapshot, lighting, (options.width, options.height), cache, options.threads)
        self.surfaces = []
        for view in views:
            prepared = surface_pass(draws, view, lighting, arrays, options.samples, cache, options.threads)
            if options.is_lit:
                prepared.set_tone_and_background(options.tone_mapping, exposure, options.background)
            if options.depth_bits:
                prepared.round_depth(options.depth_bits)
            self.surfaces.append(prepared)

    def finish(self) -> tuple[int, int, int, int, float, float]:
        """Runs the passes that follow the surfaces, and returns the fields of the frame's `Stats`."""
        options = self._options
        if self.shadows is not None:
            self.shadows.give_back(self._cache)
            self.shadows = None
        if options.derived:
            self._derive_outputs()
        for effect in options.effects:
            arrays = {attachment.name: array for attachment, array in self._arrays.items()}
            effect._run(Screen(arrays, pixel_size(self._snapshot.optics, options.height), options.threads))
        if self._snapshot.draws.labels and "color" in options.outputs:
            from pyraster.rendering.passes.labels_on_top import draw_labels

            draw_labels(self._snapshot, self._arrays[OUTPUTS["color"]])
        return statistics_of(self._snapshot.draws, self.surfaces)

    def _derive_outputs(self) -> None:
        options = self._options
        if "mesh" in options.derived:
            from pyraster.rendering.vertex_images import number_meshes

            self.meshes, numbers = number_meshes(self._snapshot.draws)
            numbers.take(self._arrays[ITEM], out=self._arrays[OUTPUTS["mesh"]], mode="clip")
        if options.flow_to is not None:
            from pyraster.rendering.passes.flow import write_flow

            # A shader may have an output called "item" too.
            arrays = {each.name: array for each, array in self._arrays.items() if each.source != "fragment shader"}
            write_flow(self._snapshot, options.flow_to, arrays, options.threads)
