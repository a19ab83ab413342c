"""Pictures that are black for want of light."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster.debug.findings import Finding, vector
from pyraster.debug.shot import Shot
from pyraster.scene.lights import DirectionalLight, Light, PointLight
from pyraster.scene.transform import Transform

BLACK = 6  # of 255
MOSTLY = 0.99
_LIGHTS_TO_NAME = 3


def unlit(shot: Shot) -> Iterator[Finding]:
    """One finding at most: a mesh in shadow is no mistake while others are lit."""
    if not shot.has_own_light:
        return
    clear = (0.0, 0.0, 0.0, 0.0)
    actual = shot.render("color", background=clear).color[..., :3].max(axis=2)
    flooded = shot.render("color", background=clear, ambient=(1.0, 1.0, 1.0)).color[..., :3].max(axis=2)
    nearest = shot.columns["draw"][..., 0]
    responds = (nearest >= 0) & (flooded > actual.astype(int) + BLACK)
    is_dark = responds & (actual <= BLACK)
    # A saturated pixel cannot get brighter under more light, but it proves that the scene has light.
    lit = (nearest >= 0) & (actual > BLACK) & (responds | _needs_light(shot)[nearest])
    if is_dark.sum() <= MOSTLY * (is_dark.sum() + lit.sum()):
        return
    index = int(np.bincount(nearest[is_dark]).argmax())
    node, state = shot.nodes[index], shot.states[index]
    centre = state["model"] @ [*(state["low"] + state["high"]) / 2, 1]
    lights = [each for each in shot.scene.traverse() if isinstance(each, Light)]
    reasons = [_reason(light, centre, shot) for light in lights[:_LIGHTS_TO_NAME]] or ["The scene has no light node."]
    yield Finding(
        "no-light",
        node,
        f"{node!r} is black, like all else that needs light, in {int(is_dark.sum()):,} pixels. {' '.join(reasons)} Add "
        "or turn a light, or raise scene.ambient. With no light, ambient or environment, the studio's is used.",
    )


def _needs_light(shot: Shot) -> NDArray[Any]:
    needs = [not any(getattr(material, "emissive", (1,))) for material in shot.probe.materials]
    return np.take(needs, shot.states["part"])


def _reason(light: Light, target: NDArray[Any], shot: Shot) -> str:
    node: Transform = light
    while node.visible and node is not shot.scene and node.parent is not None:
        node = node.parent
    if not node.visible:
        return f"{light!r} is hidden."
    if light.intensity * max(light.color) < 0.01:
        return f"{light!r} has intensity {light.intensity:g} and colour {vector(light.color)}."
    aim = f"shines along {vector(light.world_rotation.apply((0, 0, -1)))}"
    if isinstance(light, DirectionalLight):
        return f"{light!r} {aim}, the way its light travels, and the camera looks along {vector(-shot.turn[2])}."
    distance = float(np.linalg.norm(light.world_position - target))
    reach = "" if getattr(light, "range", None) is None else f", has a range of {light._settings.range:g}"
    place = f"is at {vector(light.world_position)}{'' if isinstance(light, PointLight) else f', {aim}'}{reach}"
    return f"{light!r} {place}, and from {distance:.3g} away needs an intensity of about {distance**2:.2g}."
