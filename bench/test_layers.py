"""Deep stacks of blended and cut-out surfaces. Compare the times within each group."""

import numpy as np
import pytest

import pyraster as pr


def looking_from(*position):
    camera = pr.PerspectiveCamera(position=position)
    camera.look_at((0, 0, 0))
    return camera


def squares(rng, count, spread, half_side):
    """Squares that face every way, as one geometry."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    axes = np.linalg.qr(rng.normal(size=(count, 3, 3)))[0][:, :2]
    positions = rng.normal(0, spread, (count, 1, 3)) + half_side * corners @ axes
    indices = np.arange(count)[:, None] * 4 + [0, 1, 2, 0, 2, 3]
    return pr.Geometry(positions.reshape(-1, 3), indices.reshape(-1, 3), uvs=np.tile((corners + 1) / 2, (count, 1)))


@pytest.mark.benchmark(group="100,000 translucent points, 1280x720")
@pytest.mark.parametrize("distance", [3, 30, 300, 3000])
def test_translucent_points(benchmark, distance):
    """From afar they should take at most 3 times as long as from near."""
    rng = np.random.default_rng(0)
    positions, colors = rng.uniform(-1, 1, (100_000, 3)), rng.random((100_000, 3))
    cloud = pr.Points(positions, colors=colors, size=2, material=pr.UnlitMaterial(opacity=0.3))
    benchmark(pr.render, cloud, looking_from(0, 0, distance), 1280, 720)


@pytest.mark.benchmark(group="crossing blended sheets, 320x240")
@pytest.mark.parametrize("count", [10, 100, 1000])
def test_crossing_sheets(benchmark, count):
    """Ten times as many should take at most 14 times as long."""
    material = pr.UnlitMaterial("teal", opacity=0.05, side="both")
    sheets = pr.Mesh(squares(np.random.default_rng(0), count, 0.05, 1), material)
    benchmark(pr.render, sheets, looking_from(0, 0, 3), 320, 240)


@pytest.mark.benchmark(group="a bush of 5,000 leaves, 1280x720")
@pytest.mark.parametrize(("samples", "shadows"), [(1, False), (4, False), (1, True)])
@pytest.mark.parametrize("alpha_mode", ["opaque", "mask"])
def test_cut_out_leaves(benchmark, alpha_mode, samples, shadows):
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    leaf = np.full((128, 128, 4), (60, 140, 50, 0), np.uint8)
    leaf[..., 3] = 255 * (np.hypot(1.5 * x, y) < 1)
    material = pr.LambertMaterial(texture=pr.Texture(leaf), alpha_mode=alpha_mode, side="both")
    scene, camera = pr.Scene(ambient=0.2), looking_from(0, 1, 5)
    bush = scene.add(pr.Mesh(squares(np.random.default_rng(0), 5000, 0.8, 0.15), material))
    scene.add(pr.DirectionalLight(position=(2, 4, 3), shadows=shadows)).look_at((0, 0, 0))

    def swaying():  # so that no shadow map is kept
        bush.position = bush.position[0] + 1e-3, 0, 0
        return pr.render(scene, camera, 1280, 720, samples=samples)

    benchmark(swaying)
