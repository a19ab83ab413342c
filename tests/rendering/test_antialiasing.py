import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of

# Vulkan's "Standard sample locations", from the pixel's top-left corner.
LOCATIONS = {
    2: [(0.75, 0.75), (0.25, 0.25)],
    4: [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)],
    8: np.array([(9, 5), (7, 11), (13, 9), (5, 3), (3, 13), (1, 7), (11, 15), (15, 1)]) / 16,
    16: np.array(
        [[9, 7, 5, 12, 3, 10, 13, 11, 6, 8, 4, 2, 0, 15, 14, 1], [9, 5, 10, 7, 6, 13, 11, 3, 14, 1, 2, 12, 8, 4, 15, 0]]
    ).T
    / 16,
}


@pytest.mark.parametrize("samples", LOCATIONS)
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_coverage_is_the_share_of_the_standard_locations_inside(samples, opacity):
    rng = np.random.default_rng(samples)
    pixels = np.stack(np.meshgrid(np.arange(70), np.arange(67)), -1)
    points = pixels[:, :, None] + np.array(LOCATIONS[samples])
    for size in (3, 10, 40, 150) * 3:
        corners = rng.integers(-16 * size, 16 * size, (3, 2)) / 16 + (60 + 1 / 256, 60 + 1 / 128)
        weights = np.insert(points, 2, 1, -1) @ np.linalg.inv(np.insert(corners, 2, 1, 1))
        mesh = pr.Mesh(pr.Geometry(np.insert(corners * (1, -1), 2, 0, 1)), pr.UnlitMaterial(opacity=opacity))
        off_the_edges = np.abs(weights).min((2, 3)) > 1e-10
        alpha = draw_pixels(mesh, 70, 67, samples=samples).linear[..., 3]
        assert_allclose(alpha[off_the_edges], opacity * (weights > 0).all(-1).mean(-1)[off_the_edges], atol=1e-6)


@pytest.mark.parametrize("samples", LOCATIONS)
@pytest.mark.parametrize("tone_mapping", ["none", "neutral"])
def test_a_half_covered_pixel_has_no_dark_rim(samples, tone_mapping):
    color = draw_pixels(rectangle(pr.UnlitMaterial(), right=4.5), samples=samples, tone_mapping=tone_mapping).color
    assert color[5, 4].tolist() == [*color[5, 2, :3], 128]
    assert color[5, 5].tolist() == [0, 0, 0, 0]
    assert tone_mapping != "none" or color[5, 2].tolist() == [255] * 4


def test_samples_are_averaged_in_linear_light():
    frame = draw_pixels(rectangle(pr.UnlitMaterial(), right=4.5), samples=4, background="black")
    assert frame.color[5, 4].tolist() == [188, 188, 188, 255]


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_the_line_where_surfaces_cross_is_smoothed_too(opacity):
    red = rectangle(pr.UnlitMaterial("red", opacity=opacity), z=(-4.25, 11.75))
    green = rectangle(pr.UnlitMaterial("lime", opacity=opacity))
    front, back = opacity, opacity * (1 - opacity)
    linear = draw_pixels(scene_of(red, green), samples=4).linear
    assert_allclose(linear[:, 4, :2], [(0.75 * front + 0.25 * back, 0.25 * front + 0.75 * back)] * 16, atol=1e-6)


@pytest.mark.parametrize("samples", [4, 16])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_depth_and_ids_are_those_of_the_centre(samples, opacity):
    material = pr.StandardMaterial(opacity=opacity)
    near = pr.Mesh(pr.shapes.torus(0.3, 0.1), material, position=(0, 0.2, -1), instance_id=10)
    far = pr.Mesh(pr.shapes.sphere(0.6), position=(0, 0.3, -2), instance_id=30000)
    names = ("depth", "instance", "triangle", "normal", "uv")
    plain, smooth = (
        pr.render(scene_of(near, far), pr.PerspectiveCamera(), 90, 70, outputs=("color", *names), samples=count)
        for count in (1, samples)
    )
    assert np.unique(smooth.instance).tolist() == [0, 10, 30000]
    for name in names:
        assert_array_equal(getattr(smooth, name), getattr(plain, name))


def test_asking_for_depth_changes_no_colour():
    ring = pr.Mesh(pr.shapes.torus(), pr.StandardMaterial("gold", opacity=0.7))
    both = pr.render(ring, None, 64, 48, samples=4, outputs=("color", "depth"))
    assert_array_equal(both.color, pr.render(ring, None, 64, 48, samples=4).color)
