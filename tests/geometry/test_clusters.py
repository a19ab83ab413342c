"""Clusters stay small wherever the vertices are, and however they got there. Work is counted, not timed."""

import numpy as np
import pytest

import pyraster as pr
from pyraster.geometry import layouts

COUNT = 40_000
CAMERA = pr.PerspectiveCamera(position=(0, 0, 3))
SHAPES = {1: [[0, 0, 0]], 2: [[0, 0, 0], [0.02, 0.01, 0]], 3: [[0, 0, 0], [0.02, 0, 0], [0, 0.02, 0]]}

each_kind = pytest.mark.parametrize("corners", SHAPES, ids=["points", "lines", "triangles"])


def vertices(places, corners):
    return (places[:, None] + SHAPES[corners]).reshape(-1, 3)


def particles(places, corners):
    positions = vertices(places, corners)
    return pr.Mesh(pr.Geometry(positions)) if corners == 3 else (pr.Points, pr.Lines)[corners - 1](positions)


def draw(node, **options):
    return pr.render(node, CAMERA, 512, 512, outputs=("triangle", "depth"), **options)


def on_a_plane(rng, count=COUNT):
    """All at one depth, so that every overlap is a tie."""
    return rng.uniform(-1, 1, (count, 3)) * (1, 1, 0)


def behind_the_camera(rng, count, powers):
    return np.abs(rng.normal(size=(count, 3))) * 10.0 ** rng.uniform(*powers, (count, 1)) + (0, 0, 10)


OTHERS = {
    "one stray": lambda rng: np.array([[1e4, 1e4, 1e4]]),
    "a near stray": lambda rng: np.array([[300.0, 0, 0]]),
    "strays at every scale": lambda rng: behind_the_camera(rng, 500, (1, 25)),
    "a thin halo of as many": lambda rng: behind_the_camera(rng, COUNT, (2, 5)),
    "a second group": lambda rng: rng.uniform(-1, 1, (COUNT, 3)) + np.array([3e3, 0, 0]),
    "a pile of twice as many": lambda rng: np.full((2 * COUNT, 3), 1e4),
}


@each_kind
@pytest.mark.filterwarnings("ignore:a geometry has small patches")
@pytest.mark.parametrize("others", OTHERS)
def test_what_is_far_out_of_sight_adds_little_work(others, corners, rng):
    places = rng.uniform(-1, 1, (COUNT, 3))
    alone = draw(particles(places, corners))
    together = draw(particles(np.vstack([places, OTHERS[others](rng)]), corners))
    assert together.stats.clusters_binned < 1.5 * alone.stats.clusters_binned
    assert ((together.depth > 0) != (alone.depth > 0)).mean() < 0.01


def uneven_cloud(rng):
    """Knots within knots, a pile in one place, and strays."""
    knots = [rng.normal(size=3) * size + rng.normal(size=(30_000, 3)) * size / 50 for size in (1, 1e-3, 1e-7, 1e-12)]
    return rng.permutation(np.vstack([*knots, np.zeros((20_000, 3)), behind_the_camera(rng, 300, (1, 25))]))


@pytest.mark.filterwarnings("ignore:a geometry has small patches")
def test_every_point_of_an_uneven_cloud_is_drawn_once():
    """A grid of points, one for each pixel, at depths that leave most of them crowded in a few cells."""
    rng, grid = np.random.default_rng(0), np.mgrid[:256, :256].reshape(2, -1).T
    order = rng.permutation(len(grid))
    depths = rng.choice([1, 1e7, 1e12, 1e20], len(grid), p=[0.6, 0.3, 0.09, 0.01])
    positions = np.column_stack([grid[order, 1] - 127.5, 127.5 - grid[order, 0], -depths])
    camera = pr.OrthographicCamera(256, near=0.5, far=1e21)
    frame = pr.render(pr.Points(positions, size=1), camera, 256, 256, outputs=("triangle",))
    assert np.array_equal(frame.triangle.ravel()[order], np.arange(len(grid)))


@pytest.mark.filterwarnings("ignore:a geometry has small patches")
def test_an_uneven_cloud_has_the_same_clusters_everywhere(each_isa, rng):
    cloud = uneven_cloud(rng)
    results = each_isa(lambda: [draw(pr.Points(cloud), threads=count).triangle.tobytes() for count in (1, 3)])
    assert len({picture for pictures in results for picture in pictures}) == 1


@each_kind
@pytest.mark.parametrize("share", [1, 0.02])
def test_particles_that_have_mixed_are_drawn_as_new_ones(corners, share, rng):
    places = on_a_plane(rng)
    node = particles(places, corners)
    draw(node)
    places = np.where(rng.random((COUNT, 1)) < share, on_a_plane(rng), places)
    node.geometry.update(positions=vertices(places, corners))
    moved, new = draw(node), draw(particles(places, corners))
    assert moved.stats.clusters_binned == new.stats.clusters_binned
    assert np.array_equal(moved.triangle, new.triangle)


@pytest.mark.parametrize(("corners", "count"), [(1, COUNT), (2, COUNT), (3, layouts.SMALL_MESH)])
def test_ties_after_a_small_move_fall_as_in_a_new_geometry(corners, count, rng):
    places = on_a_plane(rng, count)
    node = particles(places, corners)
    draw(node)
    places += on_a_plane(rng, count) / 100
    node.geometry.update(positions=vertices(places, corners))
    assert np.array_equal(draw(node).triangle, draw(particles(places, corners)).triangle)


def test_a_large_mesh_forgets_what_was_drawn_and_the_updates_between(rng):
    start = on_a_plane(rng)
    nudged, last, mixed = start + on_a_plane(rng) / 100, start + on_a_plane(rng) / 100, on_a_plane(rng)
    pictures = set()
    for history in [], [start], [nudged], [mixed], [start, mixed, nudged]:
        node = particles(start, 3)
        for places in [*history, last]:
            node.geometry.update(positions=vertices(places, 3))
            frame = draw(node)
        pictures.add(frame.triangle.tobytes())
    assert len(pictures) == 1


def test_a_large_mesh_that_bends_is_clustered_once(monkeypatch):
    made, make = [], layouts.Layout
    monkeypatch.setattr(layouts, "Layout", lambda *arguments: made.append(1) or make(*arguments))
    ball = pr.shapes.sphere(1, 100, 100)
    mesh, rest = pr.Mesh(ball), ball.positions
    for positions in rest, rest * 1000 + 5, rest * (1, 0.3, 2), rest + 0.3 * np.sin(4 * rest[:, ::-1]):
        ball.update(positions=positions)
        draw(mesh)
    assert len(made) == 1


def test_a_large_mesh_that_starts_in_one_place_is_clustered_where_it_goes(rng):
    places, node = on_a_plane(rng), pr.Mesh(pr.Geometry(np.zeros((3 * COUNT, 3))))
    draw(node)
    node.geometry.update(positions=vertices(places, 3))
    assert draw(node).stats.clusters_binned == draw(particles(places, 3)).stats.clusters_binned
