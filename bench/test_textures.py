"""What a material's maps cost: in every frame, and once, to convert them."""

import numpy as np
import pytest

import pyraster as pr

NAMES = "texture", "normal_texture", "metallic_roughness_texture", "occlusion_texture", "emissive_texture"
CAMERA = pr.PerspectiveCamera(position=(0, 0, 2.7))


def mapped_ball(count):
    rng = np.random.default_rng(0)
    maps = {name: rng.integers(96, 160, (2048, 2048, 3), np.uint8) for name in NAMES[:count]}
    return pr.Mesh(pr.shapes.sphere(1), pr.StandardMaterial(**maps))


@pytest.mark.benchmark(group="2048x2048 maps, 1920x1080")
@pytest.mark.parametrize("count", [0, 1, 3, 5])
def test_frame(benchmark, count):
    benchmark(pr.render, mapped_ball(count), CAMERA, 1920, 1080)


@pytest.mark.benchmark(group="converting 2048x2048 maps")
@pytest.mark.parametrize("count", [1, 5])
def test_first_use(benchmark, count):
    benchmark.pedantic(pr.render, setup=lambda: ((mapped_ball(count), CAMERA, 16, 16), {}), rounds=5)
