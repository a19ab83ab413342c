import os

import pytest

from pyraster._native.cores import usable_cores


@pytest.mark.parametrize(
    ("text", "expected"),
    [("max 100000\n", 8), ("150000 100000\n", 2), ("10000 100000\n", 1), ("9000000 100000\n", 8), (None, 8)],
)
def test_a_containers_quota_limits_the_threads(text, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(8)), raising=False)
    if text:
        (tmp_path / "cpu.max").write_text(text)
    assert usable_cores(tmp_path / "cpu.max") == expected
