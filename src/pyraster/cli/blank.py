"""Says why a picture shows nothing."""

from __future__ import annotations

from typing import Any

import numpy as np

import pyraster as pr
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.node import Drawable

_LONGEST = 200  # letters of a finding


def why_blank(scene: pr.Scene, camera: Camera, frame: pr.Frame) -> str | None:
    """None if anything of the model shows."""
    pixels = frame.color.view(np.uint32)
    if pixels[::8, ::8].min() != pixels[::8, ::8].max() or pixels.min() != pixels.max():
        return None
    height, width = pixels.shape[:2]
    if pr.render(scene, camera, width, height, outputs="linear", background=(0, 0, 0, 0), samples=4).linear.any():
        return None
    shapes: list[Any] = [node for node in _shown(scene) if isinstance(node, Drawable)]
    shapes = [node for node in shapes if not isinstance(node.material, pr.ShadowCatcher)]
    if not shapes:
        return "every part of it is hidden"
    if all(_is_clear(node.material) for node in shapes):
        return "every material is fully transparent, with an opacity of 0 (d 0, in an MTL file)"
    if findings := pr.diagnose(scene, camera, width, height):
        return findings[0].message.partition("\n")[0][:_LONGEST]
    return "its faces have no area, face away, or are made transparent by their textures or colours"


def _shown(root: pr.Transform) -> list[pr.Transform]:
    nodes = [root]
    for node in nodes:
        nodes += [child for child in node.children if child.visible]
    return nodes


def _is_clear(material: pr.Material) -> bool:
    return material.alpha_mode != "opaque" and material.opacity * getattr(material, "color", (1,) * 4)[3] == 0
