"""Labels and wide cameras, each held to a ratio of times in one run."""

import numpy as np
import pytest

import pyraster as pr
from scenes import shot
from test_cliffs import assert_ratio


@pytest.mark.benchmark(group="64 channels at 640x480, beside NumPy")
def test_interpolate(benchmark):
    ball = pr.Mesh(pr.shapes.sphere(1, 128, 64))
    frame = pr.render(ball, None, 640, 480, outputs=("mesh", "triangle", "barycentric"))
    values = np.random.default_rng(0).random((ball.geometry.vertex_count, 64), np.float32)

    def with_numpy():
        image, mask = np.zeros((480, 640, 64), np.float32), frame.mesh == 0
        corners = values[ball.geometry.indices[frame.triangle[mask]]]
        image[mask] = np.einsum("nk,nkc->nc", frame.barycentric[mask], corners)

    assert_ratio(benchmark, lambda: frame.interpolate(ball, values), with_numpy, 1 / 5)


@pytest.mark.benchmark(group="a fisheye of 190 degrees at 640x480, beside a pinhole")
@pytest.mark.parametrize("name", ["street", "scan", "swarm"])
def test_fisheye(benchmark, name):
    view = shot(name)
    pose = {"position": view.camera.world_position, "rotation": view.camera.rotation}
    fisheye = pr.FisheyeCamera([[193, 0, 319.5], [0, 193, 239.5], [0, 0, 1]], 640, 480, **pose)

    def draw(camera):
        return lambda: pr.render(view.scene, camera, 640, 480)

    assert_ratio(benchmark, draw(fisheye), draw(view.camera), 3)
