"""What a window and a notebook's view have in common: the camera, the output on show, and the keys."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.orbit import Orbit
from pyraster.debug.playback import Playback
from pyraster.rendering.renderer import render
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.scene import size_of_background
from pyraster.scene.transform import Transform

OUTPUTS = ("color", "depth", "normal", "instance", "triangle", "barycentric", "position", "uv")  # keys 1 to 8


class Controls:
    def __init__(self, scene: Transform, camera: Camera | None, size: tuple[int, int], playback: Playback) -> None:
        self.scene, self.playback, self._start = scene, playback, camera
        self.orbit, self.output = Orbit(scene, camera, size), OUTPUTS[0]

    def press(self, key: str) -> None:
        """`key` is a character in lower case."""
        if key in tuple("12345678"):
            self.output = OUTPUTS[int(key) - 1]
        elif key == " ":
            self.playback.toggle()
        elif key == "n":
            self.playback.next()
        elif key == "r":
            self.orbit = Orbit(self.scene, self._start, self.orbit.size)

    def picture(self, size: tuple[int, int], samples: int) -> NDArray[np.uint8]:
        """RGBA, of that size unless the scene has a background image, which fixes it."""
        self.orbit.size = size_of_background(self.scene) or size
        frame = render(self.scene, self.orbit.camera, *self.orbit.size, outputs=self.output, samples=samples)
        return frame.preview(self.output)
