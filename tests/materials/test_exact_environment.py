"""Light from a panorama with a sun, against the sum over all its texels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from panoramas import ball, panorama
from pixel_views import unit

DIRECTIONS, ANGLES = panorama(128)
SKY = (0.15 + 0.25 * DIRECTIONS[..., 1:2].clip(0)) * (0.8, 0.9, 1.2)
PLACES = [(0, 1, 0), (0, -1, 0), (0.5, 0.6, 0.6), (0, 0.1, 1), (1, 0, 0), (-0.3, 0.2, -1)]


def sunny(toward, degrees, strength):
    cosines = DIRECTIONS @ unit(np.array(toward, float))
    disc = cosines >= min(np.cos(np.radians(degrees)), cosines.max())
    return SKY + disc[..., None] * np.array([1, 0.9, 0.7]) * strength * np.pi / ANGLES[disc].sum()


@pytest.mark.parametrize("toward", PLACES, ids=str)
@pytest.mark.parametrize(("degrees", "strength"), [(0, 10), (2.5, 5), (5, 2), (2, 0.03), (20, 2)])
def test_diffuse_light_is_within_five_percent(toward, degrees, strength):
    image = sunny(toward, degrees, strength)
    seen, n = ball(pr.LambertMaterial(), 20, environment=pr.Environment(image))
    expected = ((n @ DIRECTIONS.reshape(-1, 3).T).clip(0) * ANGLES.ravel()) @ image.reshape(-1, 3) / np.pi
    assert_allclose(seen, expected, rtol=0.05)


@pytest.mark.xfail(strict=True, reason="a sun is drawn as a disc, so one of two texels is 9% off on its terminator")
def test_diffuse_light_under_a_sun_that_is_not_round():
    test_diffuse_light_is_within_five_percent((-0.3, 0.2, -1), 1.2, 10)


@pytest.mark.parametrize("toward", PLACES, ids=str)
@pytest.mark.parametrize("roughness", [0.2, 0.35, 0.5])
def test_a_glossy_metal_is_within_fifteen_percent_on_nine_pixels_in_ten(toward, roughness):
    image, lights, a2 = sunny(toward, 2, 3), DIRECTIONS.reshape(-1, 3), roughness**4
    seen, n = ball(pr.StandardMaterial(metallic=1, roughness=roughness), 16, environment=pr.Environment(image))
    nl, nh, nv = (n @ lights.T).clip(0), n @ unit(lights + np.array([0, 0, 1])).T, n[:, 2:]
    visibility = 0.5 / (nl * np.sqrt(a2 + (1 - a2) * nv**2) + nv * np.sqrt(a2 + (1 - a2) * nl**2))
    lobe = a2 / (np.pi * (nh**2 * (a2 - 1) + 1) ** 2) * visibility * nl * ANGLES.ravel()
    expected = lobe @ image.reshape(-1, 3) / lobe.sum(1, keepdims=True)  # after further bounces, white reflects it all
    assert (np.abs(seen / expected - 1).max(1) < 0.15).mean() >= 0.9


def test_a_mirror_shows_a_sun_as_a_disc_of_its_own_brightness():
    image = sunny((0, 0, 1), 6, 1)
    seen, n = ball(pr.StandardMaterial(metallic=1, roughness=0), 200, environment=pr.Environment(image))
    degrees = 2 * np.degrees(np.arccos(n[:, 2].clip(max=1)))
    assert_allclose(seen[degrees < 5, 0], image.max(), rtol=0.05)
    assert seen[(degrees > 8) & (degrees < 60)].max() < 0.01 * image.max()


def test_a_sun_turns_with_its_environment_and_an_occlusion_map_dims_it():
    turn = pr.Quaternion.from_euler("z", 90, degrees=True)
    turned = pr.Environment(sunny((1, 0, 0), 2, 5) - SKY, 2, rotation=turn)
    open_ball, n = ball(pr.LambertMaterial(), environment=turned)
    assert_allclose(open_ball[:, 0], 10 * n[:, 1].clip(0), atol=0.1)
    plain, dimmed = (
        ball(pr.StandardMaterial(occlusion_texture=np.full((1, 1), x)), environment=turned)[0] for x in (1.0, 0.25)
    )
    assert_allclose(dimmed, plain / 4, rtol=1e-4)


@pytest.mark.parametrize("eye", [(0, 0, 4), (3, 2, -1)])
def test_the_studio_as_an_environment_is_the_default_light_and_takes_further_lights(eye):
    scene, camera = pr.Scene(), pr.PerspectiveCamera(position=eye).look_at((0, 0, 0))
    scene.add(pr.Mesh(pr.shapes.sphere(), pr.StandardMaterial("gold", metallic=1, roughness=0.3)))

    def linear():
        return pr.render(scene, camera, 32, 32, outputs="linear").linear[..., :3]

    default = linear()
    scene.environment = pr.Environment.studio()
    assert_array_equal(linear(), default)
    scene.add(pr.PointLight("red", 9, position=(2, 2, 2)))
    both, scene.environment = linear(), None
    assert_allclose(both, default + linear(), rtol=1e-5)
