"""Lights are skipped for the pixels that they cannot reach, which must never show."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pyraster import shading as sl
from shader_tools import FULL_SCREEN, in_clip_space

WIDTH, HEIGHT = 150, 70
FLOOR = np.stack(np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5, 0), -1)[:, :, 0]


def random_lights(count, scale=1.0):
    rng, lights = np.random.default_rng(count), []
    for i in range(count):
        place = {"position": rng.uniform((0, 0, 1), (WIDTH, HEIGHT, 9)) * scale, "intensity": scale**2}
        reach = rng.uniform(3, 30) * scale
        if i % 3 == 0:
            lights.append(pr.PointLight(range=reach, **place))
        else:
            cone = {"direction": rng.normal((0, 0, -1)), "outer_angle": rng.choice([0.1, 0.5, np.pi / 2])}
            lights.append(pr.SpotLight(range=reach if i % 3 == 1 else None, **cone, **place))
    return lights


def lit(lights, model=sl.lambert, scale=1.0, scattered=False):
    """A floor that only the shader knows of. `scattered` moves every other pixel away, so that no light is culled."""

    def fragment(f, u):
        away = sl.where(sl.mod(f.coord.x, 4) < 2, 1e9, -1e9) * (sl.mod(f.coord.x, 2) > 1) * scattered
        return model((sl.vec3(f.coord.xy, 0) + away) * scale, (0, 0, 1))

    scene = pr.Scene(ambient=0)
    for node in (pr.Mesh(FULL_SCREEN, pr.ShaderMaterial(in_clip_space, fragment)), *lights):
        scene.add(node)
    return pr.render(scene, pr.MatrixCamera(np.eye(4)), WIDTH, HEIGHT, outputs="linear").linear[..., 0]


def irradiance(light):
    """As KHR_lights_punctual has it."""
    rays = FLOOR - light.position
    distance = np.linalg.norm(rays, axis=-1)
    result = light.position[2] / distance**3 * (1 - (distance / (light.range or np.inf)) ** 4).clip(0)
    if isinstance(light, pr.SpotLight):
        edge = np.cos(light.outer_angle)
        result *= ((rays @ light.direction / distance - edge) / (1 - edge)).clip(0, 1) ** 2
    return result


@pytest.mark.parametrize("count", [1, 15, 16, 50])
@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e6])
def test_every_light_arrives_wherever_it_reaches(count, scale):
    expected = 0.01 + sum(map(irradiance, random_lights(count)))
    lights = [*random_lights(count, scale), pr.DirectionalLight(intensity=0.01)]
    assert_allclose(lit(lights, scale=scale), expected, rtol=1e-3)


@pytest.mark.parametrize("model", [sl.lambert, sl.phong, sl.standard])
def test_culling_changes_no_bit(model):
    lights = random_lights(40)
    culled = lit(lights, model)
    assert culled.any()
    assert_array_equal(culled[:, ::2], lit(lights, model, scattered=True)[:, ::2])
