"""How many cores this process can keep busy. The files are described in Linux's cgroups(7) and proc(5)."""

import contextlib
import math
import os
import re
from collections.abc import Iterator

# This runs on import, and importing pathlib would add a tenth to that time.
# ruff: noqa: PTH123

# By the type of the mounted file system. Read one after another, they hold the quota and then the period.
_QUOTA_FILES = {"cgroup2": ["cpu.max"], "cgroup": ["cpu.cfs_quota_us", "cpu.cfs_period_us"]}


def usable_cores(process: str | os.PathLike[str] = "/proc/self") -> int:
    """A container sees all its host's cores, and is stalled whenever its threads use more time than its quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # a system without cgroups
        for kind, group in _cpu_groups(os.fspath(process)):
            with contextlib.suppress(OSError, ValueError):  # the group has no CPU controller, or its quota is "max"
                quota, period = map(int, " ".join(_read(group, name) for name in _QUOTA_FILES[kind]).split())
                if quota > 0 and period > 0:  # version 1 writes -1 for no quota
                    cores = min(cores, math.ceil(quota / period))
    return cores


def _cpu_groups(process: str) -> Iterator[tuple[str, str]]:
    """The folders of the process's group and of its visible ancestors, whose quotas bind it too."""
    paths = {}
    for line in _read(process, "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = _parts(path)
    for line in _read(process, "mountinfo").split("\n"):
        mount, _, system = line.partition(" - ")
        kind, options = system.partition(" ")[0], system.rpartition(" ")[2].split(",")
        if kind in paths and (kind == "cgroup2" or "cpu" in options):
            # A container's mount often shows only its own subtree, `top`, while the path starts at the host's root.
            top, folder = map(_unescaped, mount.split(" ")[3:5])
            above = _parts(top)
            below = paths[kind][len(above) :] if paths[kind][: len(above)] == above else []
            for depth in range(1 if ".." in below else len(below) + 1):
                yield kind, "/".join([folder, *below[:depth]])


def _read(folder: str, name: str) -> str:
    with open(f"{folder}/{name}", "rb") as file:
        return os.fsdecode(file.read())


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part]


def _unescaped(path: str) -> str:
    """mountinfo writes a space or a backslash as three octal digits."""
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), path) if "\\" in path else path
