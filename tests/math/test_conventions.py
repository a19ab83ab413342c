import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyraster as pr
from pyraster import conventions, matrices

X, Y, Z = np.eye(3)
WORLDS = {  # right, up, forward
    "opengl": (X, Y, -Z),
    "opencv": (X, -Y, Z),
    "directx": (X, Y, Z),
    "unity": (X, Y, Z),
    "unreal": (Y, Z, X),
    "blender": (X, Z, Y),
    "ros": (-Y, Z, X),
}
CAMERAS = {**WORLDS, "blender": (X, Y, -Z)}
POSE = matrices.compose((1, 2, 3), (1, -2, 3, 4))


def test_a_converted_transform_moves_the_same_physical_point_alike():
    point = np.array([4.0, 8, 16])  # to the right, up and forward
    for source, target in itertools.product(WORLDS, repeat=2):
        converted = conventions.convert_world(POSE, source, target)
        before = np.array(WORLDS[source]) @ (POSE @ (*point @ WORLDS[source], 1))[:3]
        after = np.array(WORLDS[target]) @ (converted @ (*point @ WORLDS[target], 1))[:3]
        assert after == pytest.approx(before)
        assert_array_equal(conventions.convert_world(converted, target, source), POSE)


def test_a_converted_camera_stands_and_looks_the_same():
    for source, target in itertools.product(CAMERAS, repeat=2):
        converted = conventions.convert_camera(POSE, source, target)
        assert_array_equal(CAMERAS[target] @ converted[:3, :3].T, CAMERAS[source] @ POSE[:3, :3].T)
        assert_array_equal(converted[:, 3], POSE[:, 3])


def test_handedness():
    left = {name for name in WORLDS if np.linalg.det(conventions.world_change("opengl", name)) < 0}
    assert left == {"directx", "unity", "unreal"}


def test_the_well_known_flip_for_a_stack_of_poses():
    poses = np.stack([POSE, POSE @ POSE])
    assert_array_equal(conventions.convert_camera(poses, "opencv", "opengl"), poses @ np.diag([1, -1, -1, 1]))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"target must be one of .*'ros', got 'maya'"):
        conventions.convert_world(POSE, "opengl", "maya")


@pytest.mark.parametrize(
    ("source", "forward", "up", "right"),
    [
        ("blender", (0, 0, -1), (0, 1, 0), (1, 0, 0)),
        ("unity", (0, 0, 1), (0, 1, 0), (1, 0, 0)),
        ("unreal", (1, 0, 0), (0, 0, 1), (0, 1, 0)),
        ("ros", (1, 0, 0), (0, 0, 1), (0, -1, 0)),
        ("opencv", (0, 0, 1), (0, -1, 0), (1, 0, 0)),
    ],
)
def test_a_converted_viewpoint_sees_and_lights_what_it_did(source, forward, up, right):
    """The three vectors are that program's camera axes."""
    pose = pr.matrices.compose((7.359, -6.926, 4.958), pr.Quaternion.from_euler("xyz", (63.56, 0, 46.69), degrees=True))
    change = pr.conventions.world_change(source, "opengl")
    camera, sun = pr.PerspectiveCamera(90), pr.DirectionalLight()
    camera.world_matrix = sun.world_matrix = pr.conventions.convert_viewpoint(pose, source)
    point = change @ pose @ (*(4 * np.array(forward) + 2 * np.array(up) + right), 1)
    assert np.allclose(camera.project(point[:3], 200, 200), (124.5, 49.5, 4))
    assert np.allclose(sun.direction, (change @ pose @ (*forward, 0))[:3])
    assert not camera.is_mirrored
