import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pyraster as pr
from pyraster.rendering import attachments

OUTPUTS = [name for name in attachments.OUTPUTS if name != "flow"]  # which needs a second moment

RNG = np.random.default_rng(0)
POSES = {
    "positions": RNG.uniform(-1, 1, (40, 3, 3)),
    "rotations": RNG.normal(size=(40, 3, 4)),
    "scales": RNG.uniform(-2, 2, (40, 3, 3)),
}
CUBE, FOLDED = pr.Mesh(pr.shapes.box()), [[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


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


def test_a_batch_is_metered_with_its_own_shadows():
    (scene, nodes), poses = rig(shadows=True), {name: values[:12] for name, values in POSES.items()}
    batch = pr.render_batch(scene, eye(), 40, 30, nodes=nodes, **poses, exposure="auto", threads=2)
    for index, frame in enumerate(batch):
        pr.set_poses(nodes, **{name: values[index] for name, values in poses.items()})
        assert_same(frame, pr.Renderer().render(scene, eye(), 40, 30, exposure="auto"))


def test_matrices_keep_their_shear_and_mirrors():
    (scene, nodes), matrices = rig(shadows=True), np.tile(np.eye(4), (6, 3, 1, 1))
    matrices[:, :, :3] = RNG.normal(size=(6, 3, 3, 4))
    before = pr.world_matrices(nodes)
    batch = pr.render_batch(scene, eye(), 40, 30, nodes=nodes, matrices=matrices, outputs=OUTPUTS)
    assert np.array_equal(pr.world_matrices(nodes), before) and (np.linalg.det(matrices) < 0).any()
    for frame, own in zip(batch, matrices, strict=True):
        scene, nodes = rig(shadows=True)
        for node, matrix in zip(nodes, own, strict=True):
            node.matrix = matrix
        assert_same(frame, pr.render(scene, eye(), 40, 30, outputs=OUTPUTS))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("segments", [10, 50])  # the larger keeps its clusters as it moves
def test_vertices_move_one_mesh_as_an_update_would(dtype, segments):
    ball, scene = pr.shapes.sphere(1, segments, segments), rig(shadows=True)[0]
    shared = pr.Geometry(ball.positions, ball.indices, normals="smooth")
    soft, _ = (scene.add(pr.Mesh(shared, position=(x, 0, 0))) for x in (-2, 2))
    vertices = (ball.positions * RNG.uniform(0.5, 1.5, (5, 1, 3))).astype(dtype)
    batch = pr.render_batch(scene, eye(), 40, 30, vertices={soft: vertices}, outputs=OUTPUTS)
    assert soft.geometry is shared and np.array_equal(shared.positions, ball.positions)
    soft.geometry = pr.Geometry(ball.positions, ball.indices, normals="smooth")
    for frame, positions in zip(batch, vertices, strict=True):
        soft.geometry.update(positions=positions)
        assert_same(frame, pr.render(scene, eye(), 40, 30, outputs=OUTPUTS))


def test_each_frame_has_its_background_even_if_that_is_in_out():
    scene, images = rig()[0], RNG.integers(0, 256, (3, 9, 12, 4), np.uint8)
    for backgrounds in (images, images[..., :3], ["red", images[0], (0, 0.5, 0)], RNG.random((3, 3))):
        batch = pr.render_batch(scene, eye(), 12, 9, backgrounds=backgrounds)
        for frame, background in zip(batch, backgrounds, strict=True):
            assert_same(frame, pr.render(scene, eye(), 12, 9, background=background))
    batch.color[:] = images
    expected = pr.render_batch(scene, eye(), backgrounds=images[::-1])
    assert_same(pr.render_batch(scene, eye(), backgrounds=batch.color[::-1], out=batch, threads=1), expected)


def test_scipy_rotations_in_each_form():
    (scene, nodes), turns = rig(), Rotation.from_quat(POSES["rotations"][:4].reshape(-1, 4))
    expected = pr.render_batch(scene, eye(), 12, 9, nodes=nodes, rotations=turns.as_quat().reshape(4, 3, 4))
    by_frame = [turns[start : start + 3] for start in range(0, 12, 3)]
    for rotations in (turns, by_frame, [list(row) for row in by_frame]):
        assert_same(pr.render_batch(scene, eye(), 12, 9, nodes=nodes, rotations=rotations), expected)
    assert len(pr.render_batch(scene, eye(), 4, 4, nodes=nodes[:1], rotations=list(turns))) == 12


def test_several_cameras_for_each_world():
    (scene, nodes), options = rig(shadows=True), {"outputs": ("color", "depth", "instance")}
    cameras, positions = [eye(), nodes[1].add(eye(1))], POSES["positions"][:3]
    images = RNG.integers(0, 256, (3, 2, 9, 12, 3), np.uint8)
    batch = pr.render_batch(scene, [cameras], nodes=nodes, positions=positions, backgrounds=images, **options)
    assert batch.color.shape == (3, 2, 9, 12, 4) and repr(batch).startswith("<Frame 3 x 2 x 12x9")
    assert (len(batch), len(batch[1:]), len(batch[1:][0]), batch.width, batch.height) == (3, 2, 2, 12, 9)
    for world, frames in enumerate(pickle.loads(pickle.dumps(batch.without_nodes()))):
        pr.set_poses(nodes, positions=positions[world])
        for frame, camera, image in zip(frames, cameras, images[world], strict=True):
            single = pr.render(scene, camera, background=image, **options)
            assert_same(frame, single)
            assert np.array_equal(frame.point_cloud().positions, single.point_cloud().positions)
    own = pr.render_batch(scene, [cameras, cameras[::-1]], 12, 9, backgrounds=["red", "red"])
    assert np.array_equal(own.color[0], own.color[1, ::-1]) and not np.array_equal(own.color[0], own.color[1])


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
        ({"matrices": np.ones((2, 3, 3, 3))}, ValueError, r"matrices must have shape \(B, 3, 4, 4\).*\(2, 3, 3, 3\)"),
        ({"matrices": np.ones((2, 3, 4, 4))}, ValueError, r"affine.*matrices\[0, 0\]"),
        ({"matrices": [[FOLDED] * 3]}, pr.SingularTransformError, r"matrices\[0, 0\]"),
        ({"matrices": [[np.eye(4)] * 3], "scales": [[1] * 3]}, ValueError, "given twice"),
        ({"rotations": Rotation.identity(4)}, ValueError, r"rotations must have shape \(B, 3, 4\).*\(4, 4\)"),
        ({"nodes": None, "vertices": np.zeros((2, 3, 3))}, TypeError, "vertices must be a dict"),
        ({"nodes": None, "vertices": {pr.shapes.box(): []}}, TypeError, "each key of vertices"),
        ({"nodes": None, "vertices": {CUBE: np.zeros((24, 3))}}, ValueError, r"vertices.*\(B, 24, 3\).*\(24, 3\)"),
        ({"scales": np.ones((2, 3)), "vertices": {CUBE: np.zeros((3, 24, 3))}}, ValueError, "vertices.*2 in scales"),
        ({"nodes": None, "backgrounds": np.zeros((2, 4, 5, 3))}, ValueError, r"backgrounds\[0\].*\(4, 5, 3\)"),
        ({"nodes": None, "backgrounds": ["red", "rde"]}, ValueError, r"backgrounds\[1\]"),
        ({"nodes": None, "backgrounds": ["red"], "background": "red"}, ValueError, "given twice"),
        ({"nodes": None, "backgrounds": "red"}, TypeError, "backgrounds must be a sequence"),
        ({"nodes": None, "cameras": [[eye()], [eye(), eye()]]}, ValueError, "lists of one length"),
    ],
)
def test_bad_arguments(arguments, error, message):
    scene, nodes = rig()
    with pytest.raises(error, match=message):
        pr.render_batch(scene, **{"cameras": eye(), "width": 4, "height": 4, "nodes": nodes, **arguments})
