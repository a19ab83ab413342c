"""What a worker does: from indices to files."""

from __future__ import annotations

import pickle
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyraster._version import __version__
from pyraster.dataset.folder import Folder, encoded
from pyraster.dataset.labels import amodal_labels, camera_record, object_records, split_models
from pyraster.dataset.sample import Sample
from pyraster.dataset.settings import Settings
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.options import checked_options
from pyraster.rendering.passes.amodal import drawn_alone
from pyraster.rendering.renderer import default_renderer, render
from pyraster.rendering.snapshot import take_snapshot
from pyraster.scene.cameras.beams import RayCamera
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import default_camera
from pyraster.scene.transform import Transform

SampleMaker: TypeAlias = Callable[[int, np.random.Generator], Sample]


class Failure(NamedTuple):
    traceback: str
    error: Exception | None  # if it can be sent back


class Report(NamedTuple):
    failures: dict[int, Failure]
    seconds: float
    warnings: set[str]  # for the caller to give, since a worker's own would be lost or repeated


@dataclass(frozen=True)
class SampleWriter:
    make_sample: SampleMaker
    folder: Folder
    settings: Settings
    threads: int

    def __call__(self, indices: list[int]) -> Report:
        """Doing a sample twice, as a cluster does after losing a worker, writes the same bytes again."""
        if not self.folder.manifest.exists():
            raise FileNotFoundError(
                f"a worker cannot see {self.folder.manifest}: all must share the folder at that path"
            )
        start, failures, warnings = time.perf_counter(), {}, set()
        for index in indices:
            try:
                warnings |= self._make(index)
            except Exception as error:
                failures[index] = Failure(traceback.format_exc(), error if _survives_pickling(error) else None)
        return Report(failures, time.perf_counter() - start, warnings)

    def _make(self, index: int) -> set[str]:
        """Returns the warnings."""
        sample = _sample(self.make_sample, self.settings, index)
        try:
            encoded(sample.metadata)
        except (TypeError, ValueError) as error:
            raise ValueError(f"metadata must fit in JSON: {error}") from None
        options, camera = self.settings.options, sample.camera
        if camera is None:
            size = checked_options(sample.scene, None, **options)
            camera = default_camera(sample.scene, size.width / size.height)
        labelled = {**options, "outputs": {*options["outputs"], "instance"}}
        frame = render(sample.scene, camera, **labelled, threads=self.threads, flow_to=sample.flow_to)
        record: dict[str, Any] = {
            "pyraster": __version__,
            "width": frame.width,
            "height": frame.height,
            "camera": camera_record(camera, frame.width, frame.height),
            "objects": object_records(frame, camera, self.settings.categories),
            "metadata": sample.metadata,
        }
        if "mesh" in frame:
            record["meshes"] = [mesh.name for mesh in frame.meshes]
        if isinstance(camera, RayCamera):
            record["camera"]["directions"] = self.folder.write_rays(camera.directions)
        if self.settings.amodal:
            self._add_amodal_labels(sample.scene, camera, (frame.width, frame.height), record["objects"])
        self.folder.write(index, frame, options["outputs"], record)
        return split_models(frame)

    def _add_amodal_labels(self, scene: Transform, camera: Camera, size: tuple[int, int], objects: list[Any]) -> None:
        snapshot = take_snapshot(scene, camera, checked_options(scene, camera, *size, "instance", threads=self.threads))
        pictures = drawn_alone(snapshot, [each["id"] for each in objects], size, default_renderer._cache, self.threads)
        for each, alone in zip(objects, pictures, strict=True):
            each.update(amodal_labels(alone, each["area"]))


def check_shader_outputs(make_sample: SampleMaker, settings: Settings) -> None:
    """Tries any output that is not built in on the first sample, before a misspelt name is written into the folder."""
    if names := [name for name in settings.options["outputs"] if name not in OUTPUTS]:
        sample = _sample(make_sample, settings, 0)
        render(sample.scene, sample.camera, 1, 1, outputs=names, threads=1)


def _sample(make_sample: SampleMaker, settings: Settings, index: int) -> Sample:
    sample = make_sample(index, np.random.default_rng([settings.seed, index]))
    if not isinstance(sample, Sample):
        raise TypeError(f"make_sample must return a Sample(scene, camera), got {type(sample).__name__}")
    return sample


def _survives_pickling(error: Exception) -> bool:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return False
    return True
