"""`--edges`, `--smooth`, `--color` and several `--view`s."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import binary_stl


@pytest.fixture
def drawn(command):
    def drawn(geometry, flags):
        Path("a.stl").write_bytes(binary_stl(geometry.positions[geometry.indices]))
        assert command(f"render a.stl {flags}") == (0, [])
        with Image.open("a.png") as image:
            return np.asarray(image.convert("RGBA")).astype(int)

    return drawn


def test_edges_show_a_step_that_is_one_flat_colour_from_above(drawn):
    base, boss = pr.shapes.box((4, 1, 4)), pr.shapes.box(2)
    part = pr.Geometry(np.concatenate([each.positions[each.indices].reshape(-1, 3) for each in (base, boss)]))
    flags = "--view top --orthographic --size 200"
    plain, edged = (drawn(part, flags + more)[100, 20:180, 0] for more in ("", " --edges"))
    assert np.ptp(plain) <= 1
    dark = np.flatnonzero(edged < plain - 30) + 20
    # The base spans 90% of the picture, and the boss half of that.
    assert set(np.unique(np.round((dark + 0.5 - 100) / 5))) == {-9, 9}


def test_smoothing_removes_facets_up_to_its_angle(drawn):
    def largest_step(flags):
        row = drawn(pr.shapes.cylinder(segments=12), f"--view front --orthographic --size 300 {flags}")[150]
        return abs(np.diff(row[row[:, 3] == 255, 0][20:-20])).max()

    assert largest_step("--smooth 29") == largest_step("") > 10  # its faces meet at 30 degrees
    assert largest_step("--smooth 31") < 4


def test_one_colour(drawn):
    red, green, blue, _ = drawn(pr.shapes.sphere(), "--color lime --size 64")[32, 32]
    assert green > 2 * max(red, blue)


@pytest.mark.parametrize("lens", ["--orthographic", ""])
def test_several_views_have_one_scale(drawn, lens):
    sheet = drawn(pr.shapes.box((8, 2, 2)), f"--view front --view right --view top --size 200x100 {lens}")
    assert sheet.shape == (100, 600, 4)
    front, right, top = ((each.max(0).sum(), each.max(1).sum()) for each in np.hsplit(sheet[..., 3] / 255, 3))
    assert front == pytest.approx(top, abs=1) and front[0] == pytest.approx(4 * front[1], abs=4)
    assert right[0] == pytest.approx(right[1], abs=1)
    if lens:
        assert right[1] == pytest.approx(front[1], abs=1) and front[0] == pytest.approx(180, abs=1)


@pytest.mark.parametrize("flags", ["--smooth 200", "--smooth x", "--color nocolour"])
def test_a_bad_value_is_named(command, flags):
    status, lines = command(f"render in/concave.obj {flags}")
    assert status == 2 and flags.split()[0] in lines[-1]
