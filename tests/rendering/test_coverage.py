"""Which samples a triangle covers: the top-left rule exactly, and each sample once where triangles share an edge."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import ConvexHull, Delaunay

import pyraster as pr
from reference import SAMPLES, covers

WIDTH, HEIGHT = 128, 128  # powers of two, so that float32 carries a subpixel to the screen exactly


def on_screen(corners, material, samples, face_colors=None):
    """Draws triangles given in 256ths of a pixel, each nearer than the one before."""
    flat = (corners / 256 - (WIDTH / 2, HEIGHT / 2)) * (1, -1)
    z = np.repeat(np.linspace(-2, -1, len(corners)), 3)
    geometry = pr.Geometry(np.float32(np.column_stack([flat.reshape(-1, 2), z])), face_colors=face_colors)
    camera = pr.OrthographicCamera(HEIGHT)
    return pr.render(
        pr.Mesh(geometry, material), camera, WIDTH, HEIGHT, samples=samples, outputs=("linear", "triangle")
    )


def on_a_grid(rng, step):
    """Triangles from 4,000 pixels across down to 1. A coarse grid puts many samples exactly on edges and corners."""
    sizes = 256 * np.geomspace(2000, 1, 40)[:, None, None]
    corners = rng.uniform(0, 256 * WIDTH, (40, 1, 2)) + sizes * rng.uniform(-1, 1, (40, 3, 2))
    corners[::3, 1, 0], corners[::4, 2, 1] = corners[::3, 0, 0], corners[::4, 0, 1]  # upright and level edges
    return np.int64(corners / step) * step


@pytest.mark.parametrize("step", [1, 16, 128])
@pytest.mark.parametrize("samples", SAMPLES)
def test_the_top_left_rule(samples, step, seed):
    rng = np.random.default_rng(seed)
    corners, colors = on_a_grid(rng, step), rng.random((40, 3))
    painted, counts = np.zeros((HEIGHT, WIDTH, samples, 3)), np.zeros((HEIGHT, WIDTH, samples))
    rows = np.full((HEIGHT, WIDTH), -1)
    for row, triangle in enumerate(corners):
        inside = covers(triangle, WIDTH, HEIGHT, samples)
        painted[inside], rows[covers(triangle, WIDTH, HEIGHT)[..., 0]] = colors[row], row
        counts += inside
    opaque = on_screen(corners, pr.UnlitMaterial(), samples, colors)
    assert_array_equal(opaque.triangle, rows)
    assert_allclose(opaque.linear[..., :3], painted.mean(axis=2), atol=1e-5)
    added = on_screen(corners, pr.UnlitMaterial(alpha_mode="add"), samples)
    assert_allclose(added.linear[..., 0], counts.mean(axis=2), atol=1e-4)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("width", [0.5, 1, 5, 47, 49, 150])
def test_a_line_covers_the_two_triangles_of_its_rectangle(width, samples, seed):
    """The lines run along triangles of sides 3, 4 and 5, or along an axis, so that their corners need no rounding."""
    rng, half_width = np.random.default_rng(seed), 5 * round(width * 128 / 5)
    ways = np.array([(5, 0), (0, -5), (3, 4), (-4, 3), (-3, 4), (-5, 0)])[rng.integers(6, size=60)]
    starts = rng.integers(-60, 2 * WIDTH + 60, (60, 2)) * 128
    ends = np.stack([starts, starts + ways * rng.choice([128, 384, 640, 4096], (60, 1))], axis=1)
    counts = np.zeros((HEIGHT, WIDTH, samples))
    for (a, b), side in zip(ends, ways[:, ::-1] * (-1, 1) * half_width // 5, strict=True):
        for triangle in ([a + side, a - side, b - side], [a + side, b - side, b + side]):
            counts += covers(np.array(triangle), WIDTH, HEIGHT, samples)
    flat = (ends.reshape(-1, 2) / 256 - (WIDTH / 2, HEIGHT / 2)) * (1, -1)

    def linear(**options):
        positions = np.float32(np.column_stack([flat, np.full(len(flat), -1)]))
        geometry = pr.Geometry.lines(positions, np.arange(len(flat)).reshape(-1, 2))
        lines = pr.Lines(geometry, width=half_width / 128, material=pr.UnlitMaterial(**options))
        return pr.render(lines, pr.OrthographicCamera(HEIGHT), WIDTH, HEIGHT, samples=samples, outputs="linear").linear

    assert counts.any()
    assert_allclose(linear(alpha_mode="add")[..., 0], counts.mean(axis=2), atol=1e-4)
    assert_allclose(linear()[..., 3], (counts > 0).mean(axis=2), atol=1e-5)


def assert_covered_once(positions, indices, camera, samples, rng, size=(101, 75), side="both"):
    def linear(rows, **options):
        mesh = pr.Mesh(pr.Geometry(positions, rows), pr.UnlitMaterial(side=side, **options))
        return pr.render(mesh, camera, *size, samples=samples, outputs="linear").linear

    assert_allclose(linear(indices, alpha_mode="add")[..., 0], 1, atol=1e-5)
    chosen = rng.random(len(indices)) < 0.5  # opaque triangles hide a double cover, unless they are drawn apart
    assert_allclose(linear(indices[chosen])[..., 3] + linear(indices[~chosen])[..., 3], 1, atol=1e-5)


def surrounding(rng, count):
    """A convex shell about the origin, wound to face it. Every ray from the origin meets it once."""
    points = np.vstack([rng.normal(size=(count, 3)), np.eye(3), -np.eye(3)])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    indices = ConvexHull(points).simplices
    return points, np.where(np.linalg.det(points[indices])[:, None] < 0, indices, indices[:, ::-1])


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("count", [0, 12, 300])
@pytest.mark.parametrize("fov", [0.05, 60, 170])
def test_a_shell_around_the_camera(fov, count, samples, seed):
    """Wide views cut triangles at the near plane; a narrow one, aimed at a vertex, cuts them at the guard band."""
    rng = np.random.default_rng(seed)
    points, indices = surrounding(rng, count)
    camera = pr.PerspectiveCamera(fov).look_at(points[0], up=rng.normal(size=3))
    assert_covered_once(points, indices, camera, samples, rng, side=("both", "front")[seed % 2])


@pytest.mark.parametrize("samples", [1, 4])
def test_a_shell_seen_through_a_distorting_lens(samples, seed):
    rng = np.random.default_rng(seed)
    K = [[90, 0, 50], [0, 90, 37], [0, 0, 1]]
    camera = pr.CalibratedCamera(K, 101, 75, R=rng.normal(size=3), distortion=(0.2, 0.05, 0.01, -0.01))
    assert_covered_once(*surrounding(rng, 200), camera, samples, rng)


@pytest.mark.parametrize("samples", SAMPLES)
@pytest.mark.parametrize("reach", [100, 14990, 1e6])
def test_a_sheet_with_vertices_on_samples(reach, samples, seed):
    """Large and small triangles take different paths, and meet here."""
    rng = np.random.default_rng(seed)
    inner = np.round(rng.normal(size=(400, 2)) * 10 ** rng.uniform(0, 1.4, (400, 1))) + 0.5
    points = np.vstack([inner, reach * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])])
    positions = np.column_stack([points, np.full(len(points), -1)])
    assert_covered_once(positions, Delaunay(points).simplices, pr.OrthographicCamera(128), samples, rng, (128, 128))


@pytest.mark.parametrize("samples", [1, 8])
def test_a_fan_of_slivers(samples, seed):
    rng = np.random.default_rng(seed)
    angles, spokes = np.sort(rng.uniform(0, 2 * np.pi, 300)), np.arange(300)
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(300)]) * 10 ** rng.uniform(1, 4, (300, 1))
    indices = np.column_stack([np.full(300, 300), spokes, np.roll(spokes, -1)])
    camera = pr.PerspectiveCamera(30, position=(0.3, -2, 2)).look_at((0, 0, 0))
    assert_covered_once(np.vstack([rim, (0, 0, 0)]), indices, camera, samples, rng)


def test_of_equal_depths_the_same_one_wins_everywhere():
    scene = pr.Scene()
    for _ in range(20):
        scene.add(pr.Mesh(pr.shapes.sphere()))
    instance = pr.render(scene, width=200, height=150, outputs="instance").instance
    assert len(np.unique(instance)) == 2
