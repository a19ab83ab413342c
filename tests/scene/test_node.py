import copy
import gc
import itertools
import math
import pickle
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pyraster as pr


def reference(node):
    """The world matrix and the product of the rotations, by plain NumPy and SciPy."""
    above, turned = (np.eye(4), np.eye(3)) if node.parent is None else reference(node.parent)
    (xy, xz, yz), turn = node.shear, Rotation.from_quat(node.rotation).as_matrix()
    stretch = np.array([[1, xy, xz], [0, 1, yz], [0, 0, 1]]) * node.scale
    world = np.eye(4)
    world[:, 3] = above @ (*node.position, 1)
    world[:3, :3] = (above[:3, :3] if node.inherit_scale else turned) @ turn @ stretch
    return world, turned @ turn


def test_world_matrices_stay_current_through_random_edits(tree, rng, posed):
    for _ in range(60):
        node, other, read = (tree[i] for i in rng.integers(len(tree), size=3))
        edit = rng.integers(5)
        if edit == 0:
            posed(node)
        elif edit == 1 and other not in node.traverse():
            other.add(node)
        elif edit == 2 and node.parent:
            node.parent.remove(node)
        elif edit == 3:
            node.inherit_scale = not node.inherit_scale
        else:
            pr.set_poses([node, other], positions=rng.normal(size=(2, 3)))
        assert_allclose(read.world_matrix, reference(read)[0], atol=1e-12)
    assert_allclose(pr.world_matrices(tree), [reference(node)[0] for node in tree], atol=1e-12)
    assert all(node in node.parent.children for node in tree if node.parent)


def test_children_keep_their_order_and_traversal_is_depth_first():
    root = pr.Transform(name="r")
    a, b, c, d = (root.add(pr.Transform(name=name)) for name in "abcd")
    a.add(c)
    root.remove(d)
    root.add(d)
    root.add(b)
    assert root.children == (a, d, b)
    assert [node.name for node in root.traverse()] == list("racdb")
    assert list(a.traverse()) == [a, c]
    assert (root.find("c"), root.find("r"), a.find("b"), c.root) == (c, root, None, root)


def test_the_graph_may_change_during_a_traversal(tree):
    for node in tree[0].traverse():
        if node.parent:
            node.parent.remove(node)
    assert not any(node.children for node in tree)


@pytest.mark.parametrize("method", ["add", "attach"])
def test_a_cycle_is_refused_with_the_graph_unchanged(rig, method):
    before = str(rig.root), pr.world_matrices(rig.root.traverse()).tobytes()
    for child in (rig.grandchild, rig.parent, rig.root):
        with pytest.raises(ValueError, match="ancestor"):
            getattr(rig.grandchild, method)(child)
    for child in (None, "child", pr.shapes.box()):
        with pytest.raises(TypeError, match="child"):
            getattr(rig.root, method)(child)
    with pytest.raises(ValueError, match="whose parent is <Transform 'parent'>"):
        rig.root.remove(rig.child)
    assert (str(rig.root), pr.world_matrices(rig.root.traverse()).tobytes()) == before


