"""A Gymnasium vector environment whose observations are pictures, drawn for all its worlds in one call."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pyraster.compat.mujoco import Renderer


class Pixels(gym.vector.VectorObservationWrapper):
    """For MuJoCo environments that run in this process, as with vectorization_mode="sync"."""

    def __init__(self, envs: gym.vector.VectorEnv, camera: str | int = "track", size: int = 84) -> None:
        super().__init__(envs)
        worlds = [each.unwrapped for each in envs.unwrapped.envs]
        self.datas, self.camera = [world.data for world in worlds], camera
        self.renderer = Renderer(worlds[0].model, size, size)
        self.single_observation_space = gym.spaces.Box(0, 255, (size, size, 3), np.uint8)
        self.observation_space = gym.vector.utils.batch_space(self.single_observation_space, envs.num_envs)

    def observations(self, observations: Any) -> NDArray[np.uint8]:
        return self.renderer.render_batch(self.datas, self.camera)[:, 0]


if __name__ == "__main__":
    envs = Pixels(gym.make_vec("Hopper-v5", 8, vectorization_mode="sync"))
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(15):
        pictures, *_ = envs.step(envs.action_space.sample())
    Image.fromarray(np.hstack(pictures)).save("hoppers.png")
