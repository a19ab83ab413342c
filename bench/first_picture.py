"""Times `pyraster render` from the start of its process to its end, for one or more builds, which take turns.

Python's start with NumPy's import is timed in the same turns, and taken off. It needs a Unix.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def cost_of(arguments, bytecode, source=None):
    """Of one Python process. `bytecode` is a folder that keeps it between runs, as an installed package does."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode)}
    environment |= {"PYTHONPATH": str(source)} if source else {}
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def render_cost(model, scratch, source=None):
    with tempfile.TemporaryDirectory(dir=scratch) as pictures:
        return cost_of(["-m", "pyraster", "render", model, "-o", pictures, "-q"], scratch, source)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="files or folders")
    parser.add_argument("--builds", nargs="+", default=["src"], help="folders that each hold a built pyraster")
    parser.add_argument("--turns", type=int, default=9)
    arguments = parser.parse_args()
    print("| Model | Build | Time | CPU time | Peak memory | Time, of the first build's |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for model in arguments.models:
            turns = [
                [cost_of(["-c", "import numpy"], scratch), *(render_cost(model, scratch, b) for b in arguments.builds)]
                for _ in range(1 + arguments.turns)
            ][1:]
            start, *costs = (
                Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)
            )
            for build, cost in zip(arguments.builds, costs, strict=True):
                seconds, cpu_seconds = cost.seconds - start.seconds, cost.cpu_seconds - start.cpu_seconds
                print(
                    f"| {model.name} | {build} | {seconds * 1e3:.0f} ms | {cpu_seconds * 1e3:.0f} ms "
                    f"| {cost.peak_bytes / 1e6:.0f} MB | {seconds / (costs[0].seconds - start.seconds):.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