@pytest.mark.parametrize(
    "name", ["position", "scale", "shear", "rotation", "world_position", "world_rotation", "matrix"]
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(rig, name):
    before = rig.child.world_matrix
    wrong = [(1, 2), (1, math.nan, 3), (1, 2, 3, math.inf), "abc", [[1, 2], [3]], (1j, 0, 0), (10**400, 0, 0), object()]
    for value in [*wrong, np.full((4, 4), np.nan), np.array([1, 2, np.inf], np.float32)]:
        with pytest.raises((ValueError, TypeError), match=name):
            setattr(rig.child, name, value)
    assert_array_equal(rig.child.world_matrix, before)


@pytest.mark.parametrize(
    "options", [{"name": 5}, {"instance_id": 0}, {"instance_id": 2**31}, {"instance_id": 1.5}, {"category": 1.5}]
)
def test_bad_labels(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        pr.Transform(**options)


def odd_layouts(values):
    """The same numbers in the arrays that a fast path could misread."""
    plain = np.array(values, np.float64)
    unaligned = np.frombuffer(b"\0" + plain.tobytes(), offset=1).reshape(plain.shape)
    strided = [np.repeat(plain, 2, axis=-1)[..., ::2], plain[::-1].copy()[::-1], np.asfortranarray(plain)]
    types = [plain.astype(kind) for kind in (">f8", ">f4", "f4", "f2", "i8", "u1", np.longdouble)]
    return [unaligned, *strided, *types, np.ma.array(plain), plain.tolist(), list(plain.astype("f4"))]


def test_any_array_layout_is_read_alike():
    for value in odd_layouts([1, 2, 3]):
        node = pr.Transform(position=value, scale=value)
        assert node.position.tolist() == node.scale.tolist() == [1, 2, 3]
    for value in odd_layouts(pr.matrices.translation((1, 2, 3))):
        node.matrix = value
        assert_array_equal(node.matrix, pr.matrices.translation((1, 2, 3)))
    nodes = [pr.Transform(), pr.Transform()]
    for value in odd_layouts([[1, 2, 3], [4, 5, 6]]):
        pr.set_poses(nodes, positions=value)
        assert [each.position.tolist() for each in nodes] == [[1, 2, 3], [4, 5, 6]]
        assert node.transform_points(value).tolist() == [[2, 4, 6], [5, 7, 9]]


def test_vector_properties_are_read_only_snapshots():
    node = pr.Transform(position=(1, 2, 3))
    before = node.position
    node.position += (1, 1, 1)
    node.scale *= 2
    node.matrix @= pr.matrices.translation((1, 0, 0))
    assert (before.tolist(), node.position.tolist()) == ([1, 2, 3], [4, 3, 4])
    for name in ("position", "scale", "shear", "matrix", "world_position", "world_matrix", "world_scale"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(node, name)[0] = 5
    with pytest.raises(ValueError, match="read-only"):
        node.position[0] += 5
    unpickled = [pickle.loads(pickle.dumps(before, protocol)) for protocol in (4, 5)]
    for derived in (before + 1, before.copy(), np.array(before), *unpickled):
        assert type(derived) is np.ndarray and derived.flags.writeable
    assert isinstance(before.sum(), float)


def test_set_poses_equals_setting_one_by_one(tree, rng):
    twins = list(tree[0].copy().traverse())
    nodes = list(tree[0].traverse())
    positions, rotations, scales = rng.normal(size=(20, 3)), rng.normal(size=(20, 4)), rng.uniform(1, 2, 20)
    kept = rotations.copy()
    pr.set_poses(iter(nodes), positions=positions, rotations=rotations, scales=scales)
    for twin, position, rotation, scale in zip(twins, positions, rotations, scales, strict=True):
        twin.position, twin.rotation, twin.scale = position, rotation, scale
    assert_array_equal(pr.world_matrices(nodes), pr.world_matrices(twins))
    assert_array_equal(rotations, kept)
    for given in (Rotation.from_quat(rotations), [twin.rotation for twin in twins]):
        pr.set_poses(nodes, rotations=given)
        assert_allclose(pr.world_matrices(nodes), pr.world_matrices(twins), atol=1e-11)


@pytest.mark.parametrize(
    "wrong",
    [{"rotations": [[0, 0, 0, 1], [0, 0, 0, 0]]}, {"scales": np.array([[1, 1, 1], [1, np.nan, 1]])}, {"scales": [1]}],
)
def test_set_poses_is_all_or_nothing(wrong):
    nodes = [pr.Transform(), pr.Transform()]
    with pytest.raises(ValueError, match=next(iter(wrong))):
        pr.set_poses(nodes, positions=np.ones((2, 3)), **wrong)
    with pytest.raises(TypeError, match="index 1"):
        pr.set_poses([nodes[0], None], positions=np.ones((2, 3)))
    pr.set_poses([], positions=[])
    assert_array_equal(pr.world_matrices(nodes), [np.eye(4)] * 2)


def one_of_each():
    box, scene = pr.shapes.box(), pr.Scene(background="red", ambient=0.5, name="all")
    for node in [
        pr.Mesh(box, pr.LambertMaterial("blue"), instance_id=7, category="crate"),
        pr.InstancedMesh(box, None, [np.eye(4)], instance_ids=[9]),
        pr.Points([[0, 0, 0]], size=3),
        pr.Lines([[0, 0, 0], [1, 1, 1]], width=2),
        pr.PerspectiveCamera(30, near=2),
        pr.OrthographicCamera(5),
        pr.MatrixCamera(np.eye(4)),
        pr.CalibratedCamera(np.diag([9, 9, 1]), 8, 6, distortion=(0.1, 0, 0, 0)),
        pr.SpotLight(intensity=3),
    ]:
        scene.add(node).shear = (0.5, 0, 0)
    scene.children[0].visible = False
    return scene


@pytest.mark.parametrize(
    "duplicate", [pr.Transform.copy, copy.copy, copy.deepcopy, lambda n: pickle.loads(pickle.dumps(n))]
)
def test_every_kind_of_node_copies_and_pickles(duplicate):
    scene = one_of_each()
    names = "name instance_id category visible inherit_scale background ambient instance_ids size width fov near"
    names += " view_height projection K distortion intensity matrices world_matrix"
    for old, new in zip(scene.traverse(), duplicate(scene).traverse(), strict=True):
        assert type(new) is type(old) and new is not old
        for name in names.split():
            assert_array_equal(getattr(new, name, None), getattr(old, name, None))


def test_a_copy_is_detached_and_shares_geometry(rig):
    twin = rig.child.copy()
    assert (twin.parent, twin.geometry, twin.material) == (None, rig.child.geometry, rig.child.material)
    assert_array_equal(twin.matrix, rig.child.matrix)
    twin.find("grandchild").position = (9, 9, 9)
    assert rig.grandchild.position.tolist() == [1, 0, 0]


def test_a_pickled_inner_node_brings_its_ancestors(rig):
    child, root = pickle.loads(pickle.dumps((rig.child, rig.root)))
    assert root.find("child") is child
    assert_array_equal(child.children[0].world_matrix, rig.grandchild.world_matrix)


@pytest.mark.parametrize("shape", ["downwards", "upwards", "wide"])
def test_a_hundred_thousand_nodes_need_no_recursion(shape):
    nodes = [pr.Transform(position=(1, 0, 0)) for _ in range(100_000)]
    links = [(nodes[0], node) for node in nodes[1:]] if shape == "wide" else list(itertools.pairwise(nodes))
    for parent, child in reversed(links) if shape == "upwards" else links:
        parent.add(child)
    if shape == "downwards":
        for twin in (nodes[0].copy(), pickle.loads(pickle.dumps(nodes[-1])).root):
            assert list(twin.traverse())[-1].world_position[0] == 100_000
    assert nodes[-1].world_position[0] == (2 if shape == "wide" else 100_000)
    assert list(nodes[0].traverse()) == nodes
    last = weakref.ref(nodes[-1])
    del nodes, links, parent, child
    gc.collect()
    assert last() is None


def test_holding_a_node_keeps_its_world_pose():
    leaf = pr.Transform(position=(1, 0, 0)).add(pr.Transform(position=(0, 2, 0)))
    gc.collect()
    assert leaf.world_position.tolist() == [1, 2, 0]


def test_threads_that_reparent_at_once_leave_one_sound_tree():
    root = pr.Transform()
    nodes = [root.add(pr.Transform(position=(1, 0, 0))) for _ in range(12)]

    def shuffle(seed):
        for a, b in np.random.default_rng(seed).integers(12, size=(5000, 2)).tolist():
            try:
                nodes[a].add(nodes[b])
            except ValueError:
                root.add(nodes[a])
            pr.world_matrices(root.traverse())

    threads = [threading.Thread(target=shuffle, args=(seed,)) for seed in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(list(root.traverse())) == 13
    assert_array_equal(pr.world_matrices(nodes), [reference(node)[0] for node in nodes])
