"""What shadows add to a frame: for each kind of light, for many small frames, and for a scene that holds still."""

import itertools

import numpy as np
import pytest

import pyraster as pr
from test_cliffs import assert_ratio

KINDS = [pr.DirectionalLight, pr.SpotLight, pr.PointLight]


def rings_on_a_floor(kind, shadows, material=pr.StandardMaterial, count=5):
    """The scene, the camera, and `count` by `count` rings."""
    scene, material, ring = pr.Scene(ambient=0.1), material(), pr.shapes.torus()
    flat = pr.Quaternion.from_axis_angle((1, 0, 0), -90, degrees=True)
    scene.add(pr.Mesh(pr.shapes.plane(100, 100), material, rotation=flat))
    places = itertools.product(3 * (np.arange(count) - (count - 1) / 2), repeat=2)
    rings = [scene.add(pr.Mesh(ring, material, position=(x, 0.5, z))) for x, z in places]
    scene.add(kind(position=(-4, 8, 2), shadows=shadows)).look_at((0, 0, 0))
    return scene, pr.PerspectiveCamera(position=np.array([3, 9, 14]) * count / 5).look_at((0, 0, 0)), rings


@pytest.mark.benchmark(group="shadows of moving rings, 1280x720")
@pytest.mark.parametrize("shadows", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_rings_on_a_floor(benchmark, kind, shadows):
    scene, camera, rings = rings_on_a_floor(kind, shadows)
    turns = itertools.cycle(np.random.default_rng(0).normal(size=(16, len(rings), 4)))

    def draw():
        pr.set_poses(rings, rotations=next(turns))
        pr.render(scene, camera, 1280, 720)

    benchmark(draw)


def still_frame(kind, shadows, material=pr.StandardMaterial):
    (scene, camera, _), renderer = rings_on_a_floor(kind, shadows, material), pr.Renderer()
    return lambda: renderer.render(scene, camera, 1280, 720)


@pytest.mark.benchmark(group="a still scene with shadows, again")
@pytest.mark.parametrize("kind", KINDS)
def test_a_still_scene_again(benchmark, kind):
    assert_ratio(benchmark, still_frame(kind, True), still_frame(kind, False), 1.5)


def small_frames(shadows, side, in_batch, material=pr.StandardMaterial):
    (scene, camera, rings), rng = rings_on_a_floor(pr.DirectionalLight, shadows, material, 2), np.random.default_rng(0)

    def poses():
        """New in each call, so that no kept shadow map fits."""
        return rng.uniform((-2, 0.5, -2), (2, 1.5, 2), (64, 4, 3)), rng.normal(size=(64, 4, 4))

    def batch():
        positions, rotations = poses()
        pr.render_batch(scene, camera, side, side, nodes=rings, positions=positions, rotations=rotations)

    def loop():
        for positions, rotations in zip(*poses(), strict=True):
            pr.set_poses(rings, positions=positions, rotations=rotations)
            pr.render(scene, camera, side, side)

    return batch if in_batch else loop


@pytest.mark.benchmark(group="64 small frames of moving things, with a shadowed sun")
@pytest.mark.parametrize("in_batch", [True, False])
@pytest.mark.parametrize("side", [64, 128])
def test_small_frames(benchmark, side, in_batch):
    assert_ratio(benchmark, small_frames(True, side, in_batch), small_frames(False, side, in_batch), 4)


def turning_ring(shadows, moves_camera):
    scene, renderer = pr.Scene(environment=pr.Environment.studio(shadows=shadows)), pr.Renderer()
    ring = scene.add(pr.Mesh(pr.shapes.torus(1, 0.4, 320, 160), pr.StandardMaterial("tan")))
    camera, step = (
        pr.PerspectiveCamera(40, position=(0, 2.5, 3.2)).look_at((0, 0, 0)),
        pr.Quaternion.from_euler("y", 0.02),
    )

    def draw():
        (camera if moves_camera else ring).orbit((0, 0, 0), step)
        renderer.render(scene, camera, 1024, 1024, samples=4)

    return draw


@pytest.mark.benchmark(group="an environment's shadows, for 100,000 triangles at 1024x1024")
@pytest.mark.parametrize(("moves_camera", "most"), [(False, 25), (True, 5)])
def test_an_environments_shadows(benchmark, moves_camera, most):
    assert_ratio(benchmark, turning_ring(True, moves_camera), turning_ring(False, moves_camera), most)
