"""Points, lines, wireframes, instances and the helpers made of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of

PLACES = [(20, -20, 0), (20.5, -20.5, 0), (63.7, -64.2, 0)]


@pytest.mark.parametrize("size", [1, 2, 5, 30])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_point_covers_its_size_squared(size, place, samples):
    alpha = draw_pixels(pr.Points([place], size=size), 100, 100, samples=samples).linear[..., 3]
    assert alpha.sum() == size**2
    assert_allclose(
        np.average(np.indices(alpha.shape).reshape(2, -1), 1, alpha.ravel()) + 0.5, (-place[1], place[0]), atol=0.5
    )


@pytest.mark.parametrize("step", [(100, 0, 0), (0, -100, 0)])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("order", [1, -1])
def test_a_level_line_covers_its_length_times_its_width(step, place, width, order):
    line = pr.Lines([place, np.add(place, step)][::order], width=width)
    assert draw_pixels(line, 170, 170).linear[..., 3].sum() == 100 * width


@pytest.mark.parametrize("degrees", [7, 30, 45, 80, 135, 200])
def test_a_sloping_line_is_as_wide_and_a_thin_one_has_no_gaps(degrees):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    ends = np.add((60.2, -60.4, 0), np.outer([-50, 50], along))
    assert draw_pixels(pr.Lines(ends, width=4), 120, 120, samples=16).linear[..., 3].sum() == pytest.approx(400, 0.02)
    drawn = draw_pixels(pr.Lines(ends), 120, 120).color[..., 3].any(int(abs(along[1]) > abs(along[0])))
    assert np.count_nonzero(np.diff(drawn)) == 2


def test_sizes_stay_in_pixels_at_any_distance_and_behind_the_camera_is_nothing():
    points = pr.Points([(0.2, 0, -1), (-200, 0, -1000), (0, 0.1, 1)], size=5)
    frame = pr.render(points, pr.PerspectiveCamera(), 64, 64, outputs=("color", "depth"))
    assert_allclose(np.sort(frame.depth[frame.color[..., 3] > 0]), [1] * 25 + [1000] * 25, rtol=1e-6)


def test_a_point_just_outside_the_picture_shows_its_part():
    assert draw_pixels(pr.Points([(-1, -8, 0)], size=6)).linear[..., 3].sum() == 12


def test_a_line_through_the_near_plane_is_clipped_and_perspective_correct():
    line = pr.Lines([(0, -1, 10), (0, -1, -10)], colors=[(0.0, 0, 0), (1.0, 0, 0)], width=2)
    frame = pr.render(line, pr.PerspectiveCamera(90), 100, 100, outputs=("linear", "depth"))
    depth = 50 / (np.arange(55, 100) + 0.5 - 50)
    assert frame.linear[..., 3].sum() == 90
    assert_allclose(frame.depth[55:, 50], depth, rtol=2e-3)
    assert_allclose(frame.linear[55:, 50, 0], (depth + 10) / 20, atol=1e-3)


def test_points_and_lines_are_hidden_by_what_is_in_front():
    wall = rectangle(pr.UnlitMaterial("black"), right=8, z=1)
    scene = scene_of(pr.Points([(8, -4, 0)], size=4), pr.Lines([(0, -12, 0), (16, -12, 0)], width=2), wall)
    lit = draw_pixels(scene).color[..., 0] > 0
    assert (lit[:, :8].sum(), lit[:, 8:].sum()) == (0, 8 + 16)


def test_a_wireframe_is_the_edges_alone():
    drawn = draw_pixels(rectangle(pr.UnlitMaterial(wireframe=True), 2.5, 2.5, 12.5, 12.5)).color[..., 3] > 0
    expected = np.zeros((16, 16), bool)
    expected[2:13, [2, 12]] = expected[[2, 12], 2:13] = expected[np.arange(2, 13), np.arange(12, 1, -1)] = True
    corners = np.ix_([2, 12], [2, 12])
    drawn[corners] = True
    assert_array_equal(drawn, expected)


@pytest.mark.parametrize("geometry", [pr.shapes.sphere(1, 12, 8), pr.shapes.box()])
@pytest.mark.parametrize("kind", [pr.PerspectiveCamera, pr.OrthographicCamera])
@pytest.mark.parametrize(("scale", "step", "samples"), [(1, 1, 1), (1e-3, -1, 1), (1e4, -1, 4)])
def test_a_wireframe_does_not_fight_its_own_surface(geometry, kind, scale, step, samples):
    def red(*materials):
        scene = scene_of(*(pr.Mesh(geometry, material) for material in materials[::step]), scale=scale)
        camera = kind()
        camera.fit(scene, direction=(-1, -0.7, -2))
        return pr.render(scene, camera, 200, 150, outputs="linear", samples=samples).linear[..., 0]

    in_front = red(pr.UnlitMaterial("red", wireframe=True, side="front"))
    on_surface = red(pr.UnlitMaterial("red", wireframe=True), pr.UnlitMaterial("blue"))
    assert np.maximum(in_front - on_surface, 0).sum() < 0.01 * in_front.sum()
    assert (
        np.maximum(on_surface - in_front, 0).sum() < 0.1 * in_front.sum()
    )  # hidden edges, where they leave the outline


@pytest.mark.parametrize("kind", [pr.PerspectiveCamera, pr.OrthographicCamera])
@pytest.mark.parametrize("samples", [1, 4])
def test_a_line_that_lies_on_a_floor_keeps_its_whole_width(kind, samples):
    def red(*others):
        camera = kind(position=(0, 2, 4))
        camera.look_at((0, 0, 0))
        line = pr.Lines([(-0.8, 0, 0.1), (0.8, 0, -0.1)], colors="red", width=4)
        return pr.render(scene_of(*others, line), camera, 120, 90, outputs="linear", samples=samples).linear[..., 0]

    corners = [(-3, 0, 3), (3, 0, 3), (3, 0, -3), (-3, 0, -3)]
    floor = pr.Mesh(pr.Geometry(corners, [(0, 1, 2), (0, 2, 3)]), pr.UnlitMaterial("blue"))
    assert red(floor).sum() == pytest.approx(red().sum(), rel=0.01)


def test_a_grid_has_a_line_on_each_side_of_each_cell():
    upright = pr.Quaternion.from_euler("x", 90, degrees=True)
    drawn = draw_pixels(pr.helpers.grid(12, 3, position=(7.5, -7.5, 0), rotation=upright)).color[..., 3]
    assert drawn[3].nonzero()[0].tolist() == drawn[:, 3].nonzero()[0].tolist() == [1, 5, 9, 13]


def test_axes_are_red_green_and_blue():
    color = draw_pixels(pr.helpers.axes(6, position=(8, -8, 0))).color
    assert color[[8, 4], [12, 8]].tolist() == [[255, 0, 0, 255], [0, 255, 0, 255]]


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_instances_look_like_as_many_meshes(opacity):
    matrices = np.tile(np.eye(4), (30, 1, 1))
    matrices[:, :3] = np.random.default_rng(0).normal(size=(30, 3, 4)) * (1, 1, 1, 4)  # sheared, and half mirrored
    geometry, material = pr.shapes.torus(), pr.StandardMaterial("tomato", side="front", opacity=opacity)
    meshes = scene_of(scale=(1, 2, 1))
    for index, matrix in enumerate(matrices):
        meshes.add(pr.Mesh(geometry, material, instance_id=100 + index)).matrix = matrix
    crowd = pr.InstancedMesh(geometry, material, matrices, instance_ids=100 + np.arange(30), scale=(1, 2, 1))
    camera = pr.PerspectiveCamera(position=(0, 0, 30))
    one, many = (pr.render(node, camera, 120, 90, outputs=("color", "instance")) for node in (crowd, meshes))
    assert len(np.unique(one.instance)) > 20
    assert_array_equal(one.instance, many.instance)
    assert_allclose(one.color, many.color, atol=1)
