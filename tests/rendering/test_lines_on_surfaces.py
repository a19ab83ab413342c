"""A line keeps its width on a surface and stays hidden behind one; strips join; points are round."""

import numpy as np
import pytest

import pyraster as pr
from pixel_views import draw_pixels, scene_of

BLUE = pr.UnlitMaterial("blue")
CAMERAS = {
    "perspective": lambda: pr.PerspectiveCamera(45),
    "orthographic": lambda: pr.OrthographicCamera(4),
    "fisheye": lambda: pr.FisheyeCamera([[170, 0, 100], [0, 170, 75], [0, 0, 1]], 200, 150),
}


def red(nodes, eye, kind="perspective", **options):
    camera = CAMERAS[kind]()
    camera.position = eye
    scene = scene_of(*(node.copy() for node in nodes))
    return pr.render(scene, camera.look_at((0, 0, 0)), 200, 150, outputs="linear", **options).linear[..., 0]


def floor(size=6, segments=1, **options):
    return pr.Mesh(pr.shapes.plane(size, size, segments=segments), BLUE, rotation=(-1, 0, 0, 1), **options)


def ink(opacity=1, **options):
    return pr.UnlitMaterial("red", opacity=opacity, **options)


@pytest.mark.parametrize("kind", CAMERAS)
@pytest.mark.parametrize("height", [0.2, 1, 6])
@pytest.mark.parametrize(("size", "segments"), [(6, 1), (6, 150), (1e4, 1)])
@pytest.mark.parametrize(("width", "samples"), [(1, 1), (7, 4)])
def test_lines_on_a_floor_are_as_if_it_were_not_there(kind, height, size, segments, width, samples):
    lines = pr.helpers.grid(2, 3, color="red", width=width, rotation=(0, 0.3, 0, 1))
    alone, on_floor = (
        red(nodes, (0, height, 4), kind, samples=samples) for nodes in ([lines], [floor(size, segments), lines])
    )
    assert alone.sum() > 100 and abs(on_floor - alone).sum() <= 0.002 * alone.sum()


@pytest.mark.parametrize("material", [ink(), ink(0.5), ink(alpha_cutoff=0.5), ink(clip_planes=[(1, 0, 0, 0.5)])])
@pytest.mark.parametrize("strip", [False, True])
def test_lines_in_the_corners_of_a_room(material, strip):
    room = pr.Mesh(pr.shapes.box(10), BLUE, position=(4, 4, 4))
    corners = [(1, -1, -1), (-1, -1, -1), (-1, 1, -1), (-1, -1, -1), (-1, -1, 1), (-1, -1, -1)]
    lines = pr.Lines(corners[: 3 if strip else 6], width=8, material=material, strip=strip)
    np.testing.assert_allclose(red([room, lines], (3, 2, 4)), red([lines], (3, 2, 4)), atol=1e-6)


@pytest.mark.parametrize("kind", ["perspective", "orthographic"])
@pytest.mark.parametrize("height", [1, 3, 20])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_line_just_under_a_floor_stays_hidden(kind, height, opacity):
    """The gap is about a pixel or less, and the line is ten pixels wide."""
    lines = pr.helpers.grid(2, 3, width=10, position=(0, -0.03, 0)).set_material(ink(opacity))
    assert red([lines], (0, height, 4), kind).any() and not red([floor(), lines], (0, height, 4), kind).any()


def test_lines_behind_a_ball_stop_at_its_rim():
    ball, lines = pr.Mesh(pr.shapes.sphere(0.8), BLUE), pr.helpers.grid(4, 9, color="red", width=6)
    lines.rotation, lines.position = (1, 0.2, 0.1, 1), (0, 0, -1.5)
    is_ball = red([ball.copy().set_material(ink())], (0, 0, 4)) > 0
    np.testing.assert_array_equal(red([ball, lines], (0, 0, 4)), red([lines], (0, 0, 4)) * ~is_ball)


def test_circles_on_the_near_side_of_a_fine_ball():
    ball = pr.shapes.sphere(1, 200, 100)
    rings = ball.indices[:, :2][(ball.positions[ball.indices, 2] > 0.5).all(axis=1)][::37]
    lines = pr.Lines(ball.positions, rings, colors="red", width=5)
    assert red([pr.Mesh(ball, BLUE), lines], (0, 0, 4)).sum() > 0.99 * red([lines], (0, 0, 4)).sum()


