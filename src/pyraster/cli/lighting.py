"""The light, the ground and the exposure of the command's pictures."""

from __future__ import annotations

import argparse

import numpy as np

import pyraster as pr
from pyraster.cli import flags
from pyraster.math.vector3 import Floats
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.lights import Light

_METERED_SIDE = 128
_GOOD_EXPOSURES = 0.5, 16  # where a file's own lights need one within these, they are shown as they are
_FADE_START, _FADE_END = 0.3, 1.0  # of the ground's width beyond the model
_GROUND_WIDTH = 0.5  # beyond the model, as a share of its height, which is what makes a shadow long


def set_lights(scene: pr.Scene, model: pr.Transform, arguments: argparse.Namespace) -> bool:
    """Returns whether the file's own lights are in use."""
    lights = [node for node in model.traverse() if isinstance(node, Light)]
    if arguments.ignore_lights:
        for light in lights:  # hiding them is not enough: the studio lights only a scene that has none
            assert light.parent is not None
            light.parent.remove(light)
        lights = []
    if arguments.shadows and not lights and scene.environment is None:
        scene.environment = pr.Environment.studio(shadows=True)
    for light in lights:
        light.shadows = arguments.shadows
    return bool(lights)


def add_ground(scene: pr.Scene, extremes: Floats) -> Floats:
    """Puts a shadow catcher under the points. It fades toward its rim, which is returned so that it can be framed."""
    low, high = extremes.min(0), extremes.max(0)
    width = _GROUND_WIDTH * float(max(high[1] - low[1], 0.1 * (high - low).max()))
    angles, shares = (np.arange(32) + 0.5) * np.pi / 16, np.linspace(0, 1, 9)
    around = np.column_stack([np.sin(angles), np.zeros(32), np.cos(angles)])
    outline = (low + high) / 2 * (1, 0, 1) + (high - low) / 2 * np.copysign(np.abs(around) ** 0.7, around) * (1, 0, 1)
    outline[:, 1] = low[1] - 1e-3 * width  # a flat underside would be level with it
    rings = outline + (_FADE_START + shares * (_FADE_END - _FADE_START))[:, None, None] * width * around
    colors = np.ones((len(shares), 32, 4))
    colors[..., 3] = (1 - shares * shares * (3 - 2 * shares))[:, None]

    inner = np.arange(32 * (len(shares) - 1))
    beside = inner - inner % 32 + (inner + 1) % 32
    fan = [(0, i, i + 1) for i in range(1, 31)]
    faces = np.vstack([fan, np.c_[inner, inner + 32, beside + 32], np.c_[inner, beside + 32, beside]])
    geometry = pr.Geometry(rings.reshape(-1, 3), faces, colors=colors.reshape(-1, 4))
    scene.add(pr.Mesh(geometry, pr.ShadowCatcher(side="front"), name="ground"))
    rim: Floats = rings[-2]
    return rim


def choose_exposure(
    scene: pr.Scene, camera: Camera, size: tuple[int, int], arguments: argparse.Namespace, has_own_lights: bool
) -> float:
    """It is measured once, so that a film does not flicker."""
    is_given = flags.given(arguments, "exposure")
    if arguments.exposure != "auto" and (is_given or not has_own_lights):
        return float(arguments.exposure)
    from pyraster.rendering.passes.metering import exposure_for

    width, height = (max(side * _METERED_SIDE // max(size), 1) for side in size)
    frame = pr.render(
        scene, camera, width, height, outputs="linear", background=(0, 0, 0, 0), threads=arguments.threads
    )
    exposure = exposure_for(frame.linear)
    return exposure if is_given or not _GOOD_EXPOSURES[0] <= exposure <= _GOOD_EXPOSURES[1] else 1
