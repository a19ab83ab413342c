"""Fields as colours, against matplotlib."""

import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

import pyraster as pr

FRONT = pr.OrthographicCamera(1, position=(0, 0, 2))


def matplotlibs(values, name, limits=(None, None)):
    return matplotlib.colormaps.get_cmap(name)(Normalize(*limits)(values), bytes=True)[..., :3]


def ramp(low, high, *arguments, **options):
    sheet = pr.shapes.plane()
    sheet.update(attributes={"field": np.where(sheet.positions[:, 0] < 0, low, high)}, colors="red")
    return pr.Mesh(sheet, pr.ScalarMaterial("field", *arguments, **options))


@pytest.mark.parametrize("name", ["viridis", "plasma", "inferno", "magma", "gray", "coolwarm", "viridis_r", "tab10"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize("limits", [None, (-30, 70.5), (5, 5)])
def test_colormap_equals_matplotlibs(name, dtype, limits):
    values = np.random.default_rng(0).normal(0, 60, (50, 40)).astype(dtype)
    found = pr.colormap(values, name, limits=limits)
    assert found.dtype == np.uint8 and (found == matplotlibs(values, name, limits or (None, None))).all()


def test_values_that_are_not_finite():
    assert pr.colormap([np.nan, -np.inf, 1, 3, np.inf], "gray")[:, 0].tolist() == [0, 0, 0, 255, 255]
    assert pr.colormap([]).shape == (0, 3)


def test_the_built_in_maps_need_no_matplotlib():
    script = (
        "import sys; sys.modules['matplotlib'] = None; import pyraster as pr; pr.colormap(1); pr.colormap(1, 'jet')"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "'jet' needs the matplotlib extra" in error.splitlines()[-1]


@pytest.mark.parametrize("name", ["viridis", "tab10", matplotlib.colormaps["turbo"]])
@pytest.mark.parametrize(("low", "high", "limits"), [(-2, 6, None), (-2, 6, (0, 4)), (1e6, 1e6 + 1, None)])
def test_each_pixel_has_the_colour_of_its_own_value(name, low, high, limits):
    color = pr.render(ramp(low, high, name, limits=limits, lit=False), FRONT, 512, 512).color
    values = low + (high - low) * (np.arange(512) + 0.5) / 512
    np.testing.assert_array_equal(color[200, :, :3], matplotlibs(values, name, limits or (low, high)))


def test_lit_it_is_a_matt_surface_of_that_colour():
    mesh = ramp(3, 3, limits=(0, 4))
    plain = pr.Mesh(pr.shapes.plane(), pr.LambertMaterial(pr.colormap(3, limits=(0, 4))))
    assert abs(pr.render(mesh, FRONT).color - pr.render(plain, FRONT).color.astype(int)).max() <= 1


def test_new_values_and_settings_show():
    mesh = ramp(0, 1, "gray", lit=False)

    def ends():
        return pr.render(mesh, FRONT, 512, 512).color[9, [0, -1], 0].tolist()

    assert ends() == [0, 255]
    mesh.geometry.update(attributes={"field": -5 * mesh.geometry.attributes["field"]})
    assert ends() == [255, 0]
    mesh.material.limits, mesh.material.colormap = (-9, -8), "viridis"
    assert ends() == [253, 253]


def test_points_and_lines_show_fields_too():
    material, field = pr.ScalarMaterial("field", "gray", lit=False), {"field": [0, 1]}
    ends = [(-0.25, 0.01, 0), (0.25, 0.01, 0)]
    points = pr.Points(pr.Geometry.points(ends, attributes=field), size=4, material=material)
    lines = pr.Lines(pr.Geometry.lines(ends, attributes=field), width=4, material=material)
    assert pr.render(points, FRONT, 16, 16).color[8, [4, 11], 0].tolist() == [0, 255]
    assert pr.render(lines, FRONT, 16, 16).color[8, [4, 11], 0].tolist() == [16, 240]


def test_a_missing_or_wide_attribute_is_named():
    mesh = pr.Mesh(pr.shapes.box(), pr.ScalarMaterial("heat"))
    with pytest.raises(ValueError, match="'heat', but the geometry has none"):
        pr.render(mesh)
    mesh.geometry.update(attributes={"heat": mesh.geometry.positions})
    with pytest.raises(ValueError, match="one number for each vertex"):
        pr.render(mesh)


def test_matplotlib_can_draw_the_bar():
    mesh, figure = ramp(-2, 6, "magma"), Figure()
    bar = figure.colorbar(mesh.material.mappable(mesh.geometry), ax=figure.subplots())
    assert (bar.vmin, bar.vmax, bar.cmap.name) == (-2, 6, "magma")


@pytest.mark.parametrize(("low", "high", "ticks"), [(0, 1, np.arange(6) / 5), (-13, 22, np.arange(-10, 21, 10))])
def test_our_bar_has_the_colours_and_a_tick_at_each_round_value(low, high, ticks):
    bar = pr.effects.ColorBar(ramp(low, high), "K", halo=None, color="red")
    color = pr.render(pr.Scene(), width=300, height=500, effects=[bar]).color
    is_solid, is_red = color[..., 3] == 255, (color == (255, 0, 0, 255)).all(-1)
    columns = np.flatnonzero((is_solid & ~is_red).sum(0) == 300)
    np.testing.assert_array_equal(
        color[399:99:-1, columns[0], :3], matplotlibs(np.arange(300) + 0.5, "viridis", (0, 300))
    )
    rows = np.flatnonzero(is_red[:, columns[-1] + 2 : columns[-1] + 6].all(1))
    np.testing.assert_allclose(high - (rows[::-1] - 100) / 299 * (high - low), ticks, atol=(high - low) / 299)
    assert all(color[row - 5 : row + 5, columns[-1] + 9 :, 3].any() for row in rows)
