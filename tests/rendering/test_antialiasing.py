import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of
from pyraster import shading as sl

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


def showing(fragment, wrap=lambda value: value, **options):
    """A material whose one varying, `f.value`, is the vertex colour."""

    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1.0), {"value": wrap(v.color.rgb)}

    return pr.ShaderMaterial(vertex, lambda f, u: fragment(f), **options)


def straight_colors(frame):
    """Those of the pixels that show something."""
    seen = frame.linear[..., 3] > 0
    assert seen.sum() > 50
    return frame.linear[seen, :3] / frame.linear[seen, 3:]


def scattered(rng, count, size):
    return rng.uniform((-4, -3, -9), (4, 3, -3), (count, 1, 3)) + size * rng.normal(size=(count, 3, 3))


def slivers(rng):
    corners = scattered(rng, 150, np.array([5, 5, 0.5]))
    share = rng.random((150, 1))
    aside = rng.normal(size=(150, 3)) * 10 ** rng.uniform(-3, -1, (150, 1))
    corners[:, 2] = share * corners[:, 0] + (1 - share) * corners[:, 1] + aside
    return corners


def clipped(rng):
    corners = scattered(rng, 40, 0.05)
    corners[:20, 0, 2] = 1  # behind the eye
    corners[20:, 0, :2] *= 1e4  # past the guard band
    return corners


SOUPS = {
    "tiny": lambda rng: scattered(rng, 3000, 0.03),
    "large": lambda rng: scattered(rng, 20, 4),
    "slivers": slivers,
    "clipped": clipped,
}
K = [[110, 0, 100], [0, 110, 75], [0, 0, 1]]
CAMERAS = {
    "pinhole": lambda: pr.PerspectiveCamera(70),
    # This lens folds inside the picture, so that some pixels have a ray for a sample and none for the centre.
    "lens": lambda: pr.CalibratedCamera(K, 200, 150, R=np.diag([1, -1, -1]), distortion=(-0.3, 0, 0.01, 0)),
}


