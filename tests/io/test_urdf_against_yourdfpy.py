"""The robots that the pybullet package ships, posed here and by yourdfpy."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr

yourdfpy = pytest.importorskip("yourdfpy")
FOLDER = Path(pytest.importorskip("pybullet_data").getDataPath())
ROBOTS = {path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.urdf") if b"<joint" in path.read_bytes()}
# yourdfpy refuses these, for a capsule or a misspelt number.
OURS_ALONE = {"bicycle/bike.urdf", "biped/biped2d_pybullet.urdf", "humanoid/humanoid.urdf", "husky/husky.urdf"}


def load(name, **options):
    with warnings.catch_warnings(action="ignore", category=pr.PyrasterWarning):  # some material files are not shipped
        return pr.load(FOLDER / name, **options)


@pytest.mark.parametrize("name", sorted(ROBOTS - OURS_ALONE))
def test_poses(name, seed):
    robot, theirs = load(name), yourdfpy.URDF.load(str(FOLDER / name), load_meshes=False)
    assert list(robot.joints) == theirs.actuated_joint_names
    moved = [name for name, joint in robot.joints.items() if isinstance(joint.value, float)]
    values = dict(zip(moved, np.random.default_rng(seed).uniform(-3, 3, len(moved)).tolist(), strict=True))
    robot.set_joints(values)
    theirs.update_cfg(values)
    for name, link in robot.links.items():
        np.testing.assert_allclose(link.world_matrix, theirs.get_transform(name), rtol=0, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("name", ["kuka_iiwa/model.urdf", "xarm/xarm6_with_gripper.urdf", "racecar/racecar.urdf"])
def test_meshes_lie_where_yourdfpy_puts_them(name):
    def find(fname):
        return str((FOLDER / name).parent / fname.removeprefix("package://"))

    theirs = yourdfpy.URDF.load(str(FOLDER / name), filename_handler=find).scene
    np.testing.assert_allclose(load(name).bounds, theirs.bounds, atol=1e-6)


@pytest.mark.parametrize("name", sorted(OURS_ALONE))
def test_the_others_load_whole(name):
    robot = load(name, collision="humanoid" in name)
    assert robot.triangle_count and all(link.visible for link in robot.links.values())
