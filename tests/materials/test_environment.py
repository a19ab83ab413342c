import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from panoramas import ball, panorama
from pixel_views import scene_of, to_linear, unit

DIRECTIONS, ANGLES = panorama(128)
COMPASS = 0.5 + 0.5 * DIRECTIONS
SKY = 0.2 + 0.3 * (DIRECTIONS[..., 1:2] > 0) + np.exp(8 * (DIRECTIONS @ (0.6, 0.48, 0.64) - 1))[..., None] * (4, 2, 1)


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.2, 0.5, 0.8, 1])
def test_a_white_ball_vanishes_in_a_white_furnace(metallic, roughness):
    material = pr.StandardMaterial(metallic=metallic, roughness=roughness)
    assert_allclose(ball(material, environment=pr.Environment(np.full((4, 8, 3), 0.25), 4))[0], 1, atol=0.05)
    assert_allclose(ball(material, ambient=1)[0], 1, atol=0.05)


def test_a_mirror_shows_the_reflected_direction():
    seen, n = ball(pr.StandardMaterial(metallic=1, roughness=0), environment=pr.Environment(COMPASS))
    assert_allclose(seen, 0.5 + 0.5 * (2 * n * n[:, 2:] - (0, 0, 1)), atol=0.02)


@pytest.mark.parametrize("image", [COMPASS, SKY])
def test_diffuse_light_is_the_integral_of_the_cosine(image):
    seen, n = ball(pr.LambertMaterial(), 16, environment=pr.Environment(image))
    expected = ((n @ DIRECTIONS.reshape(-1, 3).T).clip(0) * ANGLES.ravel()) @ image.reshape(-1, 3) / np.pi
    assert_allclose(seen, expected, atol=0.03 * expected.max())


@pytest.mark.parametrize("roughness", [0.2, 0.3, 0.4, 0.5, 0.7, 1])
def test_rough_reflections_are_the_image_under_the_ggx_lobe(roughness):
    """Seen along the normal, by the integral of the BRDF; what it loses comes back diffusely from further bounces."""
    lights, a2, environment = DIRECTIONS.reshape(-1, 3), roughness**4, pr.Environment(SKY)
    scene = scene_of(environment=environment)
    plate = scene.add(pr.Mesh(pr.shapes.plane(), pr.StandardMaterial(metallic=1, roughness=roughness)))
    camera = plate.add(pr.OrthographicCamera(0.1, position=(0, 0, 1)))
    for n in unit(np.random.default_rng(0).normal(size=(12, 3)) + np.array([0.6, 0.5, 0.6])):
        plate.look_at(n)
        cosine = (lights @ n).clip(0)
        lobe = (
            a2 / (np.pi * ((1 + cosine) / 2 * (a2 - 1) + 1) ** 2) * 0.5 / (np.sqrt(a2 + (1 - a2) * cosine**2) + cosine)
        )
        once = lobe * cosine * ANGLES.ravel()
        expected = (once + (1 - once.sum()) * cosine * ANGLES.ravel() / np.pi) @ SKY.reshape(-1, 3)
        assert_allclose(pr.render(scene, camera, 1, 1, outputs="linear").linear[0, 0, :3], expected, rtol=0.15)


@pytest.mark.parametrize("height", [64, 700])
def test_a_sun_of_one_texel_keeps_its_energy(height):
    directions, angles = panorama(height)
    image, at = np.zeros(angles.shape), (height // 3, height // 7)
    image[at] = np.pi / angles[at]
    seen, n = ball(pr.LambertMaterial(), environment=pr.Environment(image))
    assert_allclose(seen[:, 0], (n @ directions[at]).clip(0), atol=0.12)


@pytest.mark.parametrize("target", [(0, 0, -1), (1, 0.5, 0), (0, 0.1, 1), (0.01, -1, 0)])
def test_the_background_shows_each_pixels_direction_as_turned(target):
    turn = pr.Quaternion.from_euler("xyz", (0.3, 1, -0.4))
    camera = pr.PerspectiveCamera(80)
    camera.look_at(target)
    pixels = np.stack(np.meshgrid(np.arange(70), np.arange(9), 1), -1).reshape(-1, 3)
    rays = unit(camera.unproject(pixels, 70, 9))
    for rotation, local in [(None, rays), (turn, turn.inverse().apply(rays))]:
        scene = pr.Scene(environment=pr.Environment(COMPASS, 2, background=True, rotation=rotation))
        linear = pr.render(scene, camera, 70, 9, outputs="linear").linear.reshape(-1, 4)
        assert_allclose(linear, np.insert(1 + local, 3, 1, 1), atol=0.015)


def test_turning_an_environment_turns_its_light():
    turned = pr.Environment(SKY, rotation=pr.Quaternion.from_euler("y", 90, degrees=True))
    material = pr.StandardMaterial(metallic=0.5, roughness=0.3)
    rolled = ball(material, environment=pr.Environment(np.roll(SKY, -64, 1)))[0]
    assert_allclose(ball(material, environment=pickle.loads(pickle.dumps(turned)))[0], rolled, rtol=0.01)


def test_integer_images_are_srgb_and_the_background_is_optional():
    scene = pr.Scene(environment=pr.Environment(np.full((2, 4), 128, np.uint8)))
    assert_allclose(ball(pr.LambertMaterial(), environment=scene.environment)[0], to_linear(128), rtol=1e-4)
    assert not pr.render(scene, None, 4, 4).color.any()
    scene.environment.background = True
    assert (pr.render(scene, None, 4, 4).color == (128, 128, 128, 255)).all()
    assert (pr.render(scene, None, 4, 4, background="red").color == (255, 0, 0, 255)).all()


def test_the_same_bytes_on_any_instruction_set(each_isa):
    first, *others = each_isa(lambda: ball(pr.StandardMaterial(metallic=0.5), environment=pr.Environment(SKY))[0])
    assert_array_equal([first, *others], [first] * (len(others) + 1))


@pytest.mark.parametrize(("height", "row", "column"), [(256, 0, 85), (300, 1, 0), (600, -3, 151), (600, 300, 0)])
def test_a_sun_at_a_pole_or_on_the_seam_keeps_its_energy(height, row, column):
    directions, angles = panorama(height)
    image = np.zeros(angles.shape)
    image[row, column] = np.pi / angles[row, column]
    seen, n = ball(pr.LambertMaterial(), environment=pr.Environment(image))
    aside = n @ directions[row, column]
    assert_allclose(seen[:, 0], aside.clip(0), atol=0.12, rtol=0.15)
