import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyraster as pr
from pyraster.rendering.attachments import OUTPUTS

RNG = np.random.default_rng(0)
POSES = {
    "positions": RNG.uniform(-1, 1, (40, 3, 3)),
    "rotations": RNG.normal(size=(40, 3, 4)),
    "scales": RNG.uniform(-2, 2, (40, 3, 3)),
}


def rig(shadows=False):
    scene = pr.Scene(ambient=0.1)
    arm = scene.add(pr.Mesh(pr.shapes.box(), pr.StandardMaterial("tomato", opacity=0.6)))
    hand = arm.add(pr.Mesh(pr.shapes.sphere(0.5, 12, 8), instance_id=5))
    return scene, [arm, hand, scene.add(pr.DirectionalLight(shadows=shadows))]


def eye(x=0):
    return pr.PerspectiveCamera(position=(x, 1, 6)).look_at((0, 0, 0))


def assert_same(first, second):
    assert first.outputs == second.outputs
    for name in first.outputs:
        assert getattr(first, name).tobytes() == getattr(second, name).tobytes(), name


@pytest.mark.parametrize(
    ("count", "size", "threads", "samples", "shadows"),
    [(40, (33, 20), 2, 1, False), (5, (70, 65), 3, 4, False), (2, (400, 340), 1, 1, False), (40, (40, 30), 2, 1, True)],
)
def test_a_batch_equals_single_renders(count, size, threads, samples, shadows):
    (scene, nodes), cameras = rig(shadows), [eye(x / 10) for x in range(count)]
    options = {"outputs": OUTPUTS, "samples": samples, "tone_mapping": "aces", "exposure": 2, "background": "navy"}
    poses = {name: values[:count] for name, values in POSES.items()}
    batch = pr.render_batch(scene, cameras, *size, nodes=nodes, **poses, threads=threads, **options)
    assert len(batch) == count and batch.color.shape == (count, size[1], size[0], 4)
    for index, frame in enumerate(batch):
        pr.set_poses(nodes, **{name: values[index] for name, values in poses.items()})
        assert_same(frame, pr.render(scene, cameras[index], *size, **options))
    assert batch.nodes == {1: nodes[0], 5: nodes[1]}


def test_the_scene_is_left_unchanged():
    scene, nodes = rig()
    before = pr.render(scene, eye(), 20, 20), pr.world_matrices(nodes)
    pr.render_batch(scene, eye(), 8, 8, nodes=[nodes[0], nodes[1], nodes[0]], **POSES)
    assert_same(pr.render(scene, eye(), 20, 20), before[0])
    assert np.array_equal(pr.world_matrices(nodes), before[1])


def test_a_camera_moves_with_its_poses():
    wall, camera = pr.Mesh(pr.shapes.plane(50, 50)), pr.PerspectiveCamera()
    batch = pr.render_batch(wall, camera, 4, 4, nodes=[camera], positions=[[[0, 0, 2]], [[0, 0, 3]]], outputs="depth")
    assert batch.depth[:, 1, 1] == pytest.approx([2, 3])
    assert batch[1].point_cloud().positions[:, 2] == pytest.approx(0, abs=1e-5)


def test_one_set_of_poses_serves_many_cameras():
    wall = pr.Mesh(pr.shapes.plane(50, 50))
    cameras = (pr.PerspectiveCamera(position=(0, 0, z)) for z in (2, 3))
    batch = pr.render_batch(wall, cameras, 4, 4, nodes=[wall], positions=[[[0, 0, 1]]], outputs="depth")
    assert batch.depth[:, 1, 1] == pytest.approx([1, 2])


def test_threads_pose_one_scene_apart():
    scene, nodes = rig()

    def draw(part):
        return pr.render_batch(scene, eye(), 16, 16, nodes=nodes, positions=POSES["positions"][part::4])

    with ThreadPoolExecutor(4) as pool:
        for part, batch in enumerate(list(pool.map(draw, range(4)))):
            assert_same(batch, draw(part))


def test_a_batch_is_a_sequence():
    batch = pr.render_batch(rig()[0], [eye(x) for x in range(4)], 12, 9)
    assert np.array_equal(batch[-1].color, batch.color[3]) and np.array_equal(batch[1::2].color, batch.color[1::2])
    assert (len(batch[1:]), batch[-1].width, batch.height) == (3, 12, 9)
    assert batch.stats.draws == 4 * batch[-1].stats.draws == 8
    assert_same(pickle.loads(pickle.dumps(batch))[2], copy.deepcopy(batch)[2])
    with pytest.raises(IndexError, match="4 frames"):
        batch[4]
    with pytest.raises(ValueError, match=r"frame\[0\]"):
        batch.to_pil()


def test_an_empty_batch():
    assert pr.render_batch(rig()[0], [], 12, 9).color.shape == (0, 9, 12, 4)


def test_out_is_reused():
    scene = rig()[0]
    first = pr.render_batch(scene, [eye(), eye(1)], 12, 9)
    color, expected = first.color, first.color[::-1].copy()
    assert pr.render_batch(scene, [eye(1), eye()], 12, 9, out=first).color is color
    assert np.array_equal(color, expected)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"positions": np.zeros((2, 2, 3))}, ValueError, r"positions must have shape \(B, 3, 3\)"),
        ({"positions": np.zeros((2, 3, 3)), "rotations": np.ones((3, 3, 4))}, ValueError, "rotations"),
        ({"rotations": np.zeros((2, 3, 4))}, ValueError, "zeros"),
        ({"positions": np.full((2, 3, 3), np.nan)}, ValueError, "finite"),
        ({"positions": np.zeros((2, 3, 3)), "cameras": [eye()] * 3}, ValueError, "each of the 2"),
        ({"positions": np.zeros((2, 3, 3)), "nodes": None}, TypeError, "nodes"),
        ({}, ValueError, "positions, rotations or scales"),
        ({"nodes": None, "cameras": [eye(), None]}, TypeError, "each of cameras"),
    ],
)
def test_bad_arguments(arguments, error, message):
    scene, nodes = rig()
    with pytest.raises(error, match=message):
        pr.render_batch(scene, **{"cameras": eye(), "width": 4, "height": 4, "nodes": nodes, **arguments})
