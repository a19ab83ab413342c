"""Over a folder, models are read, drawn and written side by side, and nothing shows it but the time."""

import gc
import threading
import weakref
from pathlib import Path

import pytest

import pyraster as pr
from pyraster.cli import drawing, main

TRIANGLE = "v 0 0 0\nv {} 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for number in range(6):
        Path(f"in/{number}.obj").write_text(TRIANGLE.format(number + 1))


def render(threads, output="out"):
    return main(["render", "in", "-o", output, "--size", "24", "--threads", str(threads), "--outputs", "depth"])


def test_pictures_and_messages_are_those_of_one_thread(folder, capsys):
    for number in (0, 2, 5):
        Path(f"in/{number}.obj").write_text(f"mtllib missing{number}.mtl\nusemtl a\n" + TRIANGLE.format(1))
    Path("in/3.obj").write_text("f 1 2 3\n")
    Path("out/1.png").mkdir(parents=True)  # so that writing fails
    results = []
    for threads in (1, 4):
        status, pictures = render(threads), [path for path in Path("out").iterdir() if path.is_file()]
        results.append((status, capsys.readouterr().err, {path: path.read_bytes() for path in pictures}))
        for path in pictures:
            path.unlink()
    assert results[0] == results[1]
    status, messages, pictures = results[0]
    assert status == 1 and len(pictures) == 8 and messages.endswith("2 of 6 models failed\n")
    places = [messages.index(word) for word in ("missing0", "1.png", "missing2", "3.obj", "missing5")]
    assert places == sorted(places)


def test_the_three_steps_overlap(folder, monkeypatch):
    """Writing the first, drawing the second and reading the third each wait for the others to have begun."""
    meeting = threading.Barrier(3, timeout=60)

    def meet(owner, name, call):
        real, calls = getattr(owner, name), iter(range(100))

        def waiting(*arguments, **options):
            if next(calls) == call:
                meeting.wait()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, waiting)

    meet(drawing, "_write_stills", 0), meet(pr, "render", 1), meet(pr, "load", 2)
    assert render(2) == 0


def test_no_thread_is_needed(folder, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert render(2) == 0 and len(list(Path("out").iterdir())) == 12


def test_an_interruption_leaves_only_whole_pictures(folder, monkeypatch):
    real, calls = pr.render, iter(range(100))

    def interrupted(*arguments, **options):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    monkeypatch.setattr(pr, "render", interrupted)
    assert render(2) == 130
    assert sorted(path.name for path in Path("out").iterdir()) == ["0.depth.png", "0.png", "1.depth.png", "1.png"]


def test_a_model_is_freed_without_the_collector(folder, monkeypatch):
    load, alive, counts = pr.load, weakref.WeakSet(), []

    def counting_load(*arguments, **options):
        counts.append(len(alive))
        alive.add(model := load(*arguments, **options))
        return model

    monkeypatch.setattr(pr, "load", counting_load)
    gc.disable()
    try:
        assert render(2) == 0
    finally:
        gc.enable()
    assert counts == [0, 1, 1, 1, 1, 1]
