"""One interface to wherever samples are made: this process, a pool of our own, an executor or a Dask cluster."""

from __future__ import annotations

import functools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from pyraster.dataset.sample_writer import Report, SampleWriter

_ASSUMED_WORKERS = 32  # of an executor that does not say
_MOST_WINDOWS_WORKERS = 61  # ProcessPoolExecutor refuses more there

_worker_writer: SampleWriter  # set in each process of our own pool


class Workers(NamedTuple):
    submit: Callable[[list[int]], Future[Report]]
    size: Callable[[], int]  # how many tasks run at once; a cluster's changes


def check_executor(executor: Any) -> None:
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise TypeError(f"executor must be a concurrent.futures executor or a Dask Client, got {executor!r}")


def start_workers(writer: SampleWriter, executor: Any, processes: int) -> AbstractContextManager[Workers]:
    """Without an executor, up to `processes` are started for it."""
    if executor is None:
        # Only a fork hands over a closure or a notebook's function, and only on Linux is it safe.
        method = "fork" if sys.platform == "linux" else "spawn"
        if sys.platform == "win32":
            processes = min(processes, _MOST_WINDOWS_WORKERS)
        if processes > 1 and not multiprocessing.current_process().daemon and (method == "fork" or _can_spawn(writer)):
            return _own_pool(writer, processes, method)
        return nullcontext(Workers(functools.partial(_run_here, writer), lambda: 1))
    dask = sys.modules.get("distributed")
    if dask and isinstance(executor, dask.Client):
        return _cluster(writer, executor)
    if isinstance(executor, ProcessPoolExecutor) and not _pickles(writer):
        raise TypeError(
            f"make_sample must pickle to reach a ProcessPoolExecutor, got {writer.make_sample!r}: define it at the top "
            "level of a module, or leave out the executor"
        )
    run = uuid.uuid4().hex
    size = getattr(executor, "_max_workers", _ASSUMED_WORKERS)
    return nullcontext(Workers(lambda indices: executor.submit(_run_afresh, writer, indices, run), lambda: size))


def _pickles(writer: SampleWriter) -> bool:
    try:
        pickle.dumps(writer)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True


def _can_spawn(writer: SampleWriter) -> bool:
    return hasattr(sys.modules["__main__"], "__file__") and _pickles(writer)


def _run_here(writer: SampleWriter, indices: list[int]) -> Future[Report]:
    future: Future[Report] = Future()
    future.set_result(writer(indices))
    return future


def _run_afresh(writer: SampleWriter, indices: list[int], run: str) -> Report:
    """`run` keeps an executor that remembers results by their arguments, as Dask's does, from skipping the work."""
    return writer(indices)


@contextmanager
def _own_pool(writer: SampleWriter, processes: int, method: str) -> Iterator[Workers]:
    with ProcessPoolExecutor(processes, multiprocessing.get_context(method), _set_up_worker, (writer,)) as pool:
        with warnings.catch_warnings():
            # Python warns of a fork while any other thread exists. That includes the renderer's idle workers, which
            # are made to survive one. The warning stands if the program is running Python threads of its own.
            if threading.active_count() == 1:
                warnings.filterwarnings("ignore", r".*is multi-threaded, use of fork\(\)", DeprecationWarning)
            pool.submit(int)  # the first task forks all the workers
        yield Workers(lambda indices: pool.submit(_run_worker_writer, indices), lambda: processes)


def _set_up_worker(writer: SampleWriter) -> None:
    global _worker_writer
    _worker_writer = writer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with, args=(multiprocessing.parent_process(),), daemon=True).start()


def _exit_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)


def _run_worker_writer(indices: list[int]) -> Report:
    return _worker_writer(indices)


@contextmanager
def _cluster(writer: SampleWriter, client: Any) -> Iterator[Workers]:
    import cloudpickle

    # As bytes, the writer is pickled once, the scheduler need not import the user's code, and threads share no closure.
    run = functools.partial(_run_pickled, cloudpickle.dumps(writer))
    executor = client.get_executor(pure=False)
    try:
        yield Workers(functools.partial(executor.submit, run), lambda: max(sum(client.nthreads().values()), 1))
    finally:
        executor.shutdown(wait=False)


def _run_pickled(writer: bytes, indices: list[int]) -> Any:
    return pickle.loads(writer)(indices)