def distances_to(path, size):
    """From each of a pixel's 4x4 points to the nearest segment, with the strip's two ends cut square."""
    y, x = (np.mgrid[: 4 * size, : 4 * size] + 0.5) / 4
    points, nearest = np.stack([x, -y], -1), np.inf
    for number, (start, end) in enumerate(zip(path[:-1], path[1:], strict=False)):  # noqa: RUF007
        share = (points - start) @ (end - start) / np.square(end - start).sum()
        distance = np.linalg.norm(points - start - share.clip(0, 1)[..., None] * (end - start), axis=-1)
        is_past = ((share < 0) & (number == 0)) | ((share > 1) & (number == len(path) - 2))
        nearest = np.minimum(nearest, np.where(is_past, np.inf, distance))
    return nearest


@pytest.mark.parametrize("width", [2, 9, 24])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_strip_covers_what_lies_within_half_its_width_and_only_once(width, opacity):
    path = np.array([(20.3, -20), (100, -25.2), (40, -70), (45, -100), (70, -101), (105, -75.5)])
    strip = pr.Lines(np.pad(path, ((0, 0), (0, 1))), strip=True, width=width, material=ink(opacity))
    found = draw_pixels(strip, 130, 130, samples=16).linear[..., 3] / opacity
    expected = (distances_to(path, 130) < width / 2).reshape(130, 4, 130, 4).mean((1, 3))
    assert found.max() == 1 and abs(found - expected).max() <= 0.25  # the two patterns of 16 samples differ
    assert found.sum() == pytest.approx(expected.sum(), rel=0.005)


def test_a_closed_strip_has_no_loose_corner():
    square = np.array([(10, -10, 0), (30, -10, 0), (30, -30, 0), (10, -30, 0), (10, -10, 0)])
    covered = draw_pixels(pr.Lines(square, strip=True, width=10), 40, 40).color[..., 3]
    assert all((np.rot90(covered, turns) == covered).all() for turns in (1, 2, 3))


def test_a_strip_takes_no_indices():
    with pytest.raises(ValueError, match="takes no indices"):
        pr.Lines(np.eye(3), [(0, 1)], strip=True)
    assert pr.Lines(np.eye(3), strip=True).geometry.indices.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("shape", ["square", "round", "sphere"])
def test_each_point_has_its_own_size(shape):
    sizes = np.array([0, 4, 11, 30, 100])
    centres = np.column_stack([60.3 + 120 * np.arange(5), np.full(5, -60.2), np.zeros(5)])
    covered = draw_pixels(pr.Points(centres, size=sizes, shape=shape), 600, 120, samples=16).linear[..., 3]
    areas = covered.reshape(120, 5, 120).sum((0, 2))
    np.testing.assert_allclose(areas, sizes**2 * (1 if shape == "square" else np.pi / 4), rtol=0.02)
    y, x = np.nonzero(covered[:, 480:] > 0.5)
    farthest = np.hypot(x + 0.5 - 60.3, y + 0.5 - 60.2).max()
    assert farthest == pytest.approx(50 * (2**0.5 if shape == "square" else 1), abs=1)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_sphere_shaded_point_is_lit_as_a_ball(samples):
    camera = pr.OrthographicCamera(2.4, position=(3, 2, 4)).look_at((0, 0, 0))

    def lit(node):
        scene = pr.Scene(ambient=0.1)
        scene.add(pr.DirectionalLight(direction=(1, -2, -1)))
        scene.add(node.set_material(pr.LambertMaterial("orange")))
        return pr.render(scene, camera, 120, 120, outputs="linear", samples=samples).linear

    point, ball = lit(pr.Points([(0, 0, 0)], size=100, shape="sphere")), lit(pr.Mesh(pr.shapes.sphere(1, 200, 100)))
    is_inside = np.hypot(*(np.mgrid[:120, :120] - 59.5)) < 49
    np.testing.assert_allclose(point[is_inside], ball[is_inside], atol=0.005)


def test_points_with_normals_are_lit_by_them():
    scene = pr.Scene(ambient=0)
    scene.add(pr.DirectionalLight(direction=(0, 0, -1)))
    scene.add(pr.Points([(2, -2, 0), (6, -2, 0)], colors="white", normals=[(0, 0, 1), (0.8, 0, 0.6)], size=2))
    np.testing.assert_allclose(draw_pixels(scene).linear[1, [1, 5], 0], (1, 0.6), atol=1e-5)


def test_sizes_must_follow_the_positions():
    points = pr.Points(np.eye(3), size=[1, 2, 3], shape="round")
    assert (points.copy().size.tolist(), points.copy().shape) == ([1, 2, 3], "round")
    points.geometry.update(positions=np.eye(3)[:2])
    with pytest.raises(ValueError, match="3 sizes, but now 2 positions"):
        pr.render(points)
    with pytest.raises(ValueError, match="must not be negative"):
        points.size = [1, -1]
