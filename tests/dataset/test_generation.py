import functools
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import pyraster as pr
from dataset_scenes import SIZE, contents, failing_at_3_and_5, logged, shapes
from pyraster.dataset import Sample, SampleError, executors, generate, sample_writer

forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")


def recording(calls):
    def make(index, rng):
        calls.append(index)
        return shapes(index, rng)

    return make


def test_each_sample_has_its_own_generator(tmp_path):
    pr.dataset.generate(lambda _, rng: Sample(pr.Scene(), None, rng.random()), 3, tmp_path, seed=9, **SIZE)
    drawn = [json.loads(path.read_text())["metadata"] for path in sorted(tmp_path.glob("samples/*"))]
    assert drawn == [np.random.default_rng([9, index]).random() for index in range(3)]


@pytest.mark.parametrize(
    "executor",
    [
        functools.partial(ThreadPoolExecutor, 3),
        functools.partial(ProcessPoolExecutor, 2, multiprocessing.get_context("spawn")),
    ],
    ids=["threads", "spawn"],
)
def test_bytes_do_not_depend_on_the_executor(tmp_path, reference, executor):
    with executor() as pool:
        generate(shapes, 12, tmp_path, executor=pool, **SIZE)
        assert pool.submit(abs, -1).result() == 1
    assert contents(tmp_path) == reference(12)


@forks
def test_a_closure_runs_in_several_processes(tmp_path, reference):
    generate(lambda index, rng: logged(tmp_path, 0.02, index, rng), 12, tmp_path / "set", threads=3, **SIZE)
    assert contents(tmp_path / "set") == reference(12)
    assert len({path.name.split("-")[1] for path in tmp_path.glob("*-*")} - {str(os.getpid())}) > 1


