"""PyBullet moves a robot, and pyraster draws the same URDF through the matrices that getCameraImage would take."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pybullet as bullet
import pybullet_data

import pyraster as pr

URDF = Path(pybullet_data.getDataPath()) / "kuka_iiwa/model.urdf"


def follow(robot: pr.Robot, body: int) -> None:
    """Copies the base's pose and the joints' values."""
    # PyBullet reports where the base's centre of mass is, and not its link.
    to_link = bullet.invertTransform(*bullet.getDynamicsInfo(body, -1)[3:5])
    robot.position, robot.rotation = bullet.multiplyTransforms(*bullet.getBasePositionAndOrientation(body), *to_link)
    numbers = {bullet.getJointInfo(body, each)[1].decode(): each for each in range(bullet.getNumJoints(body))}
    robot.set_joints({name: bullet.getJointState(body, numbers[name])[0] for name in robot.joints})


def camera_of(view: Sequence[float], projection: Sequence[float]) -> pr.Camera:
    camera = pr.MatrixCamera(pr.matrices.from_column_major(projection))
    camera.matrix = np.linalg.inv(pr.matrices.from_column_major(view))
    return camera


if __name__ == "__main__":
    bullet.connect(bullet.DIRECT)
    body, robot = bullet.loadURDF(str(URDF), useFixedBase=True), pr.load(URDF)
    bullet.setJointMotorControlArray(body, range(7), bullet.POSITION_CONTROL, [0.5, 0.7, 0, -1.2, 0, 0.8, 0])
    for _ in range(240):
        bullet.stepSimulation()
    follow(robot, body)
    view = bullet.computeViewMatrix((1.3, -1.3, 1), (0.2, 0, 0.45), (0, 0, 1))
    camera = camera_of(view, bullet.computeProjectionMatrixFOV(40, 640 / 480, 0.1, 10))
    pr.render(robot, camera, 640, 480, samples=4, background="white").save("arm.png")