@pytest.mark.parametrize("shape", ["triangles", "blended", "wireframe", "lines"])
@pytest.mark.parametrize("soup", SOUPS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_vertex_colours_stay_within_their_range(shape, soup, camera, seed):
    rng = np.random.default_rng(seed)
    corners = SOUPS[soup](rng)[:, : 2 if shape == "lines" else 3].reshape(-1, 3)
    colors = rng.choice([0.2, 0.4], corners.shape)
    if shape == "lines":
        node = pr.Lines(corners, colors=colors, width=2)
    else:
        material = pr.UnlitMaterial(wireframe=shape == "wireframe", opacity=0.5 if shape == "blended" else 1)
        node = pr.Mesh(pr.Geometry(corners, colors=colors), material)
    for samples in LOCATIONS:
        seen = straight_colors(pr.render(node, CAMERAS[camera](), 200, 150, outputs="linear", samples=samples))
        assert_allclose(seen, 0.3, rtol=0, atol=0.1 + 1e-5)


@pytest.mark.parametrize("wrap", [lambda value: value, sl.noperspective])
@pytest.mark.parametrize("shape", ["triangles", "wireframe", "lines"])
@pytest.mark.parametrize("soup", ["tiny", "large", "slivers"])
@pytest.mark.parametrize("camera", CAMERAS)
def test_a_shaders_varyings_stay_within_their_range(wrap, shape, soup, camera, seed):
    rng = np.random.default_rng(seed)
    corners = SOUPS[soup](rng)[:, : 2 if shape == "lines" else 3].reshape(-1, 3)
    corners[:, 2] = corners[:, 2].clip(None, -1)  # behind the eye, a vertex has no place on the screen
    colors, material = (
        rng.choice([0.2, 0.4], corners.shape),
        showing(lambda f: f.value, wrap, wireframe=shape == "wireframe"),
    )
    if shape == "lines":
        node = pr.Lines(corners, colors=colors, material=material)
    else:
        node = pr.Mesh(pr.Geometry(corners, colors=colors), material)
    seen = straight_colors(pr.render(node, CAMERAS[camera](), 200, 150, outputs="linear", samples=4))
    # A noperspective value is two slopes times two offsets. On a triangle 200 pixels long and 1/512 thick, each of
    # those products reaches 0.2 * 200 * 512, where float32 has steps of 0.002.
    rounding = 2 * 0.002 if wrap is sl.noperspective and shape != "lines" else 1e-5
    assert_allclose(seen, 0.3, rtol=0, atol=0.1 + rounding)


def nearest_points(corners, points):
    """Of a triangle, to each of some points in its plane."""
    start, side = corners, np.roll(corners, -1, 0) - corners
    share = (((points[:, None] - start) * side).sum(-1) / (side * side).sum(-1)).clip(0, 1)
    on_sides = start + share[..., None] * side
    nearest = on_sides[np.arange(len(points)), np.linalg.norm(on_sides - points[:, None], axis=-1).argmin(1)]
    is_inside = (np.insert(points, 2, 1, 1) @ np.linalg.inv(np.insert(corners, 2, 1, 1)) >= 0).all(1)
    return np.where(is_inside[:, None], points, nearest)


TRIANGLES = [
    [(3.2, 4.9), (30.6, 9.3), (11.1, 28.4)],
    [(2.3, 3.1), (98.7, 60.2), (80.1, 49.5)],  # thinner than a pixel
    [(4.6, 8.2), (190.3, 30.7), (60.9, 140.4)],  # across several tiles
]


@pytest.mark.parametrize("corners", TRIANGLES)
@pytest.mark.parametrize("wrap", [lambda value: value, sl.noperspective])
def test_a_pixel_is_shaded_at_the_nearest_point_of_its_triangle(corners, wrap):
    corners = np.round(np.array(corners) * 256) / 256
    geometry = pr.Geometry(np.insert(corners * (1, -1), 2, 0, 1), colors=np.insert(corners / 200, 2, 0, 1))
    value, slope = (
        draw_pixels(pr.Mesh(geometry, showing(fragment, wrap)), 200, 150, samples=16).linear
        for fragment in (lambda f: f.value, lambda f: sl.vec3(sl.dfdx(f.value.x), sl.dfdy(f.value.y), 0))
    )
    seen = value[..., 3] > 0
    centres = np.argwhere(seen)[:, ::-1] + 0.5
    expected = nearest_points(corners, centres)
    assert (expected != centres).any(1).sum() > 20
    assert_allclose(200 * value[seen, :2] / value[seen, 3:], expected, atol=0.02)
    assert_allclose(200 * slope[seen, :2] / slope[seen, 3:], 1, atol=1e-3)


@pytest.mark.parametrize("samples", LOCATIONS)
def test_a_fully_covered_pixel_is_shaded_at_its_centre(samples):
    geometry = pr.Geometry([(-3, -2, -4), (4, -1, -9), (0, 2, -3)], colors=np.eye(3))
    mesh = pr.Mesh(geometry, pr.UnlitMaterial())
    plain, smooth = (
        pr.render(mesh, pr.PerspectiveCamera(), 150, 100, outputs="linear", samples=count).linear
        for count in (1, samples)
    )
    covered = smooth[..., 3] == 1
    assert covered.sum() > 1000
    assert_array_equal(smooth[covered], plain[covered])


def test_a_texture_is_not_read_beyond_a_triangles_coordinates():
    """As in an atlas, where the neighbouring texels belong to something else."""
    atlas = np.zeros((64, 64, 3), np.uint8)
    atlas[16:48, 16:48] = 255
    corners = scattered(np.random.default_rng(0), 2000, 0.03).reshape(-1, 3)
    geometry = pr.Geometry(corners, uvs=[(0.3, 0.3), (0.7, 0.3), (0.3, 0.7)] * 2000)
    mesh = pr.Mesh(geometry, pr.UnlitMaterial(texture=pr.Texture(atlas, filter="nearest")))
    frame = pr.render(mesh, pr.PerspectiveCamera(70), 200, 150, outputs="linear", samples=4)
    assert_allclose(straight_colors(frame), 1, atol=1e-6)
