"""Thin triangles, small points and small triangles through a lens have rasterizers of their own, for opaque materials
only. A blended material of full alpha takes the general ones, and must give the same bytes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyraster as pr

WIDTH, HEIGHT = 203, 141
PIXELS = pr.OrthographicCamera(HEIGHT, position=(0, 0, 50))  # a unit is a pixel


def assert_alike(node, each_isa, samples, camera=PIXELS):
    def draw(alpha_mode):
        node.material = pr.UnlitMaterial(alpha_mode=alpha_mode, side=node.material.side)
        return pr.render(node, camera, WIDTH, HEIGHT, outputs=("linear", "depth", "triangle"), samples=samples)

    expected = draw("blend")
    assert (expected.triangle >= 0).sum() > 300
    for frame in each_isa(lambda: draw("opaque")):
        assert_array_equal(frame.triangle, expected.triangle)
        assert_array_equal(frame.depth, expected.depth)
        assert_array_equal(frame.linear, expected.linear)


def slivers(rng, length, count=300):
    """In every direction, with many that run exactly along a row, a column or a diagonal, or end square."""
    angles = np.where(rng.random(count) < 0.4, rng.integers(8, size=count) * np.pi / 4, rng.uniform(0, 7, count))
    along = np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
    lengths = rng.uniform(0.3, 1, (count, 3, 1)) * length * [[-1], [1], [1]]
    lengths[::2, 2] = lengths[::2, 1]
    widths = rng.uniform(-1, 1, (count, 3, 1)) * rng.choice([0.05, 1, 4], (count, 1, 1))
    corners = rng.uniform(-110, 110, (count, 1, 2)) + lengths * along + widths * along[..., ::-1] * (1, -1)
    corners[::3] = np.round(corners[::3] * 2) / 2  # on pixels' centres and edges, where the tie rule decides
    return np.dstack([corners, rng.integers(-20, 20, (count, 3))]).reshape(-1, 3)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("side", ["both", "front"])
@pytest.mark.parametrize("length", [60, 400, 14_000, 1e6])
def test_thin_triangles(length, side, samples, seed, each_isa):
    mesh = pr.Mesh(pr.Geometry(slivers(np.random.default_rng(seed), length)), pr.UnlitMaterial(side=side))
    assert_alike(mesh, each_isa, samples)


@pytest.mark.parametrize("width", [0.3, 1, 5.9])
def test_long_lines_in_perspective(width, seed, each_isa):
    lines = pr.Lines(np.random.default_rng(seed).normal(size=(120, 3)) * 3, width=width, material=pr.UnlitMaterial())
    assert_alike(lines, each_isa, 1, pr.PerspectiveCamera(position=(0, 0, 4)))


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("size", [0.4, 1, 1.5, 2, 3])
def test_small_points(size, samples, seed, each_isa):
    rng = np.random.default_rng(seed)
    positions = rng.uniform(-1, 1, (20_000, 3)) * (110, 80, 60)  # some are behind the camera
    positions[::2] = np.round(positions[::2] * (2, 2, 0.05)) / (2, 2, 0.05)  # ties, in coverage and in depth
    assert_alike(pr.Points(positions, size=size, material=pr.UnlitMaterial()), each_isa, samples)


def calibrated(focal_length, distortion):
    """Without the distortion, a unit at z = 0 would be a pixel."""
    K = [[focal_length, 0, (WIDTH - 1) / 2], [0, focal_length, (HEIGHT - 1) / 2], [0, 0, 1]]
    return pr.CalibratedCamera(K, WIDTH, HEIGHT, t=(0, 0, focal_length), distortion=distortion)


LENSES = {
    "too weak to move a sample": calibrated(128, (1e-7, 0, 0, 0)),
    "barrel": calibrated(128, (-0.3, 0.05, 0.01, -0.01)),
    "pincushion": calibrated(128, (4, 0, 0, 0)),
    "fisheye": pr.FisheyeCamera([[60, 0, 101], [0, 60, 70], [0, 0, 1]], WIDTH, HEIGHT, t=(0, 0, 10)),
    "panorama": pr.EquirectangularCamera(position=(0, 0, 10)),
}


@pytest.mark.parametrize(("side", "samples"), [("both", 1), ("front", 4)])
@pytest.mark.parametrize("lens", LENSES)
def test_small_triangles_through_a_lens(lens, side, samples, seed, each_isa):
    rng = np.random.default_rng(seed)
    sizes = np.geomspace(0.3, 45, 3000) * np.where(np.arange(3000) % 10, 0.2, 1)  # a few are too large for it
    corners = rng.uniform(-1, 1, (3000, 1, 3)) * (110, 80, 5) + sizes[:, None, None] * rng.uniform(-1, 1, (3000, 3, 3))
    corners[::2] = np.round(corners[::2]) * (1, 1, 0)  # on pixels' centres, where the tie rule decides
    mesh = pr.Mesh(pr.Geometry(corners.reshape(-1, 3)), pr.UnlitMaterial(side=side))
    assert_alike(mesh, each_isa, samples, LENSES[lens])


@pytest.mark.parametrize("lens", LENSES)
def test_points_and_lines_through_a_lens(lens, seed, each_isa):
    rng = np.random.default_rng(seed)
    ends = rng.uniform(-1, 1, (2000, 1, 3)) * (110, 80, 5) + rng.normal(0, 4, (2000, 2, 3))
    assert_alike(pr.Points(ends[:, 0], size=2, material=pr.UnlitMaterial()), each_isa, 1, LENSES[lens])
    assert_alike(pr.Lines(ends.reshape(-1, 3), width=2, material=pr.UnlitMaterial()), each_isa, 1, LENSES[lens])
