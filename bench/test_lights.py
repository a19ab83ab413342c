"""What lights add to a frame. Each should cost only where it reaches, so compare each count with one."""

import numpy as np
import pytest

import pyraster as pr

MATERIALS = [pr.LambertMaterial, pr.StandardMaterial]


def lit_floor(material, lights):
    scene = pr.Scene(ambient=0.1)
    flat = pr.Quaternion.from_axis_angle((1, 0, 0), -90, degrees=True)
    scene.add(pr.Mesh(pr.shapes.plane(40, 40), material(), rotation=flat))
    for light in lights:
        scene.add(light)
    camera = pr.PerspectiveCamera(position=(0, 14, 12))
    camera.look_at((0, 0, 0))
    return scene, camera


def idle_lights(count):
    """In the air above the floor, each too short to reach it."""
    places = np.random.default_rng(0).uniform((-10, 2, -10), (10, 8, 10), (count, 3))
    return [pr.PointLight(range=1, position=place) for place in places]


def idle_spots(count):
    """Of unlimited range, but aimed at the sky."""
    places = np.random.default_rng(0).uniform((-10, 2, -10), (10, 8, 10), (count, 3))
    return [pr.SpotLight(direction=(0, 1, 0), position=place) for place in places]


def short_lights(count):
    """An 8x8 grid whose pools of light touch."""
    return [pr.PointLight(range=1.2, position=(i % 8 * 2 - 7, 0.5, i // 8 * 2 - 7)) for i in range(count)]


@pytest.mark.benchmark(group="lights that reach nothing, 1280x720")
@pytest.mark.parametrize("count", [1, 1000])
@pytest.mark.parametrize("lights", [idle_lights, idle_spots])
@pytest.mark.parametrize("material", MATERIALS)
def test_lights_that_reach_nothing(benchmark, material, lights, count):
    """A thousand should take at most twice as long as one."""
    benchmark(pr.render, *lit_floor(material, lights(count)), 1280, 720)


@pytest.mark.benchmark(group="short-range lights over a floor, 1280x720")
@pytest.mark.parametrize("count", [1, 64])
@pytest.mark.parametrize("material", MATERIALS)
def test_short_lights_over_a_floor(benchmark, material, count):
    """Sixty-four should take at most 1.5 times as long as one."""
    benchmark(pr.render, *lit_floor(material, short_lights(count)), 1280, 720)