def test_workers_render_on_one_thread_unless_told(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(sample_writer, "render", lambda *a, **k: seen.append(k["threads"]) or pr.render(*a, **k))
    with ThreadPoolExecutor(2) as pool:
        generate(shapes, 2, tmp_path, executor=pool, **SIZE)
        generate(shapes, 3, tmp_path, executor=pool, threads=4, **SIZE)
    assert seen == [1, 1, 4]


def test_tasks_in_flight_are_bounded(tmp_path):
    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            peaks.append(sum(not future.done() for future in futures))
            return futures[-1]

    futures, peaks = [], []
    with Counting(2) as pool:
        generate(shapes, 60, tmp_path, executor=pool, **SIZE)
    assert len(futures) > 4 >= max(peaks)


def test_a_rerun_makes_only_what_is_missing_or_damaged(tmp_path, reference):
    generate(shapes, 8, tmp_path, **SIZE)
    (tmp_path / "images/00000001.png").unlink()
    (tmp_path / "arrays/00000002.npz").write_bytes(b"")
    (tmp_path / "samples/00000004.json").write_bytes(b'{"index')
    (tmp_path / "images/.0123456789abcdef.partial").write_bytes(b"half")
    calls = []
    generate(recording(calls), 12, tmp_path, threads=1, **SIZE)
    assert calls == [1, 2, 4, 8, 9, 10, 11]
    assert contents(tmp_path) == reference(12)


def damaged(value):
    """Copies of parsed JSON, each with one key removed or one value replaced by one of another form."""
    yield from (other for other in ([], {}, [[]], -1.5, True) if type(other) is not type(value))
    if isinstance(value, dict):
        for key in value:
            yield {name: each for name, each in value.items() if name != key}
            if key not in ("metadata", "distortion", "near", "far", "category"):  # these take several forms
                yield from ({**value, key: other} for other in damaged(value[key]))
    elif isinstance(value, list) and isinstance(value[-1], dict):
        yield from ([*value[:-1], other] for other in damaged(value[-1]))
    elif isinstance(value, list):
        yield from (value[1:], [None] * len(value))


def test_any_damaged_record_is_made_again(tmp_path):
    settings = {**SIZE, "categories": ["cube", "ball"], "threads": 1}
    generate(shapes, 2, tmp_path, **settings)
    before, path = contents(tmp_path), tmp_path / "samples/00000001.json"
    record = json.loads(path.read_bytes())
    assert record["objects"][-1]["area"]
    changes = [{"category": "cone"}, {"category": ["ball"]}, {"mask": None}, {"bbox": [float("nan")] * 4}, {"area": -1}]
    records = [{"files": []}, {"files": {}}, {**record, "width": 7}, *damaged(record)]
    records += [{**record, "objects": [{**record["objects"][-1], **change}]} for change in changes]
    texts = [b"", b"\0" * 500, b"\xff\xfe{", b"[" * 100_000, before["samples/00000000.json"]]
    for text in texts + [json.dumps(each).encode() for each in records]:
        path.write_bytes(text)
        calls = []
        generate(recording(calls), 2, tmp_path, **settings)
        assert calls == [1] and contents(tmp_path) == before, text


def test_a_record_may_have_more_keys_and_be_laid_out_otherwise(tmp_path):
    generate(shapes, 1, tmp_path, **SIZE)
    path, calls = tmp_path / "samples/00000000.json", []
    path.write_text(json.dumps({**json.loads(path.read_bytes()), "checked": True}, indent=2), encoding="utf-8-sig")
    generate(recording(calls), 1, tmp_path, **SIZE)
    assert calls == []


def test_a_lower_count_loses_nothing(tmp_path, reference):
    generate(shapes, 12, tmp_path, **SIZE)
    generate(shapes, 5, tmp_path, **SIZE)
    assert contents(tmp_path) == reference(12)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"tag": "v2"},
        {"categories": ["ball", "cube"]},
        {"width": 50},
        {"samples": 4},
        {"outputs": ["color"]},
        {"exposure": 2},
        {"tone_mapping": "aces"},
        {"background": np.ones((32, 48, 3), np.uint8)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_are_refused(tmp_path, change):
    first = {**SIZE, "categories": ["cube", "ball"], "background": np.zeros((32, 48, 3), np.uint8)}
    generate(shapes, 1, tmp_path, **first)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"was made with {next(iter(change))}="):
        generate(shapes, 2, tmp_path, **{**first, **change})
    assert contents(tmp_path) == before


def test_the_same_settings_written_otherwise_resume(tmp_path):
    generate(shapes, 1, tmp_path, categories=["cube", "ball"], background="white", **SIZE)
    calls = []
    same = {"samples": np.int64(1), "outputs": ["instance", "color", "depth"], "background": (1.0, 1.0, 1.0)}
    generate(recording(calls), 2, tmp_path, categories={"ball": 2, "cube": 1}, **same, **SIZE)
    assert calls == [1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("dataset.json", '{"format": "pyraster-dataset", "version": 2}', "format version 2"),
        ("dataset.json", "[]", "not written by pyraster"),
        ("dataset.json", "{", "damaged"),
        ("annotations.json", "mine", "no dataset.json"),
    ],
)
def test_a_foreign_folder_is_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        generate(shapes, 1, tmp_path, **SIZE)
    assert contents(tmp_path) == {name: text.encode()}


@pytest.mark.parametrize("threads", [1, 2])
def test_failures_are_reported_by_index_and_the_rest_is_kept(tmp_path, reference, threads):
    with pytest.raises(SampleError, match=r"(?s)sample 3 failed \(as did 5\).*failing_at_3_and_5.*no such") as caught:
        generate(failing_at_3_and_5, 12, tmp_path, threads=threads, **SIZE)
    assert isinstance(caught.value.__cause__, KeyError)
    assert pickle.loads(pickle.dumps(caught.value)).index == 3
    calls = []
    generate(recording(calls), 12, tmp_path, threads=1, **SIZE)
    assert calls == [3, 5]
    assert contents(tmp_path) == reference(12)


