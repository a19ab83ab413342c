"""Every writer leaves a whole file or the old one, and treats links, modes and pipes as `open` does."""

import contextlib
import errno
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from dataset_scenes import SIZE, shapes
from isolation import in_own_process
from model_files import OFF
from pyraster.cli import main

resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """The tests that change limits have processes of their own, which start here too."""
    monkeypatch.chdir(tmp_path)


def noise(size=48):
    background = np.random.default_rng(1).integers(0, 256, (size, size, 3), np.uint8)
    return pr.render(pr.Mesh(pr.shapes.box()), None, size, size, background=background)


@contextlib.contextmanager
def files_of_at_most(size):
    """Makes a longer write fail, as a full disk would."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # Python 3.11 does not notice a short write of a .pyc file. A module first imported under the limit, here or in
        # a child, would then be broken for every later process.
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def cut_points(name):
    size = Path(name).stat().st_size
    return [size - 1, max(size - 2000, size // 2), 10]


@in_own_process
def test_a_short_write_is_an_error_in_every_format():
    frame, page = noise(), pr.capture(pr.Mesh(pr.shapes.box()), None, 16, 16)
    suffixes = "png jpg webp gif bmp tif tga ppm pcx sgi dds im ico jp2 pdf eps npy npz"
    for save, name in [*((frame.save, f"a.{suffix}") for suffix in suffixes.split()), (page.save, "a.html")]:
        save(name)
        before = contents()
        for size in cut_points(name)[name == "a.html" :]:  # the page holds timings, so its length varies a little
            with files_of_at_most(size), pytest.raises(OSError) as caught:
                save(name)
            assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, name)
            assert contents() == before


@pytest.mark.parametrize("suffix", ["gif", "webp", "mp4"])
@in_own_process
def test_a_short_write_of_a_film_is_an_error(suffix):
    if suffix == "mp4":
        pytest.importorskip("imageio_ffmpeg")
    Path("a.off").write_bytes(OFF)
    line = f"render a.off --turntable --frames 4 --size 64 -o a.{suffix}".split()
    assert main(line) == 0
    before = contents()
    for size in cut_points(f"a.{suffix}"):
        with files_of_at_most(size):
            assert main(line) == 1
        assert contents() == before


@in_own_process
def test_a_short_write_leaves_no_cut_file_in_a_dataset():
    pr.dataset.generate(shapes, 1, "whole", **SIZE)
    whole = {path.relative_to("whole"): data for path, data in contents().items()}
    for size in {len(data) - 1 for data in whole.values()}:
        with files_of_at_most(size), pytest.raises((OSError, pr.dataset.SampleError), match="File too large"):
            pr.dataset.generate(shapes, 1, f"{size}", **SIZE)
        left = {path.relative_to(f"{size}"): data for path, data in contents().items() if path.parts[0] == f"{size}"}
        assert left.items() < whole.items()


def test_the_mode_is_kept_and_a_new_file_gets_the_usual_one():
    Path("usual").touch()
    noise().save("a.png")
    assert Path("a.png").stat().st_mode == Path("usual").stat().st_mode
    for mode in (0o600, 0o666, 0o750):
        Path("a.png").chmod(mode)
        os.utime("a.png", (0, 0))
        noise().save("a.png")
        assert stat.S_IMODE(Path("a.png").stat().st_mode) == mode
        assert Path("a.png").stat().st_mtime > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept():
    Path("a.png").touch()
    os.chown("a.png", 1234, 5678)
    noise().save("a.png")
    assert (Path("a.png").stat().st_uid, Path("a.png").stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_followed(exists):
    Path("store").mkdir()
    if exists:
        Path("store/real").write_bytes(b"old")
    Path("store/step").symlink_to("real")
    Path("a.png").symlink_to("store/step")
    noise().save("a.png")
    assert Path("a.png").is_symlink() and Path("store/step").is_symlink()
    assert np.array_equal(Image.open("store/real"), noise().color)


def test_a_loop_of_links_and_a_folder_are_errors():
    Path("a.png").symlink_to("a.png")
    Path("b.png").mkdir()
    for name in ("a.png", "b.png"):
        with pytest.raises(OSError, match=name):
            noise().save(name)
    assert sorted(path.name for path in Path().iterdir()) == ["a.png", "b.png"]


@in_own_process
def test_a_read_only_file_is_refused():
    frame = noise()
    frame.save("a.png")  # imports what saving needs
    if os.geteuid() == 0:  # root may write to anything
        os.seteuid(65534)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.png")).write_bytes(b"old")
        path.chmod(0o444)
        with pytest.raises(PermissionError, match=r"a\.png"):
            frame.save(path)
        assert [each.read_bytes() for each in Path(folder).iterdir()] == [b"old"]


@pytest.mark.parametrize("suffix", ["png", "tif", "npy"])
def test_a_pipe_gets_the_bytes_of_a_file(suffix):
    pipe = Path(f"pipe.{suffix}")
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)  # the picture fits in the pipe's buffer
    noise(16).save(pipe)
    noise(16).save(f"a.{suffix}")
    with os.fdopen(reader, "rb") as file:
        assert file.read() == Path(f"a.{suffix}").read_bytes()
    assert pipe.is_fifo()


@pytest.mark.parametrize("to_file", [False, True])
def test_the_command_writes_to_standard_output(to_file):
    Path("a.off").write_bytes(OFF)
    line = ["render", "a.off", "--size", "16", "--format", "jpg"]
    assert main(line) == 0
    with Path("captured").open("w+b") as file:
        command = [sys.executable, "-m", "pyraster", *line, "-o", "/dev/stdout"]
        done = subprocess.run(command, stdout=file if to_file else subprocess.PIPE, check=True)
        assert (file.read() if to_file else done.stdout) == Path("a.jpg").read_bytes()
