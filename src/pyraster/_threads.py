"""Shares work that needs the GIL among threads.

The core's pool is not used for it, because CPython crashes when a foreign thread takes the GIL and memory has run out.
"""

from __future__ import annotations

import _thread
import contextlib
from collections.abc import Callable


def share_out(task: Callable[[int], object], count: int, threads: int) -> None:
    """Runs `task` for each number below `count`. One that fails in another thread is run again here, to raise."""
    locks, waiting = [_thread.allocate_lock() for _ in range(count)], [True] * count

    def work(*, waits: bool) -> None:
        for number, lock in enumerate(locks):
            if lock.acquire(waits):
                try:
                    if waiting[number]:
                        task(number)
                        waiting[number] = False
                finally:
                    lock.release()

    def assist() -> None:
        with contextlib.suppress(BaseException):
            work(waits=False)

    try:
        with contextlib.suppress(RuntimeError):  # the system may refuse a thread
            for _ in range(min(threads, count) - 1):
                _thread.start_new_thread(assist, ())  # `Thread.start` would wait for ever if it failed to begin
        work(waits=False)
        work(waits=True)
    finally:
        waiting[:] = [False] * count  # after Ctrl-C, no further task is begun
