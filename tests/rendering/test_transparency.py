import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of, to_levels

RED, GREEN, BLUE = np.eye(3).tolist()
SURFACE = ("color", "linear", "depth", "instance")


def sheet(color, z=0, **options):
    return rectangle(pr.UnlitMaterial(color, **options), z=z)


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("step", [1, -1])
def test_half_red_over_half_green_in_either_order(samples, step):
    sheets = [sheet(RED, 1, opacity=0.5), sheet(GREEN, 0, opacity=0.5)][::step]
    frame = draw_pixels(scene_of(*sheets, background="black"), samples=samples)
    assert (frame.color == (188, 137, 0, 255)).all()


def test_color_has_straight_alpha_and_linear_is_premultiplied():
    frame = draw_pixels(scene_of(sheet(RED, 1, opacity=0.5), sheet(GREEN, 0, opacity=0.5)))
    assert_allclose(frame.linear[5, 5], (0.5, 0.25, 0, 0.75), atol=1e-6)
    assert_array_equal(frame.color[5, 5], np.rint([*to_levels(np.array([2, 1, 0]) / 3), 0.75 * 255]))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("merged", [False, True])
def test_crossing_triangles_are_ordered_at_each_pixel(seed, merged):
    rng = np.random.default_rng(seed)
    width, height, count = 83, 70, 40
    corners = rng.integers(-80, 400, (count, 3, 3)) / 4 * (1, -1, 0.2) + (1 / 64, 1 / 128, 0)
    colors = rng.uniform(0.1, 0.9, (count, 4))
    colors[: 0 if merged else 3, 3] = 1
    if merged:
        meshes = [pr.Mesh(pr.Geometry(corners.reshape(-1, 3), face_colors=colors), pr.UnlitMaterial())]
    else:
        meshes = [pr.Mesh(pr.Geometry(c), pr.UnlitMaterial(rgba)) for c, rgba in zip(corners, colors, strict=True)]
    frame = draw_pixels(scene_of(*meshes), width, height, outputs=SURFACE)

    x, y = np.meshgrid(np.arange(width) + 0.5, -np.arange(height) - 0.5)
    planes = np.linalg.inv(np.concatenate([corners[..., :2], np.ones((count, 3, 1))], -1))
    weights = np.stack([x, y, 1 + 0 * x], -1) @ planes[:, None]
    z = np.where(
        (weights > 0).all(-1),
        (weights * corners[:, None, None, :, 2]).sum(-1),
        -1e3 * np.arange(1, count + 1)[:, None, None],
    )
    expected = np.zeros((height, width, 4))
    for layer in np.argsort(z, 0):
        alpha = (colors[layer, 3] * (np.take_along_axis(z, layer[None], 0)[0] > -1e3))[..., None]
        expected += alpha * (np.dstack([colors[layer, :3], 1 + 0 * x]) - expected)
    clear_cut = (np.diff(np.sort(z, 0), axis=0).min(0) > 1e-3) & (np.abs(weights).min((0, 3)) > 1e-9)
    assert clear_cut.mean() > 0.98
    assert_allclose(frame.linear[clear_cut], expected[clear_cut], atol=1e-5)
    assert_allclose(frame.depth[clear_cut], np.where(z.max(0) > -1e3, 100 - z.max(0), 0)[clear_cut], atol=1e-3)


@pytest.mark.parametrize("samples", [1, 4])
def test_scene_order_changes_no_byte(samples):
    slopes = {"red": (-4, 4), "lime": (4.1, -4), "blue": (1, 1.3)}
    frames = [
        draw_pixels(scene_of(*(sheet(name, slopes[name], opacity=0.6) for name in order)), samples=samples).color
        for order in itertools.permutations(slopes)
    ]
    assert all(np.array_equal(frame, frames[0]) for frame in frames)
    assert frames[0][8, [0, 8, 15], :3].argmax(1).tolist() == [1, 2, 0]


def test_no_layer_is_dropped():
    material = pr.UnlitMaterial("white", opacity=0.002)
    layers = [rectangle(material, z=z) for z in np.random.default_rng(0).permutation(1000) / 100]
    assert_allclose(draw_pixels(scene_of(*layers)).linear, 1 - 0.998**1000, atol=1e-4)


def test_coincident_layers_all_count_and_the_later_is_on_top():
    frame = draw_pixels(scene_of(sheet(RED, opacity=0.5), sheet(GREEN, opacity=0.5)))
    assert_allclose(frame.linear[5, 5], (0.25, 0.5, 0, 0.75), atol=1e-6)


@pytest.mark.parametrize(("side", "alpha"), [("both", 0.75), ("front", 0.5), ("back", 0.5)])
@pytest.mark.parametrize("samples", [1, 4])
def test_a_glass_ball_shows_each_side_once_with_no_seams(side, alpha, samples):
    ball = pr.Mesh(pr.shapes.sphere(60, 200, 100), pr.UnlitMaterial(opacity=0.5, side=side), position=(32, -32, 0))
    assert_allclose(draw_pixels(ball, 64, 64, samples=samples).linear, alpha, atol=1e-6)


