"""Takes each model of `pyraster render` from its file to its picture.

While one model is drawn, the next is read and the picture of the last is written, so at most two are in memory.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pyraster as pr
from pyraster.cli import flags, targets
from pyraster.cli.blank import why_blank
from pyraster.cli.inputs import Inputs
from pyraster.cli.overlap import Task
from pyraster.cli.reporting import describe, held_reports, progress, report
from pyraster.cli.staging import Stage
from pyraster.images.stills import write_still
from pyraster.io.model import Model
from pyraster.materials.base import prepare_textures
from pyraster.rendering.options import checked_threads


class Run:
    def __init__(
        self,
        models: Sequence[Path],
        arguments: argparse.Namespace,
        environment: pr.Environment | None,
        render_options: dict[str, Any],
    ) -> None:
        self._models, self._arguments, self._environment = models, arguments, environment
        self._render_options, self._threads = render_options, checked_threads(arguments.threads)
        self._overlaps = self._threads > 1 and len(models) > 1
        self._inputs = Inputs(models, arguments.images, arguments)
        self._reading: Task[Model] | None = None
        self._writing: tuple[Path, Task[None]] | None = None
        self._failures = 0

    def draw_all(self, pictures: Sequence[Path]) -> int:
        """Gives the number of models that failed."""
        try:
            for number in progress(range(len(pictures)), "model", quiet=self._arguments.quiet):
                with self._blamed(self._models[number]):
                    self._draw(number, pictures[number])
        finally:  # even after Ctrl-C, so that no half-written file is left
            self._finish_writing()
        return self._failures

    @contextlib.contextmanager
    def _blamed(self, path: Path) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever one file sets off, the others are still drawn
            self._failures += 1
            report("error", describe(error) if isinstance(error, pr.LoadError) else f"{path}: {describe(error)}")

    def _read(self, path: Path) -> Model:
        model = flags.load(path, self._arguments)
        if self._overlaps:
            meshes = (node for node in model.traverse() if isinstance(node, (pr.Mesh, pr.InstancedMesh)))
            prepare_textures([mesh.material for mesh in meshes if mesh.visible], self._threads)
        return model

    def _start_reading(self, number: int) -> Task[Model]:
        return Task(functools.partial(self._read, self._models[number]), overlaps=self._overlaps)

    def _take_model(self, number: int) -> Model:
        """Also starts to read the one after it."""
        reading, self._reading = self._reading, None
        reading = reading or self._start_reading(number)
        reading.wait()
        if number + 1 < len(self._models):
            self._reading = self._start_reading(number + 1)
        return reading.result()

    def _draw(self, number: int, picture: Path) -> None:
        arguments = self._arguments
        names = () if arguments.suffix == ".npz" else arguments.outputs
        extras = {name: targets.beside(picture, name) for name in names}
        with self._after_the_last_picture():
            stage = self._stage(number, (picture, *extras.values()))
            frame = None if flags.is_film(arguments) else self._frame(stage)
            if frame is not None and (cause := why_blank(stage.scene, stage.camera, frame)):
                report("warning", f"{self._models[number]}: the picture is empty: {cause}")
        picture.parent.mkdir(parents=True, exist_ok=True)
        if frame is None:
            self._write_film(stage, picture)
        elif self._overlaps:
            write = functools.partial(_write_stills, frame, picture, arguments.suffix, extras)
            self._writing = self._models[number], Task(write, overlaps=True)
        else:
            _write_stills(frame, picture, arguments.suffix, extras)
        if number + 1 < len(self._models):
            stage.take_apart()

    @contextlib.contextmanager
    def _after_the_last_picture(self) -> Iterator[None]:
        """The block runs beside the writing of the last model's picture, but reports what it has to after that."""
        held: list[tuple[str, str]] = []
        try:
            with held_reports(held) if self._writing else contextlib.nullcontext():
                yield
        finally:
            self._finish_writing()
            for each in held:
                report(*each)

    def _finish_writing(self) -> None:
        if self._writing:
            path, task = self._writing
            task.wait()
            self._writing = None
            with self._blamed(path):
                task.result()

    def _stage(self, number: int, to_write: Sequence[Path]) -> Stage:
        model = self._take_model(number)
        self._inputs.add(model._files, f"is a file that {self._models[number]} names")
        for target in to_write:
            self._inputs.check(target, "-o")
        return Stage(model, self._arguments, self._environment)

    def _frame(self, stage: Stage) -> pr.Frame:
        options: dict[str, Any] = self._render_options | {"exposure": stage.exposure}
        frames = [pr.render(stage.scene, camera, *stage.size, **options) for camera in stage.cameras]
        return frames[0] if len(frames) == 1 else _side_by_side(frames)

    def _write_film(self, stage: Stage, picture: Path) -> None:
        from pyraster.images.films import playable
        from pyraster.rendering.filming import write_film

        count, fps = playable(self._arguments.suffix, stage.frame_count, self._arguments.fps)
        write_film(self._film_frames(stage, count), picture, self._arguments.suffix, fps)

    def _film_frames(self, stage: Stage, count: int) -> Iterator[NDArray[np.uint8]]:
        """The stage's whole motion, in `count` even steps."""
        for number in progress(range(count), "frame", quiet=self._arguments.quiet):
            stage.pose(number * stage.frame_count / count)
            yield self._frame(stage).color


def _side_by_side(frames: list[pr.Frame]) -> pr.Frame:
    """Fit only to be saved, because it keeps the first view's camera."""
    for name in frames[0].outputs:
        vars(frames[0])[name] = np.concatenate([frame[name] for frame in frames], axis=1)
    return frames[0]


def _write_stills(frame: pr.Frame, picture: Path, suffix: str, extras: dict[str, Path]) -> None:
    frame._save(picture, None, 1, suffix)
    for name, target in extras.items():  # previews, because 16 bits do not hold every model's depth
        write_still(target, frame.preview(name), "PNG")
