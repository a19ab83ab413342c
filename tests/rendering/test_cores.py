import os
import sys

import pytest

from pyraster._native.cores import usable_cores

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the folders stand for Linux's")
V1, V2 = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw,nsdelegate"


@pytest.fixture
def cores(tmp_path, monkeypatch):
    """On a machine of 8 cores, given the process's groups, the mounts as (top, folder, file system), and the files."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(8)), raising=False)

    def count(groups, mounts, files):
        lines = ["22 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw"]
        for top, folder, system in mounts:
            place = str(tmp_path / folder).replace(" ", r"\040")
            lines.append(f"30 22 0:26 {top} {place} rw,nosuid shared:4 - {system}")
        for name, text in {"cgroup": groups, "mountinfo": "\n".join(lines), **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return usable_cores(tmp_path)

    return count


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 50_000}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("max 100000\n", 8), ("150000 100000\n", 2), ("10000 100000\n", 1), ("9000000 100000\n", 8), (None, 8)],
)
def test_a_containers_quota_limits_the_threads(text, expected, cores):
    assert cores("0::/", [("/", "fs", V2)], {"fs/cpu.max": text} if text else {}) == expected


@pytest.mark.parametrize(
    ("outer", "inner", "expected"), [("max", 200, 2), (200, "max", 2), (200, 500, 2), (500, 300, 3), ("max", "max", 8)]
)
def test_the_tightest_of_nested_groups_counts(outer, inner, expected, cores):
    files = {"fs/a/cpu.max": f"{outer} 100", "fs/a/b:1/cpu.max": f"{inner} 100", "fs/other/cpu.max": "100 100"}
    assert cores("0::/a/b:1/leaf", [("/", "fs", V2)], files) == expected


@pytest.mark.parametrize(
    ("path", "top", "files", "expected"),
    [
        ("/docker/a", "/docker/a", version_1("cpu", 100_000), 2),
        ("/docker/a", "/docker/a", version_1("cpu", -1), 8),
        ("/docker/a/job", "/docker/a", version_1("cpu", -1) | version_1("cpu/job", 100_000), 2),
        ("/pods/a", "/", version_1("cpu", -1) | version_1("cpu/pods", 150_000) | version_1("cpu/pods/a", -1), 3),
        ("/", "/docker/a", version_1("cpu", 100_000), 2),
    ],
)
def test_a_version_1_quota(path, top, files, expected, cores):
    """Beside a version 2 tree that has no controllers, as systemd's hybrid layout has it."""
    groups = f"5:cpuset:/elsewhere\n4:cpu,cpuacct:{path}\n1:name=systemd:/x\n0::/x"
    mounts = [("/", "unified", V2), ("/", "cpuset", "cgroup cgroup rw,cpuset"), (top, "cpu", V1)]
    assert cores(groups, mounts, files | version_1("cpuset", 1)) == expected


def test_a_mount_point_with_a_space(cores):
    assert cores("0::/", [("/", "my groups", V2)], {"my groups/cpu.max": "200 100"}) == 2


@pytest.mark.parametrize(("groups", "quota"), [("nonsense", "1 1"), ("0::/", ""), ("0::/", "5 0")])
def test_what_cannot_be_read_sets_no_limit(groups, quota, cores):
    assert cores(groups, [("/", "fs", V2)], {"fs/cpu.max": quota}) == 8
    assert cores("0::/", [], {}) == 8


def test_a_system_without_cgroups(cores, tmp_path):
    assert usable_cores(tmp_path) == 8
