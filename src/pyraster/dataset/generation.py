"""Hands out the samples that a folder lacks, a bounded number at a time."""

from __future__ import annotations

import itertools
import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from pyraster import _checks
from pyraster._native.runtime import system_info
from pyraster.dataset.coco import write_annotations
from pyraster.dataset.executors import Workers, check_executor, start_workers
from pyraster.dataset.folder import Folder
from pyraster.dataset.sample_writer import Failure, Report, SampleMaker, SampleWriter, check_shader_outputs
from pyraster.dataset.settings import Categories, checked_settings
from pyraster.errors import PyrasterError, PyrasterWarning

_TASKS_A_WORKER = 2  # one running and one waiting
_TASK_SECONDS = 0.5  # enough to hide a scheduler's overhead, while progress and Ctrl-C stay prompt
_LARGEST_TASK = 64  # samples
_MOST_FAILURES = 20  # after which the fault is unlikely to be a rare one


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # tqdm's monitor thread would outlive the bar, and be running when the next run forks


class SampleError(PyrasterError):
    """Samples could not be made.

    Attributes:
        failures: The traceback of each, as text, by its index.
        index: The lowest of those indices.
    """

    def __init__(self, failures: dict[int, str]) -> None:
        super().__init__(failures)
        self.failures = failures
        self.index = min(failures)

    def __str__(self) -> str:
        others = sorted(self.failures)[1:]
        also = f" (as did {', '.join(map(str, others[:_MOST_FAILURES]))})" if others else ""
        return (
            f"sample {self.index} failed{also}. Finished samples are kept: mend the cause and run again.\n"
            f"{self.failures[self.index].rstrip()}"
        )


def generate(
    make_sample: SampleMaker,
    count: int,
    folder: str | os.PathLike[str],
    *,
    seed: int = 0,
    categories: Categories | None = None,
    tag: str | None = None,
    executor: Any = None,
    threads: int | None = None,
    progress: bool = True,
    amodal: bool = False,
    **render_options: Any,
) -> Path:
    """Renders and labels those of samples 0 to `count` - 1 that the folder lacks. Returns the path of the COCO file.

    Args:
        make_sample: Takes an index and `numpy.random.default_rng([seed, index])`, and returns a `Sample`.
        categories: Names, which take ids from 1, or a dict of names and ids. None takes them from the scenes.
        tag: Your name for this version of `make_sample`. A folder made with another tag is refused.
        executor: A `concurrent.futures` executor or a Dask `Client`. None uses this machine's cores.
        threads: With an executor, the threads of each render; 1 by default. Without, the cores to use.
        progress: Whether to show a progress bar.
        amodal: Adds each object's mask and box as they would be with nothing in front, and the share that shows.
        render_options: `render`'s width, height, outputs, samples, tone_mapping, exposure and background. The outputs
            default to color, depth and instance.
    """
    if not callable(make_sample):
        raise TypeError(f"make_sample must be a function of (index, rng), got {type(make_sample).__name__}")
    if not isinstance(folder, (str, os.PathLike)):
        raise TypeError(f"folder must be a path, got {type(folder).__name__}")
    count, progress = _checks.integer("count", count, 0), _checks.boolean("progress", progress)
    threads = None if threads is None else _checks.integer("threads", threads, 1)
    check_executor(executor)
    settings, files = checked_settings(seed, tag, categories, render_options, amodal), Folder(folder)
    check_shader_outputs(make_sample, settings)
    files.claim(settings)

    missing = files.missing(count, settings)
    left = missing.count(1)
    writer = SampleWriter(make_sample, files, settings, 1 if executor is None else threads or 1)
    interval = 0.1 if sys.stderr and sys.stderr.isatty() else 5  # seconds; a log keeps every line
    with (
        start_workers(writer, executor, min(threads or system_info()["threads"], left)) as workers,
        _Bar(
            total=count, initial=count - left, unit="sample", mininterval=interval, miniters=1, disable=not progress
        ) as bar,
    ):
        failures, messages = _hand_out(workers, missing, bar.update)
    if failures:
        raise SampleError({index: each.traceback for index, each in failures.items()}) from failures[
            min(failures)
        ].error
    while files.has(count, settings):  # a smaller count than before loses nothing
        count += 1
    files.sweep()
    write_annotations(files, count, settings.categories, files.annotations)
    for message in sorted(messages):
        warnings.warn(message, PyrasterWarning, stacklevel=2)
    return files.annotations


def _hand_out(
    workers: Workers, missing: bytearray, advance: Callable[[int], object]
) -> tuple[dict[int, Failure], set[str]]:
    """Returns the failures and the warnings."""
    waiting, left = itertools.compress(itertools.count(), missing), missing.count(1)
    running: dict[Future[Report], list[int]] = {}
    failures: dict[int, Failure] = {}
    size, messages = 1, set()
    try:
        while running or (left and len(failures) < _MOST_FAILURES):
            slots = _TASKS_A_WORKER * workers.size()
            while left and len(running) < slots and len(failures) < _MOST_FAILURES:
                indices = list(itertools.islice(waiting, min(size, -(-left // slots))))
                running[workers.submit(indices)] = indices
                left -= len(indices)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                indices = running.pop(future)
                try:
                    report = future.result()
                except Exception as error:  # the task as a whole: a worker died, or the writer did not reach it
                    lost = Failure(f"the task of samples {indices} was lost: {error!r}", error)
                    failures.update(dict.fromkeys(indices, lost))
                    left = 0
                    continue
                failures.update(report.failures)
                messages |= report.warnings
                advance(len(indices) - len(report.failures))
                fitting = int(_TASK_SECONDS * len(indices) / max(report.seconds, 1e-6))
                size = 1 if report.failures else max(min(fitting, 2 * len(indices), _LARGEST_TASK), 1)
    finally:
        for future in running:
            future.cancel()
    return failures, messages
