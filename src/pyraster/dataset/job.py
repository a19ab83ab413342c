"""What a worker does: from indices to files."""

from __future__ import annotations

import pickle
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from pyraster._version import __version__
from pyraster.dataset.folder import Folder, encoded
from pyraster.dataset.labels import camera_record, object_records
from pyraster.dataset.sample import Sample
from pyraster.dataset.settings import Settings
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.options import checked_options
from pyraster.rendering.renderer import render
from pyraster.scene.cameras.projective import default_camera

SampleMaker: TypeAlias = Callable[[int, np.random.Generator], Sample]


class Failure(NamedTuple):
    traceback: str
    error: Exception | None  # if it can be sent back


class Report(NamedTuple):
    failures: dict[int, Failure]
    seconds: float


@dataclass(frozen=True)
class Job:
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
        start, failures = time.perf_counter(), {}
        for index in indices:
            try:
                self._make(index)
            except Exception as error:
                failures[index] = Failure(traceback.format_exc(), error if _survives_pickling(error) else None)
        return Report(failures, time.perf_counter() - start)

    def _make(self, index: int) -> None:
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
        frame = render(sample.scene, camera, **labelled, threads=self.threads)
        record = {
            "pyraster": __version__,
            "width": frame.width,
            "height": frame.height,
            "camera": camera_record(camera, frame.width, frame.height),
            "objects": object_records(frame, camera, self.settings.categories),
            "metadata": sample.metadata,
        }
        self.folder.write(index, frame, options["outputs"], record)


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