@pytest.mark.parametrize("samples", [1, 4])
def test_additive_light_adds_is_dimmed_by_glass_and_is_no_surface(samples):
    scene = scene_of(
        sheet((0.1, 0.1, 0.1), 0),
        sheet(RED, 1, alpha_mode="add", opacity=0.5),
        sheet(BLUE, 2, opacity=0.5),
        sheet((0, 0.3, 0), 3, alpha_mode="add"),
        sheet(RED, -1, alpha_mode="add"),
    )
    frame = draw_pixels(scene, outputs=SURFACE, samples=samples)
    assert_allclose(frame.linear[5, 5], (0.3, 0.35, 0.55, 1), atol=1e-6)
    assert_allclose(frame.depth, 98)
    assert (frame.instance == 3).all()


def test_additive_light_survives_a_transparent_background():
    frame = draw_pixels(scene_of(sheet((0.4, 0.2, 0), alpha_mode="add")), outputs=SURFACE)
    assert_allclose(frame.linear[5, 5], (0.4, 0.2, 0, 0.4), atol=1e-6)
    assert frame.color[5, 5].tolist() == [255, 188, 0, 102]
    assert not frame.depth.any()


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(("options", "first"), [({"alpha_cutoff": 0.25}, 4), ({"alpha_mode": "mask"}, 8)])
def test_cut_outs_show_what_is_behind_in_every_output(samples, options, first):
    image = np.ones((1, 16, 4), np.float32)
    image[..., 3] = np.arange(16) / 16
    leaf = sheet(GREEN, 1, texture=pr.Texture(image, filter="nearest"), **options)
    frame = draw_pixels(scene_of(leaf, sheet(RED)), outputs=SURFACE, samples=samples)
    kept = np.tile(np.arange(16) >= first, (16, 1))
    assert_array_equal(frame.color, np.where(kept[..., None], (0, 255, 0, 255), (255, 0, 0, 255)))
    assert_allclose(frame.depth, 100 - kept)
    assert_array_equal(frame.instance, 2 - kept)


@pytest.mark.parametrize(
    ("options", "alpha"),
    [
        ({"opacity": 0.5}, 0.2),
        ({"alpha_mode": "opaque"}, 1),
        ({"alpha_mode": "opaque", "alpha_cutoff": 0.9}, 1),
        ({"alpha_mode": "blend", "alpha_cutoff": 0.3}, 0.4),
        ({"alpha_mode": "blend", "alpha_cutoff": 0.5}, 0),
        ({"alpha_cutoff": 0.3}, 1),
        ({"alpha_cutoff": 0.3, "opacity": 0.5}, 0),
    ],
)
@pytest.mark.parametrize("source", ["color", "texture", "vertices"])
def test_alpha_modes_from_any_source_of_alpha(options, alpha, source):
    rgba = (1.0, 1.0, 1.0, 0.4)
    texture = pr.Texture(np.array([[rgba]])) if source == "texture" else None
    material = pr.UnlitMaterial(rgba if source == "color" else "white", texture=texture, **options)
    mesh = rectangle(material, colors=[rgba] * 4 if source == "vertices" else None)
    assert_allclose(draw_pixels(mesh).linear, alpha, atol=1e-6)


@pytest.mark.parametrize("samples", [1, 4])
def test_without_the_depth_test_the_last_is_on_top(samples):
    scene = scene_of(sheet(RED, -1, depth_test=False), sheet(GREEN, -2, depth_test=False, opacity=0.25), sheet(BLUE, 5))
    assert_allclose(draw_pixels(scene, samples=samples).linear[5, 5], (0.75, 0.25, 0, 1), atol=1e-6)


@pytest.mark.parametrize("samples", [1, 4])
def test_without_depth_writes_a_surface_hides_nothing_but_is_hidden(samples):
    ghost, glass = sheet(RED, 1, depth_write=False), sheet(GREEN, 0, opacity=0.25)
    wall = rectangle(pr.UnlitMaterial(BLUE), right=8, z=2)
    frame = draw_pixels(scene_of(ghost, glass, wall), outputs=SURFACE, samples=samples)
    assert_allclose(frame.linear[5, [3, 12]], [(0, 0, 1, 1), (0.75, 0.25, 0, 1)], atol=1e-6)
    assert_allclose(frame.depth[5, [3, 12]], (98, 100))


def test_glass_blends_with_a_background_image_in_linear_light():
    photo = np.full((16, 16, 3), (0, 188, 255), np.uint8)
    frame = draw_pixels(rectangle(pr.UnlitMaterial(RED, opacity=0.5), right=8), background=photo)
    assert frame.color[5, [3, 12]].tolist() == [[188, 137, 188, 255], [0, 188, 255, 255]]


@pytest.mark.parametrize(("mirror", "alpha"), [(1, 0.75), (-1, 0.25)])
def test_a_shaders_alpha_may_depend_on_the_side_that_shows(mirror, alpha):
    material = pr.ShaderMaterial(
        lambda v, u: (u.mvp @ pr.shading.vec4(v.position, 1), {}),
        lambda f, u: pr.shading.vec4(1, 1, 1, 0.25 + 0.5 * f.front_facing),
    )
    assert_allclose(draw_pixels(rectangle(material, left=8 - 8 * mirror, right=8 + 8 * mirror)).linear, alpha)
