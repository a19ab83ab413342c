"""Work that goes on in another thread while the command draws, and whose messages keep their place in the order."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from pyraster.cli.reporting import held_reports, report

T = TypeVar("T")


class Task(Generic[T]):
    """Without `overlaps`, or where the system refuses a thread, the work is left for `result` to do.

    The thread is a daemon, unlike an executor's, so that Ctrl-C need not wait for a large model to load.
    """

    def __init__(self, work: Callable[[], T], *, overlaps: bool) -> None:
        self._work = work
        self._reports: list[tuple[str, str]] = []
        self._outcome: list[T | BaseException] = []
        self._thread = threading.Thread(target=self._run, daemon=True) if overlaps else None
        try:
            if self._thread:
                self._thread.start()
        except RuntimeError:
            self._thread = None

    def _run(self) -> None:
        with held_reports(self._reports):
            try:
                self._outcome.append(self._work())
            except BaseException as error:
                self._outcome.append(error)

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def result(self) -> T:
        """Reports what the work reported, and raises what it raised. Call it once: the task keeps nothing."""
        if self._thread is None:
            return self._work()
        self._thread.join()
        for each in self._reports:
            report(*each)
        outcome = self._outcome.pop()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome
