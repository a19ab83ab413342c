import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from kernel_scenes import OUTPUTS, layers, outlines, shaders, shadows
from pixel_views import scene_of, unit
from pyraster import shading as sl

TURN = pr.Quaternion.from_euler("xyz", (0.4, -1, 0.3))
HALF_ROOM = np.array([3.0, 1.5, 2.0])


def directions(width, height):
    down, around = np.meshgrid((np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width, indexing="ij")
    polar, longitude = np.pi * down, 2 * np.pi * (around - 0.5)
    return np.stack([np.sin(polar) * np.sin(longitude), np.cos(polar), -np.sin(polar) * np.cos(longitude)], -1)


def to_walls(eye, rays):
    with np.errstate(divide="ignore"):
        return np.abs((np.copysign(HALF_ROOM, rays) - eye) / rays).min(-1)


def room(material=None):
    return pr.Mesh(pr.shapes.box(2 * HALF_ROOM), material)


@pytest.mark.parametrize("size", [(256, 128), (203, 141), (64, 200), (12, 5)])
@pytest.mark.parametrize("samples", [1, 4])
def test_every_pixel_sees_along_its_own_ray(size, samples):
    camera = pr.EquirectangularCamera(position=(0.5, -0.3, 0.7), rotation=TURN)
    frame = pr.render(room(), camera, *size, outputs=OUTPUTS, samples=samples)
    rays = TURN.apply(directions(*size).reshape(-1, 3)).reshape(size[1], size[0], 3)
    assert_allclose(camera.rays(*size)[1], rays, atol=1e-14)
    # A ray is rounded by up to 1/512 of a pixel along each axis, and no wall here is more than 5 times as slanted.
    error = 2**0.5 / 512 * min(2 * np.pi / size[0], np.pi / size[1])
    assert_allclose(frame.range, to_walls(camera.position, rays), rtol=5 * error)
    assert_allclose(unit(frame.position - camera.position), rays, atol=error)
    assert_array_equal(frame.depth, frame.range)
    assert (frame.color[..., 3] == 255).all() and (frame.instance == 1).all()
    assert_allclose(
        pr.render(room(), camera, *size, outputs="depth").point_cloud().positions,
        frame.position.reshape(-1, 3),
        atol=5 * error,
    )


def test_it_draws_an_environment_as_it_was_given():
    image = np.random.default_rng(0).random((60, 120, 3), np.float32)
    scene = pr.Scene(environment=pr.Environment(image, background=True))
    seen = pr.render(scene, pr.EquirectangularCamera(), 120, 60, outputs="linear").linear[..., :3]
    # Rounding a ray moves it by 1/360 of a row, and toward a pole by that over the sine in columns.
    error = (1 + 1 / np.sin(np.pi * (np.arange(60) + 0.5) / 60)) / 360
    assert (np.abs(seen - image).max((1, 2)) < error).all()


def test_project_and_unproject():
    camera = pr.EquirectangularCamera(position=(1, 2, 3))
    ways = np.array([(0, 0, -2), (3, 0, 0), (-1, 0, 0), (0, 1, -1), (0, 0, 0)])
    pixels = camera.project(ways + camera.position, 400, 200)
    expected = [(199.5, 99.5, 2), (299.5, 99.5, 3), (99.5, 99.5, 1), (199.5, 49.5, 2**0.5), [np.nan] * 3]
    assert_allclose(pixels, expected)
    assert_allclose(camera.unproject(pixels, 400, 200)[:4], ways[:4] + camera.position, atol=1e-12)
    assert pr.render(room(), camera, width=50).color.shape == (25, 50, 4)


def test_a_lamps_light_and_shadow_are_those_of_the_closed_form():
    lamp, eye = np.array([0.2, 1.0, 0.1]), np.array([1.0, -0.2, 0.3])
    blind = pr.Mesh(pr.shapes.plane(1, 1), pr.UnlitMaterial(), position=(0.2, 0.4, 0.1), rotation=(-1, 0, 0, 1))
    scene = scene_of(room(pr.LambertMaterial()), blind, pr.PointLight(position=lamp, shadows=True))
    frame = pr.render(
        scene, pr.EquirectangularCamera(position=eye), 400, 200, outputs=("linear", "position", "normal", "instance")
    )
    offsets = lamp - frame.position
    expected = (offsets * frame.normal).sum(-1) / np.linalg.norm(offsets, axis=-1) ** 3
    from_axis = (
        np.abs(offsets[..., ::2]).max(-1) / np.maximum(offsets[..., 1], 1e-9) * 0.6 / 0.5
    )  # 1 on the shadow's edge
    lit, dark = (frame.instance == 1) & (from_axis > 1.05), (frame.instance == 1) & (from_axis < 0.95)
    assert min(lit.sum(), dark.sum()) > 5000
    assert (np.abs(frame.linear[..., 0] / expected - 1)[lit] > 0.01).mean() < 0.003
    assert not frame.linear[dark, 0].any()


def seams(width, height):
    """Whether each pixel belongs to another face of the cube than the pixel to its right, and than the one below."""
    rays = directions(width, height)
    axis = np.abs(rays).argmax(-1)
    return np.diff(axis, axis=1) != 0, np.diff(axis, axis=0) != 0


def view_space_light():
    def vertex(v, u):
        return u.projection @ (u.model_view @ sl.vec4(v.position * 1.01, 1)), {"normal": u.normal_matrix @ v.normal}

    return pr.ShaderMaterial(vertex, lambda f, u: sl.normalize(f.normal) * 0.5 + 0.5)


@pytest.mark.parametrize("material", [pr.StandardMaterial(roughness=0.6), view_space_light()], ids=["studio", "shader"])
def test_light_that_turns_with_the_camera_has_no_seams(material):
    camera = pr.EquirectangularCamera(position=(0.1, 0, 0.2), rotation=TURN)
    light = pr.render(pr.Mesh(pr.shapes.sphere(2, 96, 64), material), camera, 256, 128, outputs="linear").linear
    for seam, axis in zip(seams(256, 128), (1, 0), strict=True):
        steps = np.abs(np.diff(light, axis=axis)).max(-1)
        assert 0 < steps[seam].max() <= 1.1 * steps[~seam].max() < 0.05


def test_texture_filtering_is_that_of_the_real_pixels_on_every_face():
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {"place": v.position}

    def fragment(f, u):
        return {"color": sl.vec3(1), "across": sl.dfdx(f.place), "down": sl.dfdy(f.place)}

    floor = pr.Mesh(
        pr.shapes.plane(99, 99), pr.ShaderMaterial(vertex, fragment), position=(0, -1, 0), rotation=(-1, 0, 0, 1)
    )
    frame = pr.render(floor, pr.EquirectangularCamera(), 512, 256, outputs=("across", "down"))
    polar = np.pi * (np.arange(8, 100)[::-1, None] + 0.5) / 256  # from straight down: the lowest face and four others
    step = np.pi / 256
    # One-sided differences are off by half a step, in which these lengths change by under 2%.
    assert_allclose(np.linalg.norm(frame["across"][156:248], axis=-1) / (step * np.tan(polar)), 1, atol=0.04)
    assert_allclose(np.linalg.norm(frame["down"][156:248], axis=-1) / (step / np.cos(polar) ** 2), 1, atol=0.02)


@pytest.mark.parametrize("make", [shadows, layers, outlines, shaders])
def test_the_same_bytes_everywhere_and_every_pixel_is_written(make, each_isa):
    options = make() | {"outputs": OUTPUTS, "samples": 4, "width": 150, "height": 70}
    del options["camera"]
    camera = pickle.loads(pickle.dumps(pr.EquirectangularCamera(position=(0, 1, 0.5), rotation=TURN)))
    expected = pr.Renderer().render(camera=camera, **options, threads=1)
    dirty = pickle.loads(pickle.dumps(expected))

    def again():
        for name in OUTPUTS:
            dirty[name][...] = 77
        pr.render(camera=camera, **options, threads=3, out=dirty)
        return [name for name in OUTPUTS if dirty[name].tobytes() != expected[name].tobytes()]

    assert not any(each_isa(again))
    batch = pr.render_batch(cameras=[camera] * 3, **options)
    assert_array_equal(batch.color, [expected.color] * 3)


def test_a_photograph_stays_behind_it():
    photograph = np.random.default_rng(0).integers(0, 256, (70, 150, 3), np.uint8)
    ball = pr.Mesh(pr.shapes.sphere(), position=(1, 1, -1))
    frame = pr.render(ball, pr.EquirectangularCamera(), 150, 70, outputs=("color", "depth"), background=photograph)
    assert_array_equal(frame.color[frame.depth == 0, :3], photograph[frame.depth == 0])
    solid_angle = ((frame.depth > 0) * np.hypot(*directions(150, 70)[..., ::2].T).T).sum() * 2 * np.pi**2 / (150 * 70)
    assert solid_angle == pytest.approx(2 * np.pi * (1 - (2 / 3) ** 0.5), rel=0.03)


def test_what_needs_one_projection_says_so():
    camera = pr.EquirectangularCamera()
    with pytest.raises(TypeError, match="no matrix describes"):
        camera.projection_matrix()
    with pytest.raises(TypeError, match="PerspectiveCamera"):
        pr.capture(room(), camera)
    with pytest.raises(ValueError, match="fit needs"):
        camera.fit(room())


def widths_of_ring(latitude):
    angles, up = np.linspace(0, 2 * np.pi, 201), np.tan(np.radians(latitude))
    ring = np.column_stack([np.sin(angles), np.full(201, up), np.cos(angles)])
    lines = pr.Lines(ring, np.column_stack([np.arange(200), np.arange(1, 201)]), width=3)
    return (pr.render(lines, pr.EquirectangularCamera(), outputs="depth").depth > 0).sum(0)


@pytest.mark.parametrize("latitude", [0, 40, 55, 70])
def test_a_line_keeps_its_width_all_the_way_around(latitude):
    widths = widths_of_ring(latitude)
    assert np.median(widths) >= 3 and np.mean(widths >= 2) > 0.99


NEAR_A_POLE = pytest.mark.xfail(strict=True, reason="a whole tile has one scale, that of its longest step")


@pytest.mark.parametrize("latitude", [0, 40, 55, pytest.param(70, marks=NEAR_A_POLE)])
def test_a_line_is_at_most_twice_as_wide(latitude):
    assert widths_of_ring(latitude).max() <= 6