def test_a_function_that_always_fails_is_given_up(tmp_path):
    with pytest.raises(SampleError, match="must return a Sample") as caught:
        generate(lambda index, rng: pr.Scene(), 1_000_000, tmp_path, **SIZE)
    assert len(caught.value.failures) < 1000


def test_an_error_that_does_not_pickle_is_reported(tmp_path):
    def make(index, rng):
        raise RuntimeError("stuck", threading.Lock())

    with pytest.raises(SampleError, match="stuck"):
        generate(make, 2, tmp_path, threads=2, **SIZE)


@forks
def test_a_worker_that_dies_is_reported(tmp_path):
    with pytest.raises(SampleError, match="was lost") as caught:
        generate(lambda i, rng: os._exit(1) if i == 6 else shapes(i, rng), 400, tmp_path, threads=2, **SIZE)
    assert 6 in caught.value.failures


@forks
def test_a_killed_run_leaves_no_worker_and_resumes(tmp_path, reference):
    script = (
        "import functools, sys; from dataset_scenes import *; "
        "pr.dataset.generate(functools.partial(logged, sys.argv[1], 0.1), 999, sys.argv[1] + '/set', threads=2, **SIZE)"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], env=environment, stdout=subprocess.PIPE) as run:
        while len(list(tmp_path.glob("*-*"))) < 4 and run.poll() is None:
            time.sleep(0.01)
        run.kill()
        run.communicate(timeout=60)  # the pipe stays open while any worker lives
    assert not (tmp_path / "set/annotations.json").exists()
    generate(shapes, 24, tmp_path / "set", **SIZE)
    assert contents(tmp_path / "set") == reference(24)


@forks
def test_no_python_thread_runs_at_a_fork_and_nothing_warns(tmp_path):
    """Python warns from 3.12 on. A render and an earlier progress bar are what would leave threads behind."""
    script = (
        "import sys, threading; from dataset_scenes import *; "
        "os.register_at_fork(before=lambda: print(threading.active_count(), flush=True)); "
        "pr.render(pr.Mesh(pr.shapes.box()), threads=2); "
        "[pr.dataset.generate(shapes, count, sys.argv[1], threads=2, width=8, height=8) for count in (2, 4)]"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-W", "always", "-c", script, tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1"] * 4 and "Warning" not in done.stderr


@pytest.mark.parametrize(("platform", "expected"), [("win32", 61), ("darwin", 128)])
def test_windows_gets_no_more_workers_than_it_allows(platform, expected, monkeypatch):
    monkeypatch.setattr(executors, "_own_pool", lambda writer, processes, method: (processes, method))
    monkeypatch.setattr(executors, "_can_spawn", lambda writer: True)
    monkeypatch.setattr(executors, "sys", types.SimpleNamespace(platform=platform))
    assert executors.start_workers(None, None, 128) == (expected, "spawn")


def test_progress_is_shown(tmp_path, capsys):
    generate(shapes, 3, tmp_path, width=8, height=8)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"count": -1}, ValueError, "count"),
        ({"make_sample": None}, TypeError, "make_sample"),
        ({"seed": 1.5}, TypeError, "seed"),
        ({"executor": ThreadPoolExecutor}, TypeError, "executor"),
        ({"categories": {"cube", "ball"}}, TypeError, "order"),
        ({"categories": ["cube", "cube"]}, ValueError, "repeat"),
        ({"categories": {"cube": 1, "ball": 1}}, ValueError, "repeat"),
        ({"outputs": ["colour"]}, ValueError, "outputs"),
        ({"widht": 3}, TypeError, "widht"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, arguments, error, message):
    with pytest.raises(error, match=message):
        generate(**{"make_sample": shapes, "count": 1, "folder": tmp_path / "set", **arguments})
    assert not (tmp_path / "set").exists()


def test_a_lambda_cannot_go_to_a_process_pool(tmp_path):
    with ProcessPoolExecutor(1) as pool, pytest.raises(TypeError, match="top level"):
        generate(lambda index, rng: shapes(index, rng), 1, tmp_path, executor=pool, **SIZE)
