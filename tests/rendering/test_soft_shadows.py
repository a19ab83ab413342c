"""Lights with a size, environments that the scene blocks, and the shadow catcher, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from panoramas import panorama
from pixel_views import scene_of

MATT, BLACK = pr.LambertMaterial(), pr.LambertMaterial("black")
DIRECTIONS, ANGLES = panorama(64)
ONES = np.ones((4, 8))


def floor(material=MATT, size=100):
    return pr.Mesh(pr.shapes.plane(size, size), material)


def from_above(scene, height=0.05, span=8, size=128, **options):
    """The plane z = 0 and the x and y of its pixels, from under whatever hangs above it."""
    camera = pr.OrthographicCamera(span, near=0.001, position=(0, 0, height))
    places = ((np.arange(size) + 0.5) / size - 0.5) * span
    return pr.render(scene, camera, size, size, outputs="linear", **options).linear, *np.meshgrid(places, -places)


def open_share(offsets):
    """Of a unit disc beside a straight edge."""
    x = offsets.clip(-1, 1)
    return 0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi


@pytest.mark.parametrize(("softness", "height"), [(0.05, 4), (0.2, 1), (0.2, 4)])
def test_a_suns_penumbra_is_its_disc_passing_an_edge(softness, height):
    roof = pr.Mesh(pr.shapes.plane(6, 6), position=(-3, 0, height))
    linear, x, _ = from_above(scene_of(floor(), roof, pr.DirectionalLight(shadows=True, softness=softness)), span=3)
    assert_allclose(linear[..., 0], open_share(x / (height * np.tan(softness))), atol=0.05)


@pytest.mark.parametrize("kind", [pr.PointLight, pr.SpotLight])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_lamps_penumbra_follows_similar_triangles(kind, opacity):
    roof = pr.Mesh(pr.shapes.plane(6, 6), pr.LambertMaterial(opacity=opacity), position=(-3, 0, 2))
    lamp = kind(shadows=True, softness=0.6, position=(0, 0, 6))
    scene = scene_of(floor(), roof, lamp)
    (shadowed, x, _), lamp.shadows = from_above(scene, span=2), False
    expected = 1 - opacity * (1 - open_share(x / (0.6 * 2 / 4)))
    assert_allclose(shadowed[..., 0] / from_above(scene, span=2)[0][..., 0], expected, atol=0.06)


@pytest.mark.parametrize(
    "light", [pr.DirectionalLight(direction=(3, 1, -1), softness=0.1), pr.PointLight(position=(-3, 0, 2), softness=0.5)]
)
def test_a_soft_light_leaves_no_marks_where_nothing_blocks_it(light):
    scene = scene_of(floor(), pr.Mesh(pr.shapes.box(), position=(5, 7, 0.5)), light)
    pictures = []
    for light.shadows in (False, True):
        pictures.append(from_above(scene, span=4)[0])
    assert_array_equal(*pictures)


def test_softness_is_checked():
    for make, value in [(pr.DirectionalLight, 2), (pr.PointLight, -1), (pr.SpotLight, np.nan)]:
        with pytest.raises(ValueError, match="softness"):
            make(softness=value)


def hanging_ball(material=BLACK, scale=1, at=(0, 0, 0)):
    return pr.Mesh(pr.shapes.sphere(1, 48, 32), material, position=np.add(at, (0, 0, 1.5 * scale)), scale=scale)


def form_factor(x, y):
    """Of that ball, from a point of the floor."""
    return 1.5 / (x * x + y * y + 1.5**2) ** 1.5


def test_a_ball_hides_its_form_factor_of_an_even_sky_without_bands():
    linear, x, y = from_above(scene_of(floor(), hanging_ball(), environment=pr.Environment(ONES, shadows=True)))
    assert_allclose(linear[..., 0], 1 - form_factor(x, y), atol=0.04)
    assert (
        np.abs(np.diff(linear[..., 0], 2, axis=1)).max() < 1 / 32 / 3
    )  # the edge of one patch's shadow is a step of 1/32


@pytest.mark.parametrize(("scale", "at"), [(1e-4, (0, 0, 0)), (300, (5e5, 5e6, 0))])
def test_at_any_scale_and_place(scale, at):
    ground = floor(size=100 * scale)
    ground.position = at
    scene = scene_of(ground, hanging_ball(BLACK, scale, at), environment=pr.Environment(ONES, shadows=True))
    camera = pr.OrthographicCamera(8 * scale, near=1e-3 * scale, position=np.add(at, (0, 0, 0.05 * scale)))
    linear = pr.render(scene, camera, 128, 128, outputs="linear").linear
    assert_allclose(linear[..., 0], 1 - form_factor(*from_above(pr.Scene())[1:]), atol=0.04)


def test_a_close_up_of_a_wide_scene_is_as_exact():
    strays = [hanging_ball(at=(x, 300, 0)) for x in (-300, 300)]
    scene = scene_of(floor(size=2000), hanging_ball(), *strays, environment=pr.Environment(ONES, shadows=True))
    linear, x, y = from_above(scene)
    assert_allclose(linear[..., 0], 1 - form_factor(x, y), atol=0.05)


@pytest.mark.parametrize("degrees", [3, 25])
def test_a_bright_source_casts_the_shadow_that_rays_give(degrees):
    sky = 0.3 + (np.cos(np.radians(degrees)) < DIRECTIONS @ (0.6, 0, 0.8)) * 1.5 / np.radians(degrees) ** 2
    linear, x, y = from_above(scene_of(floor(), hanging_ball(), environment=pr.Environment(sky, shadows=True)))
    to_ball = np.dstack([-x, -y, np.full_like(x, 1.5)])[::4, ::4].reshape(-1, 3)
    is_open = to_ball @ DIRECTIONS.reshape(-1, 3).T < np.sqrt(np.square(to_ball).sum(1, keepdims=True) - 1)
    expected = is_open @ (sky * ANGLES * DIRECTIONS[..., 2].clip(0)).ravel() / np.pi
    errors = np.abs(linear[::4, ::4, 0].ravel() - expected) / expected.max()
    assert errors.mean() < 0.015 and np.quantile(errors, 0.98) < 0.08


def test_white_things_under_a_white_sky_bounce_back_all_that_they_block():
    scene = scene_of(floor(), hanging_ball(MATT), environment=pr.Environment(ONES, shadows=True))
    linear = pr.render(
        scene, pr.PerspectiveCamera(position=(0, -5, 0.8)).look_at((0, 0, 1)), 64, 64, outputs="linear"
    ).linear
    assert_allclose(linear[linear[..., 3] > 0], 1, atol=0.02)


def test_a_closed_room_is_dark():
    room = pr.Mesh(pr.shapes.box(4), pr.LambertMaterial(0.7), position=(0, 0, 2.01))
    scene = scene_of(floor(), room, environment=pr.Environment(ONES, shadows=True))
    camera = pr.PerspectiveCamera(90, position=(0, 0, 2)).look_at((1, 2, 1), up=(0, 0, 1))
    assert pr.render(scene, camera, 64, 64, outputs="linear").linear[..., :3].max() < 0.02


def test_a_mirror_is_dark_where_it_faces_a_black_blocker():
    mirror = floor(pr.StandardMaterial(metallic=1, roughness=0.1))
    linear, x, y = from_above(scene_of(mirror, hanging_ball(), environment=pr.Environment(ONES, shadows=True)))
    assert linear[np.hypot(x, y) < 0.3, 0].max() < 0.15 and linear[np.hypot(x, y) > 2.5, 0].min() > 0.95


def test_an_occlusion_map_is_not_counted_twice():
    def seen(occlusion):
        material = pr.StandardMaterial(roughness=1, occlusion_texture=np.full((1, 1), occlusion))
        return from_above(scene_of(floor(material), hanging_ball(), environment=pr.Environment(ONES, shadows=True)))[0]

    plain, mapped = seen(1.0)[..., 0], seen(0.7)[..., 0]
    assert_allclose(mapped, np.minimum(plain, 0.7), atol=0.02)


def test_a_round_thing_does_not_flicker_as_it_turns():
    ball = hanging_ball(pr.LambertMaterial(0.5))
    scene, frames = scene_of(floor(), ball, environment=pr.Environment(ONES, shadows=True)), []
    for _ in range(4):
        ball.rotate(pr.Quaternion.from_axis_angle((0, 0, 1), 0.05))
        frames.append(from_above(scene)[0])
    assert np.abs(np.diff(frames, axis=0)).max() < 2 / 255


def test_the_same_bytes_on_any_threads_instruction_set_and_cache(each_isa):
    ring = pr.Mesh(pr.shapes.torus(), pr.StandardMaterial("gold", metallic=0.5, clearcoat=1), position=(0, 0, 1.4))
    lamp = pr.PointLight(position=(1, 2, 5), shadows=True, softness=0.4)
    scene = scene_of(floor(), ring, lamp, environment=pr.Environment.studio(shadows=True))
    camera, kept = pr.PerspectiveCamera(position=(1, -5, 3)).look_at((0, 0, 1), up=(0, 0, 1)), pr.Renderer()

    def draw(renderer):
        return renderer.render(scene, camera, 90, 70, outputs="linear", samples=4).linear

    draw(kept)
    for change in (lambda: setattr(ring.material, "color", "red"), lambda: ring.translate((0.2, 0, 0))):
        change()
        assert_array_equal(draw(kept), draw(pr.Renderer(threads=3)))
    frames = each_isa(lambda: draw(pr.Renderer(threads=1)))
    assert_array_equal(frames, [draw(kept)] * len(frames))


def test_a_panorama_needs_no_survey():
    scene = scene_of(floor(), hanging_ball(), environment=pr.Environment(ONES, shadows=True))
    frame = pr.render(
        scene, pr.EquirectangularCamera(position=(2, 0, 0.4)), 64, 32, outputs=("linear", "position", "depth")
    )
    on_floor = (frame.depth > 0) & (np.abs(frame.position[..., 2]) < 1e-3)
    assert_allclose(frame.linear[on_floor, 0], 1 - form_factor(*frame.position[on_floor].T[:2]), atol=0.06)


def test_a_catchers_alpha_is_the_share_that_is_blocked_and_it_stays_out_of_depth():
    scene = scene_of(floor(pr.ShadowCatcher()), hanging_ball(MATT), environment=pr.Environment(ONES, shadows=True))
    linear, x, y = from_above(scene)
    assert not linear[..., :3].any()
    assert_allclose(linear[..., 3], form_factor(x, y), atol=0.04)
    assert not pr.render(scene, pr.OrthographicCamera(8, position=(0, 0, 0.2)), 8, 8, outputs="depth").depth.any()

    scene.environment, scene.ambient = None, 0.25
    scene.add(pr.DirectionalLight(intensity=0.75, shadows=True))
    alpha, radii = from_above(scene)[0][..., 3], np.hypot(x, y)
    assert_allclose(alpha[radii < 0.9], 0.75, atol=1e-5)
    assert not alpha[radii > 1.1].any()
